"""Fails the test that caused a finding or a fault, and lets the others go on."""

from collections.abc import Generator
from typing import Any

import pytest

from lockstep._process import core
from pytest_lockstep.reports import Reports


class Verdicts:
    def __init__(self, reports: Reports) -> None:
        self.reports = reports

    def take_problems(self) -> str:
        fault = core.recover()
        found = self.reports.take_findings()
        return "\n".join(filter(None, [found, fault and f"lockstep: error: {fault}"]))

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_call(self) -> Generator[None, None, None]:
        """Waits within the test, where a time limit or Ctrl-C can end the wait."""
        try:
            return (yield)
        finally:
            core.wait()

    pytest_runtest_setup = pytest_runtest_teardown = pytest_runtest_call

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        problems = self.take_problems()
        has_failed = call.excinfo and not call.excinfo.errisinstance(pytest.skip.Exception)
        if problems and not has_failed:
            # As the test's own exception, so that xfail and other plug-ins treat it as one.
            call.excinfo = pytest.CallInfo.from_call(
                lambda: pytest.fail(problems, pytrace=False), call.when
            ).excinfo
        report = yield
        if problems and report.failed and problems not in report.longreprtext:
            add_problems(report, problems)
        return report

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self,
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        report = yield
        if problems := self.take_problems():
            add_problems(report, problems)
        return report


def add_problems(report: Any, problems: str) -> None:
    if hasattr(report.longrepr, "addsection"):
        report.longrepr.addsection("lockstep", problems)
    else:
        report.longrepr = f"{report.longreprtext}\n{problems}" if report.failed else problems
    report.outcome = "failed"
