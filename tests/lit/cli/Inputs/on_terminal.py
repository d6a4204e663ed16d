"""on_terminal.py [--interrupt-at TEXT] COMMAND...: runs the command on a terminal of its own.

It presses Ctrl-C once TEXT has appeared. It prints what the terminal showed, how the command ended,
and each process of the terminal's session that is still alive.
"""

import contextlib
import os
import pty
import sys
from pathlib import Path


def survivors(session: int) -> list[str]:
    names = []
    for status in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            name, _, rest = status.read_text(errors="replace").rpartition(")")
            state, _, _, its_session = rest.split()[:4]
            if int(its_session) == session and state != "Z":
                names.append(name)
    return names


def main(words: list[str]) -> None:
    cue = None
    if words[0] == "--interrupt-at":
        cue, words = words[1].encode(), words[2:]
    child, terminal = pty.fork()
    if child == 0:
        os.execvp(words[0], words)
    shown = b""
    # Reading fails once no process has the terminal open.
    with contextlib.suppress(OSError):
        while chunk := os.read(terminal, 4096):
            shown += chunk
            if cue and cue in shown:
                os.write(terminal, b"\x03")
                cue = None
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    print(shown.decode().replace("\r", "").replace("\x1b", "ESC"))
    print(f"signal {-status}" if status < 0 else f"status {status}")
    for name in survivors(child):
        print("still alive:", name)


main(sys.argv[1:])
