"""Several targets. Tests ask what the GPU is as they are imported, so each gets its own pytest."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Generator
from typing import Any

import pytest

from pytest_lockstep import TARGET_VARIABLE
from pytest_lockstep.reports import Reports

# The descriptor to which such a pytest writes its results, a line of JSON for each.
RELAY_VARIABLE = "LOCKSTEP_PYTEST_RELAY"
HAS_REPORTED = (
    pytest.ExitCode.OK,
    pytest.ExitCode.TESTS_FAILED,
    pytest.ExitCode.NO_TESTS_COLLECTED,
)


class Relay:
    def __init__(self, config: pytest.Config, descriptor: int, reports: Reports) -> None:
        os.set_inheritable(descriptor, False)
        self.config = config
        self.pipe = open(descriptor, "w", buffering=1)
        self.reports = reports

    def send(self, **message: Any) -> None:
        print(json.dumps(message, default=repr), file=self.pipe)

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self.send(collected=len(session.items))

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: list[str]) -> None:
        self.send(collected=len(ids))

    def pytest_runtest_logreport(self, report: pytest.TestReport | pytest.CollectReport) -> None:
        hook = self.config.hook
        self.send(report=hook.pytest_report_to_serializable(config=self.config, report=report))

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            self.pytest_runtest_logreport(report)

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self) -> None:
        self.send(records=self.reports.take_all())
        self.pipe.close()


class EachTarget:
    """Shows the results of all as those of one run, with the target after each test's name."""

    def __init__(self, targets: list[str], reports: Reports) -> None:
        self.targets = targets
        self.counts = dict.fromkeys(targets, 0)
        self.reports = reports

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Generator[None, Any, Any]:
        # pytest-xdist's workers belong to the run of each target.
        vars(config.option).update(numprocesses=0, dist="no", distload=False, tx=[])
        if config.option.collectonly:
            config.pluginmanager.unregister(self)
        return (yield)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self) -> bool:
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        # The names here are not those that --last-failed would have to select.
        if last_failed := session.config.pluginmanager.getplugin("lfplugin"):
            session.config.pluginmanager.unregister(last_failed)
        for target in self.targets:
            if not session.shouldfail:
                self.run(session, target)
        return True

    def run(self, session: pytest.Session, target: str) -> None:
        invocation = session.config.invocation_params
        # A test may be named as it was shown, with its target.
        others = tuple(f"[{each}]" for each in self.targets if each != target)
        if all(name.endswith(others) for name in session.config.args):
            return
        words = [str(word).removesuffix(f"[{target}]") for word in invocation.args]
        reading, writing = os.pipe()
        variables = {
            TARGET_VARIABLE: target,
            "LOCKSTEP_TARGET": target,
            RELAY_VARIABLE: str(writing),
        }
        with tempfile.TemporaryFile("w+", errors="replace") as output, open(reading) as pipe:
            child = subprocess.Popen(
                [
                    sys.executable,
                    "-m",
                    "pytest",
                    *(word for word in words if not word.endswith(others)),
                ],
                cwd=invocation.dir,
                env=os.environ | variables,
                stdout=None if session.config.option.capture == "no" else output,
                stderr=None if session.config.option.capture == "no" else output,
                pass_fds=[writing],
            )
            os.close(writing)
            has_ended = self.replay(session, pipe, target)
            status = child.wait()
            if not has_ended or (status not in HAS_REPORTED and not session.testsfailed):
                output.seek(0)
                text = f"{output.read()}\npytest ended with status {status}"
                report = pytest.CollectReport(f"[{target}]", "failed", text, [])
                session.config.hook.pytest_collectreport(report=report)

    def replay(self, session: pytest.Session, pipe: Any, target: str) -> bool:
        """False if the run ended early."""
        hook = session.config.hook
        for message in map(json.loads, pipe):
            if "records" in message:
                self.reports.records.add(message["records"])
                return True
            if "collected" in message:
                # The targets that are still to come probably have as many.
                later = self.targets[self.targets.index(target) :]
                self.counts.update(dict.fromkeys(later, message["collected"]))
                session.testscollected = sum(self.counts.values())
                continue
            report = hook.pytest_report_from_serializable(
                config=session.config, data=restored(message["report"], target)
            )
            if isinstance(report, pytest.CollectReport):
                hook.pytest_collectreport(report=report)
                continue
            if report.when == "setup":
                hook.pytest_runtest_logstart(nodeid=report.nodeid, location=report.location)
            hook.pytest_runtest_logreport(report=report)
            if report.when == "teardown":
                hook.pytest_runtest_logfinish(nodeid=report.nodeid, location=report.location)
        return False


def restored(report: dict[str, Any], target: str) -> dict[str, Any]:
    """Undoes what JSON has done to a report, and adds the target to its names."""
    report.pop("node", None)
    report["nodeid"] += f"[{target}]"
    if isinstance(report["longrepr"], list):
        report["longrepr"] = tuple(report["longrepr"])
    if "location" in report:
        file, line, name = report["location"]
        report["location"] = file, line, f"{name}[{target}]"
    return report
