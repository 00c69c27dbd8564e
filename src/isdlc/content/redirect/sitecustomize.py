"""Has Python import a copy's own code, where the environment was installed from another checkout.

ISDLC_COPY is the copy, ISDLC_CHECKOUTS are the checkouts, and ISDLC_PACKAGES are the copy's folders that hold packages.
Python loads this by itself, after it has read the `.pth` files of editable installs. It runs under the project's own
interpreter, so it uses the standard library alone.
"""

from __future__ import annotations

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any

COPY = os.environ.get("ISDLC_COPY", "")
CHECKOUTS = sorted(filter(None, os.environ.get("ISDLC_CHECKOUTS", "").split(os.pathsep)), key=len, reverse=True)
PACKAGES = list(filter(None, os.environ.get("ISDLC_PACKAGES", "").split(os.pathsep)))
being_found: set[str] = set()


def is_inside(path: str, folder: str) -> bool:
    return (path + os.sep).startswith(folder + os.sep)


def is_installed(path: str) -> bool:
    return "-packages" in path or is_inside(path, sys.base_prefix + os.sep + "lib")


def in_copy(path: str) -> str:
    """The same place in the copy, for a path in a checkout that is no part of an environment."""
    real = os.path.realpath(path) if os.path.isabs(path) else path
    if is_inside(real, COPY) or is_installed(real):
        return path
    return next((COPY + real[len(checkout) :] for checkout in CHECKOUTS if is_inside(real, checkout)), path)


class Redirect:
    """Asks the other finders, and looks again in the copy if their answer is the checkout's code."""

    @classmethod
    def find_spec(cls, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        # A package's modules are found wherever the package was. Another finder may ask us in its turn.
        if path is not None or name in being_found:
            return None
        being_found.add(name)
        try:
            specs = (finder.find_spec(name, None, target) for finder in sys.meta_path if hasattr(finder, "find_spec"))
            spec = next(filter(None, specs), None)
        finally:
            being_found.discard(name)
        return spec and cls.redirected(spec)

    @staticmethod
    def redirected(spec: ModuleSpec) -> ModuleSpec | None:
        if not (spec.origin and spec.has_location):
            return spec
        home = os.path.dirname(spec.origin)
        if spec.submodule_search_locations:
            home = os.path.dirname(home)
        if in_copy(home) != home:
            own = PathFinder.find_spec(spec.name, [in_copy(home)])
            if not own:
                raise ModuleNotFoundError(f"No module named {spec.name!r}", name=spec.name)
            return own
        # The project itself may be installed as a plain package, which is an old copy of its code.
        own = PathFinder.find_spec(spec.name, PACKAGES) if "-packages" in home else None
        return own if own and own.origin else spec


def run_the_usual_one() -> None:
    here = os.path.dirname(__file__)
    usual = PathFinder.find_spec("sitecustomize", [entry for entry in sys.path if entry != here])
    if usual and usual.loader:
        from importlib.util import module_from_spec

        usual.loader.exec_module(module_from_spec(usual))


if COPY and __name__ == "sitecustomize":
    sys.path[:] = map(in_copy, sys.path)
    sys.meta_path.insert(0, Redirect)
    run_the_usual_one()
