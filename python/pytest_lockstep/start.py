"""Gives this process the virtual GPU, before any test is imported."""

import os
import shutil
import sys
import tempfile

import pytest

from lockstep import Error
from lockstep._process import claim_virtual_gpu, core, target, tool
from pytest_lockstep.reports import Reports
from pytest_lockstep.targets import RELAY_VARIABLE, EachTarget, Relay
from pytest_lockstep.verdicts import Verdicts

ADAPTED = ("torch", "triton", "numba.cuda")


def parse_targets(listed: str | None) -> list[str]:
    names = [] if listed is None else [name.strip() for name in listed.split(",")]
    try:
        for name in names:
            core.is_amd(name)
    except Error as error:
        raise pytest.UsageError(f"--lockstep-target: {error}") from None
    return list(dict.fromkeys(names))


def restart(config: pytest.Config) -> None:
    """Another plug-in has imported what must see our settings first."""
    if capture := config.pluginmanager.getplugin("capturemanager"):
        capture.stop_global_capturing()
    sys.stdout.flush()
    sys.stderr.flush()
    os.execv(sys.executable, sys.orig_argv)


def start(config: pytest.Config, mode: str, listed: str | None) -> None:
    targets = parse_targets(listed)
    before = dict(os.environ)
    if targets:
        os.environ["LOCKSTEP_TARGET"] = targets[0]
    if config.known_args_namespace.verbose > 1:
        os.environ["LOCKSTEP_VERBOSE"] = "1"
    claim_virtual_gpu()
    decisive = ("LOCKSTEP_TARGET", "LOCKSTEP_DEVICE", "PYTHONPATH")
    is_changed = any(before.get(name) != os.environ.get(name) for name in decisive)
    if is_changed and any(name in sys.modules for name in ADAPTED):
        restart(config)

    folder = ""
    if mode != "run":
        folder = tempfile.mkdtemp(prefix="lockstep-")
        config.add_cleanup(lambda: shutil.rmtree(folder, ignore_errors=True))
        os.environ.update(LOCKSTEP_TOOL=mode, LOCKSTEP_RECORDS=folder)
        tool.name, tool.records = mode, folder
        if core.has_started():
            core.use_tool(mode, folder)

    reports = Reports(mode, targets or [target()], folder)
    config.pluginmanager.register(reports)
    if len(targets) > 1:
        config.pluginmanager.register(EachTarget(targets, reports))
        return
    config.pluginmanager.register(Verdicts(reports))
    if descriptor := os.environ.pop(RELAY_VARIABLE, None):
        config.pluginmanager.register(Relay(config, int(descriptor), reports))
