"""Prints a CUDA program of random kernels that checks each of them against the host.

A kernel is two random functions with an exchange between threads in the middle. The functions are
compiled for the host too, and use only operations whose results C++, IEEE 754 or CUDA define.
"""

import argparse
import random
from pathlib import Path

INTEGERS = ("u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64")
FLOATS = ("f16", "f32", "f64")
TYPES = INTEGERS + FLOATS + ("u32", "i32", "u64", "f32")
EXCHANGES = ("Shared", "Shuffle", "Ballot", "Atomic")
FIELDS = ("low", "sign", "flag", "middle", "wide")
MEMBERS = {
    "Small": {"a": "u8", "b": "i8", "c": "u16"},
    "Triple": {"x": "f32", "y": "f32", "z": "i32"},
    "Mixed": {"a": "i8", "b": "u64", "c": "i16", "d": "f16"},
    "Quad": {"x": "u32", "y": "f32", "z": "i32", "w": "u32"},
}

INTEGER_FORMS = (
    "{0} + {1}",
    "{0} - {1}",
    "{0} * {1}",
    "{0} * {1} + {2}",
    "{0} * 1000003 + {1}",
    "{0} & {1}",
    "{0} | ~{1}",
    "{0} ^ {1}",
    "({0} & ~1) * 8 + {k}",
    "wrap({0}) << shift({1})",
    "{0} >> shift({1})",
    "wrap({0}) << {s}",
    "{0} >> {s}",
    "({0} >> {s}) & {m}",
    "({0} & {m}) | (wrap({1}) << {b})",
    "({0} & 255) << 16 | ({0} & 0xff00) | u8({1})",
    "u32(u8({0})) << 24 | u32(u8({1} >> 8)) << {b} | u8({2})",
    "u64(u32({0})) << 32 | u32({1})",
    "u8({0}) * u8({1}) + u8({0} >> 8) * u8({1} >> 8) + {2}",
    "i8({0}) * i8({1}) + i8({0} >> 8) * i8({1} >> 8) + {2}",
    "shiftedLeft({0}, {1} & 127)",
    "shiftedRight({0}, {1} & 127)",
    "rotate({0}, {1})",
    "({0} & {1}) | (~{0} & {2})",
    "quotient({0}, {1})",
    "rest({0}, {1})",
    "{0} / {k}",
    "{0} % {k}",
    "{0} < 0 ? -{0} : {0}",
    "{0} > {1} ? {0} - {1} : {1} - {0}",
    "lesser({0}, {1})",
    "greater(lesser({0}, {1}), {2})",
    "({0} < {1}) + {2}",
    "-({0} == {1})",
    "__builtin_popcountll({0})",
    "__builtin_clzll(u64({0}) | 1)",
    "__builtin_ctz(u32({0}) | 0x80000000)",
    "__builtin_bswap16({0})",
    "__builtin_bswap32({0})",
    "__builtin_bswap64({0})",
    "__builtin_bitreverse32({0})",
    "__builtin_elementwise_add_sat({0}, {1})",
    "__builtin_elementwise_sub_sat({0}, {1})",
    "highProduct({0}, {1})",
)
FLOAT_FORMS = (
    "{0} + {1}",
    "{0} - {1}",
    "{0} * {1}",
    "{0} * {1}",
    "{0} / {1}",
    "-{0}",
    "fused({0}, {1}, {2})",
    "__builtin_elementwise_sqrt(__builtin_elementwise_abs({0}))",
    "__builtin_elementwise_floor({0})",
    "__builtin_elementwise_roundeven({0})",
    "lesser({0}, {1})",
    "greater(lesser({0}, {1}), {2})",
)
FLOAT_CONSTANTS = ("0.0", "-0.0", "1.0", "-0.5", "3.25", "1e-40", "1e-6", "1e30", "-1234.567")
MASKS = ("1", "15", "255", "0xff00", "0xffff", "0xffffff", "0xff00ff", "0xff000000")


