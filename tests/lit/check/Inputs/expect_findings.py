"""expect_findings.py FILE [OPTION...]: checks FILE, and compares the findings with its comments.

A line with `BUG: KIND` must be named by a finding of that kind, and each finding must start at such
a line. `BUG(nvidia):` and `BUG(amd):` hold for one target. A program without any must print "ok".
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path


def marks_in(source: Path, vendor: str) -> set[tuple[int, str]]:
    return {
        (number, kind)
        for number, line in enumerate(source.read_text().splitlines(), 1)
        for only, kind in re.findall(r"BUG(?:\((\w+)\))?: ([a-z-]+)", line)
        if only in ("", vendor)
    }


def main() -> int:
    source, options = Path(sys.argv[1]), sys.argv[2:]
    marks = marks_in(source, "amd" if "gfx1100" in options else "nvidia")
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder) / "report.json"
        command = ["lockstep", "check", str(source), "--json", str(report), *options]
        run = subprocess.run(command, capture_output=True, text=True, check=False)
        findings = json.loads(report.read_text())["findings"] if report.exists() else []

    problems = []
    named = set()
    for finding in findings:
        lines = [
            (place["line"] if place["file"].endswith(source.name) else 0, finding["kind"])
            for place in finding["locations"]
        ]
        named.update(lines)
        if lines[0] not in marks:
            problems.append(f"false alarm at line {lines[0][0]}: {finding['message']}")
    problems += [f"missed {kind} at line {line}" for line, kind in sorted(marks - named)]
    if run.returncode != (1 if marks else 0):
        problems.append(f"exit status {run.returncode}")
    if not marks and "--kernel" not in options and run.stdout.split()[-1:] != ["ok"]:
        problems.append(f"printed {run.stdout[-300:]!r}")
    if problems:
        print(run.stderr, *problems, sep="\n")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
