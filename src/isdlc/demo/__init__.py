"""A small repository and a recorded worker, to show the three verbs offline."""
