"""Judges a change by running old and new tests on old and new code. Start reading at `prove.py`.

It knows nothing of the backlog, of documents, of phases or of a build's state.
"""
