"""Prints a CUDA program of random kernels that checks each of them against the host.

A kernel is two random functions with an exchange between threads in the middle. The functions are
compiled for the host too, and use only operations whose results C++ and IEEE 754 define.
"""

import argparse
import random
from pathlib import Path

INTEGERS = ("u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64")
FLOATS = ("f32", "f64")
TYPES = INTEGERS + FLOATS + ("u32", "i32", "f32")
COPIES = 2  # Variables of each type.
EXCHANGES = ("Shared", "Shuffle", "Ballot", "Atomic")

INTEGER_FORMS = (
    "wrap({0}) + wrap({1})",
    "wrap({0}) - wrap({1})",
    "wrap({0}) * wrap({1})",
    "wrap({0}) * wrap({1}) + wrap({2})",
    "{0} & {1}",
    "{0} | ~{1}",
    "{0} ^ {1}",
    "wrap({0}) << shift({1})",
    "{0} >> shift({1})",
    "rotate({0}, {1})",
    "({0} & {1}) | (~{0} & {2})",
    "{0} / divisor({1})",
    "{0} % divisor({1})",
    "{0} / 7",
    "lesser({0}, {1})",
    "greater(lesser({0}, {1}), {2})",
    "__builtin_popcountll({0})",
    "__builtin_clzll(u64({0}) | 1)",
    "__builtin_bswap32({0})",
    "__builtin_bitreverse32({0})",
    "__builtin_elementwise_add_sat(wrap({0}), wrap({1}))",
    "highProduct({0}, {1})",
)
FLOAT_FORMS = (
    "{0} + {1}",
    "{0} - {1}",
    "{0} * {1}",
    "{0} / {1}",
    "-{0}",
    "__builtin_elementwise_fma({0}, {1}, {2})",
    "__builtin_elementwise_sqrt(__builtin_elementwise_abs({0}))",
    "__builtin_elementwise_floor({0})",
    "__builtin_elementwise_roundeven({0})",
    "lesser({0}, {1})",
)
FLOAT_CONSTANTS = ("0.0", "1.0", "-0.5", "3.25", "1e-40", "1e30", "-1234.567")


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)

    def variable(self, kind: str) -> str:
        return f"s.{kind}s[{self.random.randrange(COPIES)}]"

    def leaf(self, kind: str) -> str:
        choice = self.random.random()
        if choice < 0.7:
            return self.variable(kind)
        if choice < 0.85:
            return f"{kind}(uniform >> {self.random.randrange(24)})"
        if kind in FLOATS:
            return f"{kind}({self.random.choice(FLOAT_CONSTANTS)})"
        return f"{kind}({self.random.getrandbits(self.random.choice((3, 6, 16, 32, 64)))}ull)"

    def expression(self, kind: str, depth: int) -> str:
        if depth == 0:
            return self.leaf(kind)
        choice = self.random.random()
        if choice < 0.2:
            return f"convert<{kind}>({self.expression(self.random.choice(TYPES), depth - 1)})"
        if choice < 0.25:
            return f"convert<{kind}>(local[{self.expression('u32', 0)} % kLocal])"
        operands = [self.expression(kind, self.random.randrange(depth)) for _ in range(3)]
        if choice < 0.35:
            return f"({self.condition(depth - 1)} ? {operands[0]} : {operands[1]})"
        forms = FLOAT_FORMS if kind in FLOATS else INTEGER_FORMS
        return f"{kind}({self.random.choice(forms).format(*operands)})"

    def condition(self, depth: int) -> str:
        if self.random.random() < 0.2:
            return f"(uniform >> {self.random.randrange(32)} & 1)"
        kind = self.random.choice(TYPES)
        relation = self.random.choice(("<", "<=", ">", ">=", "!="))
        return f"({self.expression(kind, depth)} {relation} {self.leaf(kind)})"

    def block(self, depth: int, in_loop: bool, length: int = 2) -> str:
        return "{\n" + "".join(self.statement(depth, in_loop) + "\n" for _ in range(length)) + "}"

    def statement(self, depth: int, in_loop: bool) -> str:
        choice = self.random.random() * (1 if depth > 0 else 0.6)
        if choice < 0.45:
            kind = self.random.choice(TYPES)
            return f"{self.variable(kind)} = {self.expression(kind, 3)};"
        if choice < 0.52:
            return f"local[{self.expression('u32', 1)} % kLocal] ^= {self.expression('u32', 1)};"
        if choice < 0.56 and in_loop:
            return f"if {self.condition(0)} {self.random.choice(('break', 'continue'))};"
        if choice < 0.6:
            return f"s.u64s[0] = mix(s.u64s[0], {self.expression('u32', 1)});"
        inner = depth - 1
        if choice < 0.78:
            first, second = self.block(inner, in_loop), self.block(inner, in_loop, 1)
            return f"if {self.condition(1)} {first} else {second}"
        if choice < 0.94:
            bound = self.expression("u32", 1)
            return f"for (u32 n = {bound} % 5; n-- != 0;) {self.block(inner, True)}"
        cases = "".join(f"case {n}: {self.block(inner, in_loop, 1)}\n" for n in (0, 1, 3))
        return f"switch ({self.expression('u32', 1)} % 5) {{\n{cases}}}"

    def function(self, name: str) -> str:
        inlining = "__noinline__" if self.random.random() < 0.2 else "__forceinline__"
        return (
            f"__host__ __device__ {inlining} static void {name}(State& s, u32 uniform) {{\n"
            f"Local local(s);\n{self.block(2, False, 5)}\nlocal.fold(s);\n}}\n"
        )

    def kernel(self, index: int) -> str:
        return (
            f"struct Kernel{index} {{\n"
            f"static constexpr Exchange kExchange = Exchange::{EXCHANGES[index % len(EXCHANGES)]};\n"
            f"{self.function('before')}{self.function('after')}}};\n"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--kernels", type=int, default=8)
    options = parser.parse_args()
    generator = Generator(options.seed)
    print(Path(__file__).with_name("random_support.cuh").read_text())
    for index in range(options.kernels):
        print(generator.kernel(index))
    checks = " & ".join(f"int(agrees<Kernel{index}>({index}))" for index in range(options.kernels))
    print(f'int main() {{ puts(({checks}) ? "ok" : "wrong"); }}')


if __name__ == "__main__":
    main()
