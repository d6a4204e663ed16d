"""pytest's options --lockstep and --lockstep-target. Without them, nothing else is imported."""

import os
from typing import Any

import pytest

# Set for the run of one target among several, and for its workers.
TARGET_VARIABLE = "LOCKSTEP_PYTEST_TARGET"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("lockstep", "the virtual GPU")
    group.addoption(
        "--lockstep",
        choices=("run", "check", "profile"),
        help="run the tests' kernels on the virtual GPU; check also fails a test for their bugs",
    )
    group.addoption(
        "--lockstep-target",
        metavar="T[,T...]",
        help="what the virtual GPU is: sm_80 by default, another sm_NN, or gfx1100",
    )
    group.addoption("--lockstep-json", metavar="FILE", help="write check's or profile's report")
    group.addoption("--lockstep-html", metavar="FILE", help="the same, as a web page")
    group.addoption("--lockstep-sarif", metavar="FILE", help="write check's report as SARIF")


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """The last moment before a conftest.py may import PyTorch."""
    options: Any = early_config.known_args_namespace
    if options.lockstep not in ("check", "profile") and (
        options.lockstep_json or options.lockstep_html
    ):
        raise pytest.UsageError("a report needs --lockstep=check or --lockstep=profile")
    if options.lockstep != "check" and options.lockstep_sarif:
        raise pytest.UsageError("--lockstep-sarif needs --lockstep=check")
    if not options.lockstep and options.lockstep_target is None:
        return
    from pytest_lockstep import start

    listed = os.environ.get(TARGET_VARIABLE, options.lockstep_target)
    start.start(early_config, options.lockstep or "run", listed)
