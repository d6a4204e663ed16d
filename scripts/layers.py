"""Holds the includes of src to the table of folders in docs/architecture.md."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FOR_ALL = {"support", "target", "lockstep/error.h"}


def read_table(page: str) -> dict[str, set[str]]:
    """Each folder, with what its row names."""
    section = page.split("## Folders")[1].split("\n## ")[0]
    rows = [line.split("|")[1:-1] for line in section.splitlines() if line.startswith("| `")]
    return {
        folder: set(re.findall(r"`([^`]+)`", row[-1]))
        for row in rows
        for folder in re.findall(r"`([^`]+)`", row[0])
    }


def reach(table: dict[str, set[str]], folder: str) -> set[str]:
    found: set[str] = set()
    pending = list(table[folder])
    while pending:
        name = pending.pop()
        if name not in found:
            found.add(name)
            pending += table.get(name, ())
    return found


def lies_in(path: str, name: str) -> bool:
    return path == name or path.startswith(name + "/")


def problems(table: dict[str, set[str]], source: Path) -> list[str]:
    found = [f"{each} depends on itself" for each in table if each in reach(table, each)]
    for file in sorted(source.rglob("*")):
        if file.suffix not in (".h", ".cpp", ".inc"):
            continue
        path = file.relative_to(source).as_posix()
        folder = next((each for each in table if lies_in(path, each)), None)
        if folder is None:
            found.append(f"src/{path}: its folder is not in the table")
            continue
        allowed = reach(table, folder) | {folder}
        allowed |= FOR_ALL if folder != "support" else {"lockstep/error.h"}
        for number, line in enumerate(file.read_text().splitlines(), 1):
            match = re.match(r'#include "([^"]+)"', line)
            # Other headers are generated, or the SDK's.
            if not match or not any(
                (top / match[1]).exists() for top in (source, ROOT / "include")
            ):
                continue
            if not any(lies_in(match[1], name) for name in allowed):
                found.append(f"src/{path}:{number}: {folder} may not include {match[1]}")
    return found


def main() -> int:
    source = Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "src"
    found = problems(read_table((ROOT / "docs/architecture.md").read_text()), source)
    for problem in found:
        print(f"{problem}; see docs/architecture.md", file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
