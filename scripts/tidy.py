"""Runs clang-tidy on the given files, skipping those that passed with the same inputs before."""

import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "lockstep-lint/passed"
TIDY = "clang-tidy-22"


def fingerprint(command: str, folder: str, settings: bytes) -> str | None:
    """A hash of the command and of the project's files that it reads, wherever the clone is."""
    words = shlex.split(command)
    output = words.index("-o")
    del words[output : output + 2]
    listed = subprocess.run([*words, "-MM", "-w"], cwd=folder, capture_output=True, text=True)
    if listed.returncode:
        return None
    digest = hashlib.sha256(settings + command.replace(str(ROOT), "").encode())
    for name in shlex.split(listed.stdout.replace("\\\n", " "))[1:]:
        digest.update((Path(folder) / name).read_bytes())
    return digest.hexdigest()


def passes(entry: dict[str, str], settings: bytes) -> bool:
    key = fingerprint(entry["command"], entry["directory"], settings)
    if key and (PASSED / key).exists():
        return True
    done = subprocess.run(
        [TIDY, "--quiet", "-p", BUILD, entry["file"]], capture_output=True, text=True
    )
    if done.returncode:
        print(done.stdout or done.stderr, file=sys.stderr, flush=True)
    elif key:
        (PASSED / key).touch()
    return done.returncode == 0


def main() -> int:
    PASSED.mkdir(parents=True, exist_ok=True)
    settings = (ROOT / ".clang-tidy").read_bytes() + subprocess.check_output([TIDY, "--version"])
    wanted = {str(Path(name).resolve()) for name in sys.argv[1:]}
    database = json.loads((BUILD / "compile_commands.json").read_text())
    entries = {entry["file"]: entry for entry in database if entry["file"] in wanted}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda entry: passes(entry, settings), entries.values()))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
