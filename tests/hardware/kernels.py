"""Wraps a form of a PTX instruction in a kernel that runs it on edge and seeded inputs.

The kernel's first argument is the table of `inputs()`. It writes rows of `LANES` results to its
second. Recordings depend on both, so a change here makes them stale.
"""

import random
import re
import struct
from dataclasses import dataclass

EDGES = 24
LANES = EDGES * EDGES + 192
SLOTS = 16
WIDTHS = {"p": 8, "c": 8, "h": 16, "r": 32, "d": 64}
CELL_BYTES = 32
REGISTER = re.compile(r"(?<![\w.%:])[pchrdq]\b")

# Their effects are not values in registers or in one cell, so the programs test them.
NOT_RUN = re.compile(
    r"bar|fence|membar|cp\.|mbarrier|stack|alloca|nanosleep|pmevent|@|tex|tld4|txq|su[lsrq]|wmma"
    r"|prefetch|applypriority|discard|createpolicy|cvta|isspacep|ldu"
    r"|.*(%|in[A-Z]|function|kernel|argument|\[240|\.const|\.param|cache_hint|\.mmio)"
)


def edges(bits: int) -> list[int]:
    """Where integers and floats of this width change their behaviour."""
    top = 1 << bits - 1
    numbers = [0, 1, 2, bits - 1, bits, bits + 1, top - 1, top, top + 1, 2 * top - 1]
    if bits == 8:
        return [*numbers, *range(0x38, 0xFF, 15)]
    letter = {16: "e", 32: "f", 64: "d"}[bits]
    large = 32768.0 if bits == 16 else 2.0 ** (bits - 1)
    floats = [1.0, -1.0, 0.5, 1.5, -2.5, 255.5, large, -large, float("inf"), float("-inf")]
    encoded = [int.from_bytes(struct.pack("<" + letter, x), "little") for x in floats]
    infinity = encoded[-2]
    least_normal = infinity & -infinity
    return [*numbers, *encoded, infinity - 1, infinity + 1, least_normal, least_normal - 1]


