"""Imports lockstep into each Python that `lockstep run` or the pytest plug-in starts."""

import importlib.machinery
import importlib.util
import os
import sys

FOLDER = os.path.dirname(os.path.abspath(__file__))


def import_lockstep() -> None:
    """The copy beside this file, unless that is for another Python and this one has its own."""
    package = os.path.dirname(FOLDER)
    fits = importlib.machinery.PathFinder.find_spec("_core", [package]) is not None
    spec = None if fits else importlib.util.find_spec("lockstep")
    spec = spec or importlib.util.spec_from_file_location(
        "lockstep", os.path.join(package, "__init__.py")
    )
    if spec and spec.loader:
        sys.modules["lockstep"] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules["lockstep"])


def run_hidden_customization() -> None:
    """Python imports only the first module of this name."""
    folders = [os.path.abspath(folder) for folder in sys.path]
    rest = folders[folders.index(FOLDER) :] if FOLDER in folders else []
    spec = importlib.machinery.PathFinder.find_spec(
        "sitecustomize", [folder for folder in rest if folder != FOLDER]
    )
    if spec and spec.loader:
        sys.modules["sitecustomize"] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules["sitecustomize"])


if sys.version_info >= (3, 9) and "lockstep" not in sys.modules:
    import_lockstep()
run_hidden_customization()
