"""Splits what one of our headers declares, once it is preprocessed, into its declarations."""

import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

EXPORTED = '__attribute__((visibility("default")))'
PROTOTYPE = re.compile(re.escape(EXPORTED) + r" (.*?) ?(\w+) ?\((.*?)\)(?: __asm__.*)?;")


@dataclass(frozen=True)
class Parameter:
    type: str
    name: str
    default: str

    def declared(self) -> str:
        default = f" __LOCKSTEP_DEFAULT({self.default})" if self.default else ""
        return f"{self.type} {self.name}{default}"


@dataclass(frozen=True)
class Function:
    result: str
    name: str
    parameters: tuple[Parameter, ...]

    def declared(self) -> str:
        parameters = ", ".join(parameter.declared() for parameter in self.parameters)
        return f"__LOCKSTEP_API {self.result} {self.name}({parameters or 'void'});"


def parameter_of(text: str) -> Parameter:
    text, _, default = text.partition("=")
    match = re.fullmatch(r"(.*?)\s*(\w+)(\[\])?", text.strip())
    assert match, text
    return Parameter(match[1] + ("*" if match[3] else ""), match[2], default.strip())


def function_of(declaration: str) -> Function | None:
    """For the prototype of an exported function."""
    match = PROTOTYPE.fullmatch(declaration)
    if match is None:
        return None
    texts = [] if match[3] == "void" else match[3].split(",")
    return Function(match[1], match[2], tuple(map(parameter_of, texts)))


def own_lines(compiler: str, header: Path, files: set[str]) -> Iterator[str]:
    command = [compiler, "-E", "-dD", "-xc++", f"-I{header.parent}", str(header)]
    is_wanted = False
    for line in subprocess.check_output(command, text=True).splitlines():
        if marker := re.match(r'# \d+ "(.*)"', line):
            is_wanted = Path(marker[1]).name in files
        elif is_wanted:
            yield line


def declarations_in(compiler: str, header: Path, files: str) -> list[str]:
    """Each on one line, macros too. Only those that stand in the files of these names."""
    found: list[str] = []
    pending = ""
    for line in own_lines(compiler, header, set(files.split())):
        if line.startswith("#"):
            found.append(line.strip())
        elif pending or line.strip() not in ('extern "C" {', "}"):
            for piece in re.split(r"(?<=[;}])", line):
                pending = " ".join(f"{pending} {piece}".split())
                is_closed = pending.count("{") == pending.count("}")
                has_body = pending.endswith("}") and not pending.startswith("typedef")
                if is_closed and (pending.endswith(";") or has_body):
                    found.append(pending)
                    pending = ""
    return found