class Function:
    """One random function. Each has its own mix of types and statements, as real code has."""

    def __init__(self, source: random.Random, callees: list[tuple[str, str]]) -> None:
        self.random = source
        self.callees = callees
        self.types = [*source.choices(TYPES, k=source.randint(2, 5)), "u32"]
        self.counters: list[str] = []
        self.labels = 0
        self.length = source.randint(4, 8)
        simple = (self.assign, self.move, self.store, self.copy, self.call, self.leave)
        nested = (self.branch, self.loop, self.switch, self.jumps)
        self.simple = [self.assign, self.move, *source.choices(simple, k=5)]
        self.nested = source.choices(nested, k=3)

    def kind(self) -> str:
        return self.random.choice(self.types)

    def variable(self, kind: str) -> str:
        if kind not in self.types:
            return self.converted(kind, self.variable(self.kind()))
        return f"v{self.random.choice([n for n, own in enumerate(self.types) if own == kind])}"

    def converted(self, kind: str, text: str) -> str:
        return f"convert<{kind}>({text})"

    def leaf(self, kind: str) -> str:
        choice = self.random.random()
        if choice < 0.65:
            return self.variable(kind)
        if choice < 0.72 and self.counters:
            return f"{kind}({self.random.choice(self.counters)})"
        if choice < 0.78:
            return f"{kind}(s.thread)"
        if choice < 0.86:
            return f"{kind}(s.uniform >> {self.random.randrange(24)})"
        if kind in FLOATS:
            return f"{kind}({self.random.choice(FLOAT_CONSTANTS)})"
        return f"{kind}({self.random.getrandbits(self.random.choice((1, 3, 6, 16, 32, 64)))}ull)"

    def element(self, depth: int) -> str:
        """Something in the function's own arrays and structures."""
        index = self.expression("u32", depth)
        if self.counters and self.random.random() < 0.5:
            index = f"u32({self.random.choice(self.counters)} + {self.random.randrange(3)})"
        return self.random.choice(
            (
                f"bytes[{index} % 12]",
                f"shorts[{index} & 3]",
                f"words[{index} % 5]",
                f"bits.{self.random.choice(FIELDS)}",
                f"s.own[{index} & 7]",
            )
        )

    def lookup(self, depth: int) -> str:
        """From the middle of a table, by an index that may wrap or be negative."""
        narrow = self.random.choice(("i8", "i8", "u8"))
        index = f"{narrow}({self.expression(self.random.choice(INTEGERS), depth)})"
        offset = self.random.randint(-9, 9)
        index = self.random.choice(
            (
                index,
                f"i64({index}) + {offset}",
                f"{index} + {offset}",
                f"{offset} - {index}",
                f"u64({index}) - {abs(offset)}",
                f"{narrow}({index} + {offset * 13})",
            )
        )
        table = self.random.choice(("u8", "i16", "u32", "u64"))
        if self.random.random() < 0.2:
            return f"unaligned<{table}>(s.table + ({index}))"
        read = f"s.as<{table}>()[{index}]"
        return self.random.choice((read, f"{read} + s.as<{table}>()[i64({index}) + 1]"))

    def expression(self, kind: str, depth: int) -> str:
        if depth == 0:
            return self.leaf(kind)
        choice = self.random.random()
        if choice < 0.2:
            other = self.random.choice((self.kind(), self.random.choice(TYPES)))
            return self.converted(kind, self.expression(other, depth - 1))
        if choice < 0.32:
            return self.converted(kind, self.random.choice((self.element, self.lookup))(depth - 1))
        operands = [self.expression(kind, self.random.randrange(depth)) for _ in range(3)]
        if choice < 0.4:
            return f"({self.condition(depth - 1)} ? {operands[0]} : {operands[1]})"
        form = self.random.choice(FLOAT_FORMS if kind in FLOATS else INTEGER_FORMS)
        constants = {
            "k": self.random.choice((3, 7, 8, 10, 38, 255, 1000)),
            "s": self.random.randrange(max(32, int(kind[1:]))),
            "b": self.random.choice((8, 16, 24)),
            "m": self.random.choice(MASKS),
        }
        return f"{kind}({form.format(*operands, **constants)})"

    def condition(self, depth: int) -> str:
        choice = self.random.random()
        if choice < 0.15:
            return f"(s.uniform >> {self.random.randrange(32)} & 1)"
        if choice < 0.35:
            return f"({self.expression('u32', depth)} & {1 << self.random.randrange(8)})"
        if choice < 0.45:
            return f"({self.condition(0)} {self.random.choice(('&&', '||'))} {self.condition(0)})"
        kind = self.kind()
        relation = self.random.choice(("<", "<=", ">", ">=", "!="))
        return f"({self.expression(kind, depth)} {relation} {self.leaf(kind)})"

    def assign(self) -> str:
        kind = self.kind()
        return f"{self.variable(kind)} = {self.expression(kind, self.random.randint(1, 3))};"

    def move(self) -> str:
        to, source = self.kind(), self.kind()
        moved = self.variable(source)
        after = self.random.choice(("", "", f" {moved} = {self.leaf(source)};"))
        return f"{self.variable(to)} = {self.converted(to, moved)};{after}"

    def store(self) -> str:
        operator = self.random.choice(("=", "^=", "+="))
        # The value comes first, since C++ does not order it against the index.
        return f"{{ const u32 x = {self.expression('u32', 1)}; {self.element(1)} {operator} x; }}"

    def copy(self) -> str:
        kind = self.random.choice([kind for kind in self.types if kind in INTEGERS])
        variable = self.variable(kind)
        size = self.random.randint(1, int(kind[1:]) // 8)
        place = self.random.choice(("bytes", "reinterpret_cast<u8*>(s.own)"))
        place += f" + {self.random.choice((self.random.randrange(4), self.leaf('u32') + ' % 4'))}"
        return self.random.choice(
            (
                f"memcpy(&{variable}, {place}, {size});",
                f"memcpy({place}, &{variable}, {size});",
                f"memcpy(bytes + 1, s.table + i8({variable}), {self.random.randint(1, 11)});",
                f"memset({place}, {variable}, {self.random.randint(1, 8)});",
                f"memmove({place}, bytes + 2, {self.leaf('u32')} % 8);",
            )
        )

    def call(self) -> str:
        if not self.callees:
            return self.assign()
        name, structure = self.random.choice(self.callees)
        members = MEMBERS[structure]
        values = ", ".join(self.expression(kind, 1) for kind in members.values())
        uses = "".join(
            f" {self.variable(kind)} = {self.converted(kind, 'r.' + member)};"
            for member in self.random.sample(sorted(members), 2)
            for kind in [self.kind()]
        )
        return f"{{ const {structure} r = {name}(s, {structure}{{{values}}});{uses} }}"

    def leave(self) -> str:
        ways = ("break", "continue", "goto end") if self.counters else ("goto end",)
        return f"if ({self.condition(0)} && {self.condition(0)}) {self.random.choice(ways)};"

    def branch(self, depth: int) -> str:
        other = self.random.choice(("", f" else {self.block(depth)}"))
        return f"if {self.condition(1)} {self.block(depth)}{other}"

    def loop(self, depth: int) -> str:
        bound = self.random.choice(("3", "4", f"{self.expression('u32', 1)} % 6"))
        n = f"n{len(self.counters)}"
        self.counters.append(n)
        body = self.block(depth)
        self.counters.pop()
        head = self.random.choice(
            (
                f"u32 {n} = {bound}; {n}-- != 0;",
                f"int {n} = 0, last = {bound}; {n} < last; ++{n}",
                f"int {n} = {bound}; {n} > -3; {n} -= 2",
                f"u8 {n} = 253, last = {bound}; {n} != last; ++{n}",
            )
        )
        return f"for ({head}) {body}"

    def switch(self, depth: int) -> str:
        labels = [f"case {n}" for n in self.random.sample(range(9), self.random.randint(2, 4))]
        labels.insert(self.random.randint(0, len(labels)), "default")
        cases = "".join(
            f"{label}: {self.block(depth - 1)}{self.random.choice((' break;',) * 3 + ('',))}\n"
            for label in labels[: self.random.choice((None, None, -1))]
        )
        return f"switch ({self.expression('u32', 1)} % 9) {{\n{cases}}}"

    def jumps(self, depth: int) -> str:
        """A state machine, which is entered at several states."""
        names = [f"state{self.labels + n}" for n in range(self.random.randint(2, 4))]
        self.labels += len(names)

        def jump() -> str:
            return f"if ({self.condition(0)} && fuel-- > 0) goto {self.random.choice(names)};\n"

        states = "".join(f"{name}: {self.block(depth - 1)}\n{jump()}" for name in names)
        return f"{{\n{jump()}{jump()}{states}{jump()}}}"

    def statement(self, depth: int) -> str:
        if depth > 0 and self.random.random() < 0.35:
            return self.random.choice(self.nested)(depth - 1)
        return self.random.choice(self.simple)()

    def block(self, depth: int, length: int = 0) -> str:
        count = length or self.random.randint(1, 2)
        return "{\n" + "".join(self.statement(depth) + "\n" for _ in range(count)) + "}"

    def text(self, head: str, seed: str, tail: str, depth: int) -> str:
        inlining = "__noinline__" if self.random.random() < 0.2 else "__forceinline__"
        body = self.block(depth, self.length if depth > 1 else 2)
        starts = "".join(
            f"{kind} v{n} = start<{kind}>({seed}, {n});\n" for n, kind in enumerate(self.types)
        )
        results = [f"v{n}" for n in range(len(self.types))]
        for name, declaration, parts in (
            ("bytes", "BYTES", ["bytes[1]", "bytes[s.thread % 12]"]),
            ("shorts", "SHORTS", ["shorts[0]", "shorts[3]"]),
            ("words", "WORDS", ["words[s.thread % 5]"]),
            ("bits.", "BITS", [f"bits.{field}" for field in FIELDS]),
        ):
            if name in body:
                starts += f"{declaration}({seed});\n"
                results += parts
        folds = "".join(f"fold(hash, {result});\n" for result in results)
        return (
            f"__host__ __device__ {inlining} static {head} {{\n"
            f"int fuel = 7;\n{starts}{body}\nend:\n{folds}{tail}\n}}\n"
        )


def kernel(seed: int) -> str:
    source = random.Random(seed)
    structure = source.choice(sorted(MEMBERS))
    members = MEMBERS[structure]
    changes = "".join(
        f"r.{member} = start<{members[member]}>(hash, 1);"
        for member in source.sample(sorted(members), 2)
    )
    helper = Function(source, []).text(
        f"{structure} helper(const State s, {structure} r, u64 hash = 1)",
        " + ".join(f"bitsOf(r.{member})" for member in members),
        f"{changes} return r;",
        1,
    )
    halves = [
        Function(source, [("helper", structure)]).text(
            f"u64 {name}(const State s, u64 hash)", "hash", "return hash;", depth
        )
        for name, depth in zip(("before", "after"), source.sample((1, 3), 2), strict=True)
    ]
    return (
        f"struct Kernel{seed} {{\n"
        f"static constexpr Exchange kExchange = Exchange::{source.choice(EXCHANGES)};\n"
        f"{helper}{''.join(halves)}}};\n"
    )


def program(seeds: range) -> str:
    """A kernel depends on its own seed alone, so one that fails can be generated by itself."""
    checks = "".join(f"ok &= agrees<Kernel{seed}>({seed});\n" for seed in seeds)
    return (
        Path(__file__).with_name("support.cuh").read_text()
        + "".join(map(kernel, seeds))
        + f'int main() {{\nbool ok = true;\n{checks}puts(ok ? "ok" : "wrong");\n}}\n'
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="the first kernel's")
    parser.add_argument("--kernels", type=int, default=1)
    options = parser.parse_args()
    print(program(range(options.seed, options.seed + options.kernels)))
