"""Writes a CUDA source that uses every maths name in NVIDIA's headers.

Usage: use_names.py CUDA_INCLUDE
"""

import re
import sys
from pathlib import Path

HEADERS = [
    *("crt/math_functions.h", "crt/device_functions.h", "crt/device_double_functions.h"),
    *("sm_20_intrinsics.h", "sm_32_intrinsics.h", "sm_61_intrinsics.h"),
    *(f"cuda_{name}.h" for name in ("fp16", "bf16", "fp8", "fp6", "fp4")),
]
# Helpers of NVIDIA's own, other hosts' names, and what is not maths.
FOREIGN = re.compile(
    r"_[A-Za-z].*|__(cuda|cvta|host|internal|libcpp|nv_aligned|builtin|cmath|pow_|pm|prof|is[A-Z]).*"
    r"|__(isfinite|isinfd|isnand|signbitd).*|__[A-Z].*|(__)?syncthreads.*|ballot"
)


def code_of(path: Path) -> str:
    return re.sub(r"/\*.*?\*/|//[^\n]*", "", path.read_text(), flags=re.DOTALL)


def main() -> None:
    include = Path(sys.argv[1])
    print("#include <cuda_fp4.h>\n#include <math_constants.h>")
    code = "".join(code_of(include / header) for header in HEADERS)
    code = re.sub(r"^\s*#(.*\\\n)*.*", "", code, flags=re.MULTILINE)
    types = r"(?:void|bool|char|short|int|long|unsigned|float2?|double|__half\w*|__nv_\w+)"
    names = {*re.findall(rf"\b{types}\s+(?:__\w*CRTDECL\s+)?(\w+)\s*\(", code)}
    for header in ("cuda_fp8.hpp", "cuda_fp6.hpp", "cuda_fp4.hpp"):
        names.update(re.findall(r"struct __CUDA_ALIGN__\(\d\) (\w+)", code_of(include / header)))
    names = {name for name in names if not FOREIGN.fullmatch(name)}
    names -= {"char", "short", "int", "long", "__attribute__"}
    print(f"namespace uses {{  // {len(names)} names")
    print("".join(f"using ::{name};\n" for name in sorted(names)) + "}")

    constants = re.findall(r"#define (CUDART_\w+) +(.*)", code_of(include / "math_constants.h"))
    for name, value in constants:
        if "_as_" in value:
            print(f"static_assert(sizeof({name}) >= 4);")
        else:
            print(f"static_assert({name} == {value} && sizeof({name}) == sizeof({value}));")


if __name__ == "__main__":
    main()
