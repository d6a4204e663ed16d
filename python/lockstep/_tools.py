"""check and profile for a block of Python."""

import contextlib
import dataclasses
import html
import tempfile
from collections.abc import Callable, Iterator, Sequence
from typing import Protocol, TypeVar, overload

from lockstep import Error, KernelFault
from lockstep._core import CheckReport, Counters, Finding, Line, Profile, Records
from lockstep._process import core, connect_interpreter, tool

Item = TypeVar("Item")


class Result(Protocol):
    def text(self) -> str: ...
    def json(self) -> str: ...
    def html(self) -> str: ...


class Report:
    """Prints as the command's report does, and draws itself in a notebook."""

    def __init__(self, result: Result) -> None:
        self._result = result

    def __repr__(self) -> str:
        return self._result.text().rstrip()

    def to_json(self) -> str:
        """What the command's --json writes."""
        return self._result.json()

    def to_html(self) -> str:
        """What the command's --html writes."""
        return self._result.html()

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and scripts apart from the notebook's.
        return (
            '<iframe sandbox="allow-scripts" title="lockstep report" '
            'style="width:100%;height:32em;border:0;resize:vertical" '
            f'srcdoc="{html.escape(self.to_html())}"></iframe>'
        )


class Watch:
    """Gathers what a tool records while it watches the device."""

    def __init__(self, name: str, take: Callable[[str], None]) -> None:
        self.name = name
        self._take = take
        self.folder: str | None = None

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        if not core.uses_virtual_gpu():
            raise Error(f"{self.name} needs the virtual GPU; set LOCKSTEP_DEVICE=virtual")
        connect_interpreter()
        outer = tool.name, tool.records
        with tempfile.TemporaryDirectory(prefix="lockstep-") as folder:
            use_tool(self.name, folder)
            self.folder = folder
            try:
                yield
            finally:
                use_tool(*outer)
                fault = core.recover()
                self.folder = None
                self._take(folder)
        if fault:
            raise KernelFault(fault)

    def catch_up(self) -> None:
        if self.folder:
            core.wait()
            self._take(self.folder)


def use_tool(name: str, records: str) -> None:
    core.use_tool(name, records)
    tool.name, tool.records = name, records


class Listing(Report, Sequence[Item]):
    """A tool's results so far. They are collected when they are first read."""

    def __init__(self, watch: Watch) -> None:
        self._watch = watch
        self._final: tuple[Result, list[Item]] | None = None

    def _collect(self) -> tuple[Result, list[Item]]:
        raise NotImplementedError

    def _current(self) -> tuple[Result, list[Item]]:
        self._watch.catch_up()
        current = self._final or self._collect()
        if not self._watch.folder:
            self._final = current
        return current

    @property
    def _result(self) -> Result:  # type: ignore[override]
        return self._current()[0]

    @overload
    def __getitem__(self, index: int) -> Item: ...
    @overload
    def __getitem__(self, index: slice) -> list[Item]: ...
    def __getitem__(self, index: int | slice) -> Item | list[Item]:
        return self._current()[1][index]

    def __iter__(self) -> Iterator[Item]:
        return iter(self._current()[1])

    def __len__(self) -> int:
        return len(self._current()[1])

    def __eq__(self, other: object) -> bool:
        return other is self or self._current()[1] == other


class Findings(Listing[Finding]):
    """The bugs that check has found."""

    def __init__(self) -> None:
        self._records = Records()
        super().__init__(Watch("check", self._records.take))

    def _collect(self) -> tuple[CheckReport, list[Finding]]:
        report = self._records.check()
        return report, report.findings


@dataclasses.dataclass(frozen=True)
class Launch:
    """What one launch of a kernel did."""

    kernel: str
    grid: tuple[int, ...]
    block: tuple[int, ...]
    shared_bytes: int
    counters: Counters
    lines: list[Line] = dataclasses.field(repr=False)
    count: int = dataclasses.field(default=1, repr=False)


class Launches(Listing[Launch]):
    """The launches that profile has seen, in their order."""

    def __init__(self) -> None:
        self._collector = core.ProfileCollector()
        super().__init__(Watch("profile", self._collector.take))

    def _collect(self) -> tuple[Profile, list[Launch]]:
        run = self._collector.result()
        return run, [
            Launch(
                run.kernel_name(each.kernel),
                tuple(each.grid),
                tuple(each.block),
                each.shared_bytes,
                each.counters,
                each.lines,
                each.count,
            )
            for each in run.launches
        ]


@contextlib.contextmanager
def check() -> Iterator[Findings]:
    """Checks each kernel that this process launches in the block, whoever compiled it."""
    findings = Findings()
    with findings._watch.watching():
        yield findings


@contextlib.contextmanager
def profile() -> Iterator[Launches]:
    """Counts what the hardware would do for each kernel that this process launches in the block."""
    launches = Launches()
    with launches._watch.watching():
        yield launches
