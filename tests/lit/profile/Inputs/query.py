"""Prints the values of Python expressions about a profile's JSON, one on each line.

usage: query.py FILE EXPRESSION...; they see `launches`, `kernels` and `kernel`, the first of those.
"""

import json
import sys
from pathlib import Path

report = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
names = {**report, "kernel": next(iter(report["kernels"]), None)}
for expression in sys.argv[2:]:
    print(eval(expression, names))
