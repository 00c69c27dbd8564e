"""The checks of documents."""
