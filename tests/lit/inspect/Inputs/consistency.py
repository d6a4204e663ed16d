"""usage: consistency.py REPORT.json...

Checks what must hold in any report on code from llc, with nothing but the instructions' text to go
by. Prints each fault."""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Json = dict[str, Any]


def registers_in(text: str) -> set[str]:
    names = set(re.findall(r"\b([sv]\d+|vcc|exec|m0)(?:_lo|_hi)?\b", text))
    for kind, first, last in re.findall(r"\b([sv])\[(\d+):(\d+)\]", text):
        names.update(f"{kind}{n}" for n in range(int(first), int(last) + 1))
    return names


def results_of(text: str) -> set[str]:
    results = 2 if re.search("_co_|_mad_[iu]64|_div_scale", text) else 1
    return registers_in(" ".join(",".join(op.split(",")[:results]) for op in text.split("::")))


def notes(instruction: Json, *kinds: str) -> list[Json]:
    return [note for note in instruction["notes"] if note["kind"] in kinds]


def graph_faults(kernel: Json) -> Iterator[str]:
    blocks, code = kernel["basic_blocks"], kernel["instructions"]
    if [0] + [each["end"] for each in blocks] != [each["first"] for each in blocks] + [len(code)]:
        yield "the blocks do not cover the code"
    for block in blocks:
        starts = [code[blocks[each]["first"]]["position"] for each in block["successors"]]
        for index in range(block["first"], block["end"]):
            jump = re.match(r"s_c?branch\w* (0x\w+)", code[index]["text"])
            falls = index + 1 < block["end"] and [code[index + 1]["position"]]
            if jump and int(jump[1], 16) not in (falls or starts):
                yield f"no edge for {code[index]['text']}"


def delay_faults(code: list[Json], instruction: Json) -> Iterator[str]:
    """The compiler asks for a delay only where a register is passed on."""
    for note in notes(instruction, "delay"):
        if len(note["related"]) < 2:
            continue
        *producers, consumer = (code[each]["text"] for each in note["related"])
        implicit = any(each.startswith(("s_", "v_cmpx")) for each in producers)
        needed = registers_in(consumer) | ({"vcc"} if "v_d" in consumer else set())
        if not implicit and not any(results_of(each) & needed for each in producers):
            yield f"{producers} cannot feed {consumer}"


def instruction_faults(kernel: Json, instruction: Json, awaited: set[int]) -> Iterator[str]:
    code, text = kernel["instructions"], instruction["text"]
    yield from delay_faults(code, instruction)
    if instruction["live_vector"] > kernel["vgprs"]:
        yield f"{instruction['live_vector']} live VGPRs"
    if re.match(r"s_or_b\d+ exec", text) and not notes(instruction, "merge"):
        yield "restores EXEC, but is no merge point"
    if text.startswith("s_and_saveexec") and not instruction["mask_depth"] + len(
        notes(instruction, "divergent")
    ):
        yield "narrows EXEC, but is no branch"
    if re.match(r"(global|s|ds|flat)_load", text) and instruction["position"] not in awaited:
        yield "nothing waits for it"


def kernel_faults(kernel: Json) -> Iterator[str]:
    yield from graph_faults(kernel)
    if "vgprs" not in kernel:
        return
    code = kernel["instructions"]
    waits = (note for each in code for note in notes(each, "wait"))
    awaited = {code[index]["position"] for note in waits for index in note["related"]}
    for each in code:
        for fault in instruction_faults(kernel, each, awaited):
            yield f"{each['position']:#x} {each['text']}: {fault}"


def main() -> None:
    faults = [
        f"{file}: {kernel['name']}: {fault}"
        for file in sys.argv[1:]
        for kernel in json.loads(Path(file).read_text())["kernels"]
        for fault in kernel_faults(kernel)
    ]
    sys.exit("\n".join(faults) or None)


main()
