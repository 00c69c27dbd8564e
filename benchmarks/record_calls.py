"""Runs tests under a project's own Python, and prints the calls into some files that have literal values.

python record_calls.py FILE,FILE TEST...
"""

import ast
import sys

import pytest

SOURCE_FILES = tuple(sys.argv[1].split(","))
entered, calls = {}, []


def is_literal(value):
    try:
        return ast.literal_eval(repr(value)) == value
    except Exception:  # an object that is half made may have no repr yet
        return False


def watch(frame, event, result):
    if not frame.f_code.co_filename.endswith(SOURCE_FILES):
        return
    if event == "call" and not entered:
        entered[frame] = [f"{name} == {value!r}" for name, value in frame.f_locals.items() if is_literal(value)]
    elif event == "return" and (tests := entered.pop(frame, None)) and is_literal(result):
        calls.append((frame.f_code.co_name, " and ".join(tests), repr(result)))


sys.path[0] = "."
sys.setprofile(watch)
pytest.main(["-q", "-p", "no:cacheprovider", *sys.argv[2:]])
sys.setprofile(None)
print(f"\n{calls!r}")
