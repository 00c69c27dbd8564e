"""`isdlc check`: the proof of any change, by anyone, and the forms in which it is shown."""
