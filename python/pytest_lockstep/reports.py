"""Gathers what the tool records, in this process and in its workers, for the end of the run."""

from pathlib import Path
from typing import Any

import pytest

from lockstep._process import core
from lockstep._tools import Result


class Reports:
    def __init__(self, mode: str, targets: list[str], folder: str) -> None:
        self.mode = mode
        self.targets = targets
        self.folder = folder
        self.records = core.Records()
        self.files: dict[str, Path] = {}

    def take_findings(self) -> str:
        """The report on those since the last call; empty if there are none."""
        if self.mode != "check":
            return ""
        latest = core.Records()
        latest.take(self.folder)
        self.records.add(latest.lines)
        report = latest.check(kernels_ran=True)
        return report.text().rstrip() if report.findings else ""

    def take_all(self) -> list[str]:
        if self.folder:
            self.records.take(self.folder)
        return self.records.lines

    def result(self) -> Result:
        return self.records.check() if self.mode == "check" else self.records.profile()

    def pytest_configure(self, config: pytest.Config) -> None:
        for form in ("json", "html", "sarif"):
            if name := config.getoption(f"lockstep_{form}"):
                file = self.files[form] = config.invocation_params.dir / name
                if file.is_dir() or not file.parent.is_dir():
                    raise pytest.UsageError(f"--lockstep-{form}: cannot write {name!r}")

    def pytest_report_header(self) -> str:
        return f"lockstep: {self.mode} on the virtual GPU, as {', '.join(self.targets)}"

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        self.records.add(getattr(node, "workeroutput", {}).get("lockstep", []))

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        lines = self.take_all()
        if hasattr(session.config, "workeroutput"):
            session.config.workeroutput["lockstep"] = lines
            return
        for form, file in self.files.items():
            core.write_file(file, getattr(self.result(), form)())

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self.mode == "profile":
            terminalreporter.section("lockstep profile")
            terminalreporter.line(self.result().text().rstrip())
        elif self.mode == "check" and not self.records.lines:
            terminalreporter.line("lockstep: no kernel ran on the virtual GPU, so none was checked")
