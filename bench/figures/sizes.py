"""How processor time and peak memory grow when one thing about the input grows tenfold."""

import resource
from collections.abc import Callable, Iterator

from .timing import BENCH, Bench, Figure, Word, run

# For each: the smaller count, a line of the module, and a line of its kernel.
MODULES = {
    "instructions": (20_000, "", "mad.lo.u32 r, r, r, {n};"),
    "registers": (10_000, "", ".reg .b32 x{n}; add.u32 x{n}, r, {n}; xor.b32 r, r, x{n};"),
    "branches": (4000, "", "setp.lt.u32 p, r, {n}; @p bra L{n}; add.u32 r, r, 1; L{n}:"),
    "functions": (4000, ".func f{n}() {{ ret; }}", "call f{n};"),
    "variables": (2000, ".global .u32 g{n} = {n};", "ld.global.u32 r, [g{n}];"),
    "kernels": (10_000, ".entry k{n}() {{ ret; }}", ""),
}
CALLS = {"launches": 20_000, "allocations": 10_000, "streams": 1000, "lines": 20_000}


def cost(*command: Word) -> tuple[float, int]:
    settings = {"LOCKSTEP_DEVICE": "virtual", "LOCKSTEP_ENGINE": "interpreter"}
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    # A child of this process would start with this process's peak.
    peak = int(run("time", "-f", "%M", *command, env=settings).stderr)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, peak


def module_of(count: int, outside: str, inside: str) -> str:
    declarations, body = (
        "\n".join(line.format(n=n) for n in range(count)) for line in (outside, inside)
    )
    return f""".version 8.0
.target sm_80
.address_size 64
{declarations}
.entry k(.param .u64 out) {{
.reg .b64 d; .reg .b32 r; .reg .pred p;
mov.u32 r, %tid.x;
{body}
ld.param.u64 d, [out]; st.global.u32 [d], r;
}}
"""


def tenfold(bench: Bench) -> Iterator[Figure]:
    program = bench.scratch / "many_calls"
    run(bench.lockstep, "build", BENCH / "many_calls.cu", "--target", "sm_80", "-o", program)

    def load(name: str, count: int) -> list[Word]:
        module = bench.scratch / "module.ptx"
        module.write_text(module_of(count, *MODULES[name][1:]))
        return [bench.lockstep, "run", module, "--kernel", "k", "--block", "32", "--arg", "u32[1]"]

    def compare(name: str, count: int, how: Callable[[str, int], list[Word]]) -> Iterator[Figure]:
        small, large = (
            min(cost(*how(name, size)) for _ in range(bench.rounds)) for size in (count, 10 * count)
        )
        for index, what in enumerate(("Time", "Memory")):
            title = f"{what} for {10 * count:,} {name} against {count:,}"
            yield Figure(title, large[index] / small[index], at_most=20)

    for name, (count, _, _) in MODULES.items():
        yield from compare(name, count, load)
    for name, count in CALLS.items():
        yield from compare(name, count, lambda what, size: [program, what, str(size)])
