"""Checks that lockstep takes each form in forms.txt that ptxas accepts for a target.

Usage: check_forms.py SCRATCH.ptx TARGET
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

HEAD = """.version 9.0
.target TARGET
.address_size 64
.global .u32 inGlobal[4];
.const .u32 inConst[4];
.func function() { ret; }
.entry kernel(.param .u32 argument[2]) {
.reg .pred p; .reg .b8 c; .reg .b16 h; .reg .b32 r; .reg .b64 d; .reg .b128 q;
.shared .u32 inShared[4]; .local .u32 inLocal[4];
exit;
"""
FIRST_LINE = HEAD.count("\n") + 1
REGISTERS = {1: "p", 8: "c", 16: "h", 32: "r", 64: "d", 128: "q"}


def expand(pattern: str) -> list[str]:
    """Every text that the pattern's choices allow."""
    groups: list[list[list[str]]] = [[[""]]]
    for token in re.findall(r"\\\||[()|]|[^()|\\]+", pattern):
        if token == "(":
            groups.append([[""]])
        elif token == "|":
            groups[-1].append([""])
        else:
            closed = groups.pop() if token == ")" else [[token.removeprefix("\\")]]
            endings = [text for choice in closed for text in choice]
            groups[-1][-1] = [start + end for start in groups[-1][-1] for end in endings]
    return groups[0][0]


def widths(mnemonic: str) -> Iterator[int]:
    """The bits of each type that the mnemonic names."""
    for word in mnemonic.split("."):
        if word == "pred":
            yield 1
        elif match := re.fullmatch(r"(?:(?:[bsuf]|bf|tf)(\d+)|e\dm\d)(x2)?", word):
            yield int(match[1] or 8) * (2 if match[2] else 1)


def with_registers(form: str) -> str:
    mnemonic, _, operands = form.partition(" ")
    bits = list(widths(mnemonic))
    if bits:
        length = re.search(r"\.v(\d)", mnemonic)
        operands = operands.replace("V", f"T*{length[1]}" if length else "T")
        for letter, width in [*zip("TSU", bits, strict=False), ("W", 2 * bits[0])]:
            operands = re.sub(rf"\b{letter}\b", REGISTERS.get(width, "r"), operands)
    operands = re.sub(r"(\w)\*(\d+)", lambda m: "{" + ", ".join([m[1]] * int(m[2])) + "}", operands)
    return f"{mnemonic} {operands};"


def read_patterns(target: str) -> Iterator[tuple[str, list[str]]]:
    names: dict[str, str] = {}
    section = ""
    for line in Path(__file__).with_name("forms.txt").read_text().splitlines():
        if not line or line.startswith("#"):
            continue
        text = re.sub(r"\$([A-Z]+)", lambda match: names[match[1]], line)
        name, defines, value = text.partition(" = ")
        if line.startswith("["):
            section = line.strip("[]")
        elif defines:
            names[name] = value
        elif section == target:
            yield line, [with_registers(form) for form in expand(text)]


def refusals(command: list[str], scratch: Path, forms: list[str], place: str) -> dict[str, str]:
    """The command's message for each form that it refuses. `place` matches a line's number."""
    scratch.write_text(HEAD.replace("TARGET", sys.argv[2]) + "\n".join(forms) + "\n}\n")
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    found = {forms[int(m[1]) - FIRST_LINE]: m[2] for m in re.finditer(place, result.stderr)}
    if result.returncode < 0 or "; fatal" in result.stderr or (result.returncode and not found):
        sys.exit(f"{command[0]} gave up:\n{result.stderr[-1000:]}")
    return found


def valid_forms(patterns: dict[str, list[str]], scratch: Path) -> list[str]:
    forms = list(dict.fromkeys(form for group in patterns.values() for form in group))
    assemble = ["ptxas", f"-arch={sys.argv[2]}", str(scratch), "-o", f"{scratch}.cubin"]
    invalid = refusals(assemble, scratch, forms, r"ptx, line (\d+); error *: (.*)")
    return [form for form in forms if form not in invalid]


def main() -> int:
    scratch = Path(sys.argv[1])
    patterns = dict(read_patterns(sys.argv[2]))
    forms = valid_forms(patterns, scratch)
    valid = set(forms)
    problems = [
        f"nothing valid in {line}" for line, group in patterns.items() if not valid & {*group}
    ]
    run = ["lockstep", "run", str(scratch), "--kernel", "kernel", "--arg", "u64=0"]
    run += ["--grid", "1", "--block", "1", "--engine", "interpreter"]
    while refused := refusals(run, scratch, forms, r":(\d+):\d+: error: (.*)"):
        problems += [f"{form} {message}" for form, message in refused.items()]
        alike = {form for group in patterns.values() if refused.keys() & group for form in group}
        forms = [form for form in forms if form not in alike]
    print("\n".join(problems) or f"{len(valid)} forms are accepted")
    return len(problems)


if __name__ == "__main__":
    sys.exit(main())
