"""Runs the commands that a Markdown page shows. docs/testing.md says how to write its blocks."""

import argparse
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FENCE = re.compile(r"^( *)```([^\n]*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
ATTRIBUTES = {"file", "from", "needs", "status", "untested"}


@dataclass
class Block:
    line: int
    language: str
    attributes: dict[str, str]
    text: str


@dataclass
class Step:
    line: int
    command: str
    shown: list[str] = field(default_factory=list)
    # The exit statuses that it may have; None if the page goes on to show it.
    statuses: set[int] | None = field(default_factory=lambda: {0})


Problem = tuple[int, str]


def line_of(page: str, position: int) -> int:
    return page.count("\n", 0, position) + 1


def blocks_in(page: str) -> Iterator[Block]:
    for fence in FENCE.finditer(page):
        language, *words = fence[2].split() or [""]
        attributes = dict(word.partition("=")[::2] for word in words)
        text = re.sub(f"(?m)^{fence[1]}", "", fence[3])
        yield Block(line_of(page, fence.start()), language, attributes, text)


def matches(shown: list[str], text: str) -> bool:
    """Spacing does not count, and `...` stands for any part of a line, or for any lines."""
    pattern = ""
    for line in (" ".join(line.split()) for line in shown if line.strip()):
        pieces = (re.escape(piece.strip()) for piece in line.split("..."))
        pattern += r"(?:.*\n)*?" if line == "..." else ".*".join(pieces) + r"\n"
    lines = (" ".join(line.split()) + "\n" for line in text.splitlines() if line.strip())
    return re.fullmatch(pattern, "".join(lines)) is not None


def session_steps(block: Block) -> list[Step]:
    steps: list[Step] = []
    for number, line in enumerate(block.text.splitlines(), block.line + 1):
        if line.startswith("$ "):
            if steps and line == "$ echo $?":
                steps[-1].statuses = None
            steps.append(Step(number, line[2:]))
        elif steps and steps[-1].command.endswith("\\"):
            steps[-1].command += "\n" + line
        elif steps:
            steps[-1].shown.append(line)
    return steps


def steps_of(block: Block) -> list[Step]:
    needed = filter(None, block.attributes.get("needs", "").split(","))
    if "untested" in block.attributes or not all(map(shutil.which, needed)):
        return []
    if "file" in block.attributes:
        name, text = shlex.quote(block.attributes["file"]), shlex.quote(block.text)
        return [Step(block.line, f'mkdir -p "$(dirname {name})" && printf %s {text} > {name}')]
    steps = session_steps(block) if block.language == "console" else []
    if block.language in ("sh", "bash"):
        steps = [Step(block.line, block.text)]
    status = int(block.attributes.get("status", 0))
    for step in steps:
        if step.statuses is not None:
            step.statuses = {status} if len(steps) == 1 else {0, status}
    return steps


def make_checkout(folder: Path, build: Path) -> None:
    """What a reader has before them, where the page's commands cannot spoil the real one."""
    shutil.copytree(ROOT / "examples", folder / "examples")
    (folder / "build").symlink_to(build)
    for name in ("bench", "dev", "scripts", "sdk", "tests"):
        (folder / name).symlink_to(ROOT / name)


def run_steps(steps: list[Step], build: Path) -> Iterator[Problem]:
    with tempfile.TemporaryDirectory(prefix="page-") as scratch:
        results = Path(scratch)
        make_checkout(results / "checkout", build)
        script = "last=0\n"
        for index, step in enumerate(steps):
            output = shlex.quote(f"{results}/{index}")
            # The trap notes the failure of any line, and the subshell restores $? for the step.
            script += (
                f"failed=0; trap 'failed=$?' ERR; (exit $last) && :\n"
                f"{{ {step.command}\n}} > {output} 2>&1\n"
                f"last=$?; trap - ERR; echo $((last ? last : failed)) > {output}.status\n"
            )
        (results / "script").write_text(script)
        subprocess.run(
            ["bash", results / "script"], cwd=results / "checkout", stdin=subprocess.DEVNULL
        )
        for index, step in enumerate(steps):
            if not (results / f"{index}.status").exists():
                yield step.line, f"the shell ended at: {step.command}"
                return
            status = int((results / f"{index}.status").read_text())
            printed = (results / str(index)).read_text(errors="replace")
            if step.statuses is not None and status not in step.statuses:
                yield step.line, f"exit status {status} from: {step.command}\n{printed}"
            elif step.shown and not matches(step.shown, printed):
                yield step.line, f"the output differs: {step.command}\n{printed}"


def check_blocks(blocks: list[Block]) -> Iterator[Problem]:
    for block in blocks:
        for unknown in block.attributes.keys() - ATTRIBUTES:
            yield block.line, f"a block has no attribute '{unknown}'"
        quoted = block.attributes.get("from")
        lines = ["...", *block.text.splitlines(), "..."]
        if quoted and not matches(lines, (ROOT / quoted).read_text()):
            yield block.line, f"{quoted} does not say this"


def check_mentioned_commands(page: str) -> Iterator[Problem]:
    """Commands in prose name files that do not exist, so they are only parsed."""
    mention = r"`lockstep ([a-z][^`]*)`|^    lockstep ([a-z].*)"
    for found in re.finditer(mention, page, re.MULTILINE):
        command = re.split(r" -- | \| |  ", found[1] or found[2])[0]
        # A synopsis has placeholders for values.
        if re.search(r"(?:^| )\[|\||\b[A-Z]{2,}\b|\\$", command):
            command = command.split()[0]
        parsed = subprocess.run(
            ["lockstep", *shlex.split(command), "--help"], capture_output=True, text=True
        )
        takes_value = "--help: " in parsed.stderr
        if parsed.returncode and not takes_value:
            yield line_of(page, found.start()), parsed.stderr.strip()


def check_links(page: str, folder: Path) -> Iterator[Problem]:
    prose = FENCE.sub(lambda fence: "\n" * fence[0].count("\n"), page)
    prose = re.sub(r"`[^`\n]*`", "", prose)
    for link in re.finditer(r"\]\((?!\w+:)([^)#\s]+)[^)\s]*\)", prose):
        if not (folder / link[1]).exists():
            yield line_of(prose, link.start()), f"there is no file {link[1]}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", type=Path)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    os.environ.update(
        PATH=f"{build}/bin:{build}/venv/bin:{os.environ['PATH']}",
        PYTHONPATH=str(build / "lib/lockstep/python"),
        LOCKSTEP_CACHE=str(build / "test-cache"),
        LOCKSTEP_DEVICE="virtual",
    )
    page = arguments.page.read_text()
    blocks = list(blocks_in(page))
    problems = [
        *check_blocks(blocks),
        *check_links(page, arguments.page.parent),
        *check_mentioned_commands(page),
        *run_steps([step for block in blocks for step in steps_of(block)], build),
    ]
    for line, problem in problems:
        print(f"{arguments.page}:{line}: error: {problem}", file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
