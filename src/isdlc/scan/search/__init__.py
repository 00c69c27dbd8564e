"""Which files a request will touch."""
