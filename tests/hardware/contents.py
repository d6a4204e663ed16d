"""Writes the folder that records a GPU."""

import hashlib
import json
import re
import shutil
import sys
from pathlib import Path

import kernels

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
HEADER = ".version 8.7\n.target sm_89\n.address_size 64\n"
KERNELS_IN_A_FILE = 250

# Patterns below tests/lit, and the arguments of each run.
PROGRAMS = {
    "programs/*.cu": [""],
    "compiler/llc_faults/*_loop_*.cu": [""],
    "compiler/llc_faults/hoisted_values.cu": [""],
    "faithful/undefined_in_cxx.cu": [""],
    "faithful/plain_assembly.cu": [""],
    "faithful/float_modes.cu": [""],
    "faithful/registers.cu": [""],
    "faithful/runtime.cu": [""],
    "faithful/faults.cu": ["cast", "ldmatrix", "wmma", "local"],
    "faithful/host_access.cu": ["allocated", "variable", "pool", "managed", "pinned"],
    "runtime/conditionals.cu": [""],
    "sdk/textures.cu": [""],
    "sdk/mbarrier.cu": [""],
    "sdk/wmma.cu": [""],
}
PROFILED = ["transpose/naive.cu", "transpose/tiled.cu", "transpose/padded.cu", "row_norms.cu"]
# Counters of `lockstep profile` that do not depend on what ptxas makes of the code.
METRICS = {
    "global_load_requests": "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum",
    "global_load_sectors": "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum",
    "global_store_requests": "l1tex__t_requests_pipe_lsu_mem_global_op_st.sum",
    "global_store_sectors": "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum",
    "shared_load_requests": "smsp__inst_executed_op_shared_ld.sum",
    "shared_store_requests": "smsp__inst_executed_op_shared_st.sum",
    "shared_load_bank_conflicts": "l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_ld.sum",
    "shared_store_bank_conflicts": "l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_st.sum",
}


def valid_forms(scratch: Path) -> list[str]:
    if shutil.which("ptxas") is None:
        sys.exit("ptxas picks the forms of instructions; put the CUDA toolkit's bin folder on PATH")
    sys.path.append(str(ROOT / "tests/lit/ptx/Inputs"))
    import check_forms

    return check_forms.valid_forms(dict(check_forms.read_patterns()), scratch)


def write_instructions(folder: Path, forms: list[str]) -> dict[str, list[tuple[str, int]]]:
    """For each file, its forms and the size of their results."""
    runnable = [form for form in forms if kernels.kernel_for(form, "k")]
    (folder / "instructions").mkdir()
    files = {}
    for start in range(0, len(runnable), KERNELS_IN_A_FILE):
        name = f"instructions/{start // KERNELS_IN_A_FILE}.ptx"
        group = runnable[start : start + KERNELS_IN_A_FILE]
        made = [kernels.kernel_for(form, f"k{index}") for index, form in enumerate(group)]
        (folder / name).write_text("// kernel\n".join([HEADER, *(kernel.text for kernel in made)]))
        sizes = [sum(kernel.result_bytes) * kernels.LANES for kernel in made]
        files[name] = list(zip(group, sizes, strict=True))
    return files


def copy_with_headers(source: Path, base: Path, folder: Path) -> str:
    name = source.relative_to(base)
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, folder / name)
    for header in re.findall(r'#include "(.*)"', source.read_text()):
        if (source.parent / header).exists():
            copy_with_headers((source.parent / header).resolve(), base, folder)
    return f"{folder.name}/{name}"


def write_kit(folder: Path, forms: list[str], patterns: dict[str, list[str]]) -> None:
    """`folder` must not exist."""
    shutil.copytree(HERE / "kit", folder, ignore=shutil.ignore_patterns("__pycache__"))
    inputs = kernels.inputs()
    (folder / "inputs.bin").write_bytes(inputs)
    lit, examples = ROOT / "tests/lit", ROOT / "examples"
    copy_with_headers(lit / "Inputs/lanes.h", lit / "Inputs", folder / "programs")
    manifest = {
        "lanes": kernels.LANES,
        "inputs": hashlib.sha256(inputs).hexdigest()[:16],
        "files": write_instructions(folder, forms),
        "programs": {
            copy_with_headers(source, lit, folder / "programs"): arguments
            for pattern, arguments in patterns.items()
            for source in sorted(lit.glob(pattern))
        },
        "profiled": [
            copy_with_headers(examples / x, examples, folder / "examples") for x in PROFILED
        ],
        "metrics": METRICS,
    }
    (folder / "manifest.json").write_text(json.dumps(manifest))
