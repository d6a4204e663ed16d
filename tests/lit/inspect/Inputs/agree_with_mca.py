"""usage: agree_with_mca.py INSPECT-BODY

Runs each instruction before one that needs its result. The pair's issue and stall cycles must be
the latency that llvm-mca lists for the first, and one cycle for each instruction after it."""

import json
import re
import subprocess
import sys
from pathlib import Path

PAIRS = [
    ("s_mul_i32 s4, s2, s3", "s_mov_b32 s9, s4"),
    ("s_load_b32 s4, s[0:1], 0", "s_waitcnt lgkmcnt(0)"),
    ("ds_load_b32 v4, v0", "s_waitcnt lgkmcnt(0)"),
    ("global_load_b32 v4, v0, s[0:1]", "s_waitcnt vmcnt(0)"),
    ("v_fma_f32 v4, v0, v1, v2", "v_mov_b32 v9, v4"),
    ("v_mul_lo_u32 v4, v0, v1", "v_mov_b32 v9, v4"),
    ("v_lshlrev_b64 v[4:5], 2, v[0:1]", "v_mov_b32 v9, v4"),
    ("v_exp_f32 v4, v0", "v_mov_b32 v9, v4"),
    ("v_fma_f64 v[4:5], v[0:1], v[0:1], v[2:3]", "v_mov_b32 v9, v4"),
    ("v_rcp_f64 v[4:5], v[0:1]", "v_mov_b32 v9, v4"),
]


def run(*command: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


Path("firsts.s").write_text("\n".join(first for first, _ in PAIRS))
table = run("llvm-mca", "-mtriple=amdgcn", "-mcpu=gfx1100", "-instruction-tables", "firsts.s")
latencies = re.findall(r"^ \d+ +(\d+) +\d\.\d\d ", table, re.MULTILINE)

blocks = "".join(f"{first}\n{second}\ns_cbranch_scc1 .Lend\n" for first, second in PAIRS)
Path("pairs.s").write_text(blocks + "s_nop 0\n.Lend: s_endpgm\n")
(kernel,) = json.loads(run(sys.argv[1], "pairs.s", "--json", "-"))["kernels"]
for (first, _), latency, block in zip(PAIRS, latencies, kernel["basic_blocks"][:-2], strict=True):
    cycles = block["estimated_issue_cycles"] + block["estimated_stall_cycles"]
    waiting = cycles - 2  # The second instruction and the branch.
    if waiting != int(latency):
        sys.exit(f"{first}: {waiting} cycles, not {latency}")
