"""Writes NAME.ptx for each extreme: a kernel k, of one pointer, that stores r0."""

from collections.abc import Callable
from pathlib import Path


def write(name: str, body: str, declarations: str = "") -> None:
    Path(f"{name}.ptx").write_text(f""".version 8.0
.target sm_80
.address_size 64
{declarations}
.entry k(.param .u64 out) {{
.reg .b64 d; .reg .b32 r0; .reg .pred p;
ld.param.u64 d, [out]; mov.u32 r0, 0;
{body}
st.global.u32 [d], r0;
}}
""")


def repeat(count: int, line: Callable[[int], str]) -> str:
    return "\n".join(map(line, range(count)))


def loops(depth: int) -> str:
    opening = repeat(depth, lambda n: f"L{n}: add.u32 r0, r0, 1;")
    return opening + "setp.eq.u32 p, r0, 0;" + repeat(depth, lambda n: f"@p bra L{depth - 1 - n};")


def calls(name: str, depth: int) -> None:
    chain = repeat(depth - 1, lambda n: f".func f{n + 1}() {{ call f{n}; ret; }}")
    write(name, f"call f{depth - 1};", ".func f0() { ret; }\n" + chain)


write("registers", ".reg .b32 x<2000000000>; mov.u32 x1999999999, 5; mov.u32 r0, x1999999999;")
write("loops", loops(256))
calls("calls", 1024)

write("long", "ret;" * 1_000_000)
write("deep-braces", "{" * 100_000 + "}" * 100_000)
write("deep-loops", loops(257))
calls("deep-calls", 1025)
write("global", "ld.global.u32 r0, [g];", ".global .b8 g[900000000000];")
write("shared", "ld.shared.u32 r0, [s];", ".shared .b8 s[4294967300];")
write("local", ".local .b8 l[524292]; ld.local.u32 r0, [l];")