def inputs() -> bytes:
    """For each width and slot, a value for each lane. The first two slots pair all the edges."""
    generator = random.Random(1)

    def value(bits: int, slot: int, lane: int) -> int:
        table = tables[bits]
        if slot < 2 and lane < EDGES * EDGES:
            return table[lane // EDGES if slot else lane % EDGES]
        choice, word = generator.random(), generator.getrandbits(bits)
        if choice < 0.25:
            return table[word % EDGES]
        if choice < 0.4 and bits == 32:
            return tables[16][word % EDGES] << 16 | tables[16][(word >> 8) % EDGES]
        # Near 1.0, where sums and products of floats round.
        return table[10] ^ word >> 6 if choice < 0.7 else word

    tables = {bits: edges(bits) for bits in (8, 16, 32, 64)}
    values = [value(b, s, lane) for b in tables for s in range(SLOTS) for lane in range(LANES)]
    return struct.pack(f"<{len(values)}Q", *values)


def input_row(bits: int, slot: int) -> int:
    return (bits.bit_length() - 4) * SLOTS + slot % SLOTS


@dataclass
class Kernel:
    text: str
    inputs: list[tuple[int, int]]  # The row in `inputs()` and the bits of each source.
    result_bytes: list[int]  # For each row of results.


class Writer:
    def __init__(self) -> None:
        self.before: list[str] = []
        self.after: list[str] = []
        self.kernel = Kernel("", [], [])
        self.count = 0

    def declare(self, kind: str) -> str:
        self.count += 1
        self.before.append(f".reg .{kind} x{self.count};")
        return f"x{self.count}"

    def source(self, letter: str) -> str:
        if letter == "q":
            low, high, name = self.source("d"), self.source("d"), self.declare("b128")
            self.before.append(f"mov.b128 {name}, {{{low}, {high}}};")
            return name
        if letter == "p":
            word, name = self.source("r"), self.declare("pred")
            self.before += [f"and.b32 {word}, {word}, 1;", f"setp.ne.u32 {name}, {word}, 0;"]
            return name
        bits = WIDTHS[letter]
        row = input_row(bits, len(self.kernel.inputs))
        self.kernel.inputs.append((row, bits))
        name = self.declare(f"b{bits}")
        self.before.append(f"ld.global.b{bits} {name}, [inputs+{row * LANES * 8}];")
        return name

    def keep(self, name: str, bits: int) -> None:
        offset = sum(self.kernel.result_bytes) * LANES
        self.kernel.result_bytes.append(bits // 8)
        self.after.append(f"mad.wide.u32 place, lane, {bits // 8}, results;")
        self.after.append(f"st.global.b{bits} [place+{offset}], {name};")

    def result(self, letter: str) -> str:
        if letter == "q":
            name, low, high = self.declare("b128"), self.declare("b64"), self.declare("b64")
            self.after.append(f"mov.b128 {{{low}, {high}}}, {name};")
            self.keep(low, 64)
            self.keep(high, 64)
        elif letter == "p":
            name, word = self.declare("pred"), self.declare("b16")
            self.after.append(f"selp.b16 {word}, 1, 0, {name};")
            self.keep(word, 16)
        else:
            self.keep(name := self.declare(f"b{WIDTHS[letter]}"), WIDTHS[letter])
        return name

    def cell(self, mnemonic: str) -> str:
        """The address of bytes of the lane's own, whose contents are inputs and then results."""
        space = "shared" if re.search("shared|ldmatrix", mnemonic) else "global"
        space = "local" if ".local" in mnemonic else space
        self.before += {
            "global": [f"mad.wide.u32 cell, lane, {CELL_BYTES}, cells;"],
            "local": [f".local .align 32 .b8 own[{CELL_BYTES}];", "mov.u64 cell, own;"],
            "shared": [
                f".shared .align 32 .b8 own[{32 * CELL_BYTES}];",
                "mov.u64 cell, own; mov.u32 word, %tid.x;",
                f"mad.wide.u32 cell, word, {CELL_BYTES}, cell;",
            ],
        }[space]
        letter = "h" if re.search(r"16$", mnemonic) else "d" if mnemonic.endswith("64") else "r"
        bits = WIDTHS[letter]
        self.before.append(f"st.{space}.v2.b64 [cell], {{0, 0}};")
        self.before.append(f"st.{space}.v2.b64 [cell+16], {{0, 0}};")
        for offset in range(0, 16, max(bits // 8, 4)):
            self.before.append(f"st.{space}.b{bits} [cell+{offset}], {self.source(letter)};")
        self.before.append("bar.warp.sync -1;")
        for offset in (0, 8) if not mnemonic.startswith("ld") else ():
            self.after.append(f"ld.{space}.b64 {(name := self.declare('b64'))}, [cell+{offset}];")
            self.keep(name, 64)
        if f".{space}" in mnemonic:
            return "cell"
        self.before.append(f"cvta.{space}.u64 generic, cell;")
        return "generic"


def kernel_for(form: str, name: str) -> Kernel | None:
    if NOT_RUN.match(form):
        return None
    mnemonic, _, text = form.rstrip(";").partition(" ")
    operands = re.findall(r"(?:\{.*?\}|[^, ])+", text)
    writer = Writer()
    if re.match(r"shfl|vote|match|redux", mnemonic):
        operands[-1] = "0xffffffff"
    if mnemonic.startswith("mma.sp"):
        operands[-2] = writer.declare("b32")
        writer.before.append(f"mov.b32 {operands[-2]}, 0x4e9d8c4e;")
    for index, operand in enumerate(operands):
        if operand.startswith("["):
            operands[index] = operand.replace("d", writer.cell(mnemonic))
            continue
        make = writer.result if index == 0 else writer.source
        operands[index] = REGISTER.sub(lambda match, make=make: make(match[0]), operand)
    if re.match(r"addc|subc|madc", mnemonic) or ".cc" in mnemonic:
        writer.before.append(f"add.cc.u32 word, {writer.source('r')}, {writer.source('r')};")
        writer.after.insert(0, "addc.u32 word, 0, 0;")
        writer.keep("word", 32)
    lines = [
        f".visible .entry {name}(.param .u64 first, .param .u64 second, .param .u64 third) {{",
        ".reg .b64 inputs, results, cells, cell, generic, place; .reg .b32 lane, word;",
        "ld.param.u64 inputs, [first]; ld.param.u64 results, [second];",
        "ld.param.u64 cells, [third]; mov.u32 lane, %tid.x; mov.u32 word, %ctaid.x;",
        "mad.lo.u32 lane, word, 32, lane; mad.wide.u32 inputs, lane, 8, inputs;",
        *writer.before,
        f"{mnemonic} {', '.join(operands)};",
        *writer.after,
        "}\n",
    ]
    writer.kernel.text = "\n".join(lines)
    return writer.kernel
