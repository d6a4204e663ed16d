"""Checks our host API headers against a vendor's: compare_headers.py OURS THEIRS [hip].

Every value, layout and function type in ours becomes a static_assert that theirs must satisfy.
"""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from typing import Any

Node = dict[str, Any]
IS_HIP = sys.argv[3:] == ["hip"]
CUDA_HEADERS = "cuda cuda_runtime_api cublas_v2 cublasLt curand cufftXt nvrtc nccl"
HEADERS = "hip/hip_runtime_api hip/library_types" if IS_HIP else CUDA_HEADERS
PRELUDE = "".join(f"#include <{name}.h>\n" for name in HEADERS.split())

# What we keep for older programs. In AMD's HIP, texture handles are pointers, and some
# parameters lack a const.
EXTRA = re.compile(
    r"cudaThread(Synchronize|Exit|[GS]etLimit|[GS]etCacheConfig)|cudaProfiler|cuProfiler"
    r"|cudaDeviceProp, (clockRate|memoryClockRate|computeMode|deviceOverlap|reserved"
    r"|kernelExecTimeoutEnabled|cooperativeMultiDeviceLaunch|maxTexture1DLinear"
    r"|singleToDoublePrecisionPerfRatio)"
    r"|^hip.*(Texture|Surface)Object|hipMemPoolProps, (usage|reserved)|, memoryType"
    r"|hipMemcpy3DPeer|hipGraphExecMemcpyNodeSetParams$|hipOccupancyAvailable"
)


def clang(include: str, source: str, *options: str) -> str:
    command = ["clang", "-w", "-ferror-limit=0", f"-I{include}", *options, "-"]
    command += ["-D__HIP_PLATFORM_AMD__"] if IS_HIP else []
    return subprocess.run(
        command, input=source, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def is_api(name: str) -> bool:
    return re.match(r"(cuda|cu|CU|nvrtc|nccl|hip)[A-Za-z_]", name) is not None


def fields_of(members: list[Node], prefix: str = "") -> Iterator[str]:
    """The paths of a structure's fields, those of its unnamed structures and unions included."""
    nested: list[Node] = []
    for member in members:
        if member["kind"] == "RecordDecl":
            nested = member.get("inner", [])
        elif member["kind"] == "FieldDecl" and not member.get("isBitfield"):
            path = prefix + member.get("name", "")
            if "name" in member:
                yield path
            if re.search(r"\((unnamed|anonymous)", member["type"]["qualType"]):
                yield from fields_of(nested, path + "." if "name" in member else path)


def quantities(declarations: list[Node], macros: str) -> Iterator[str]:
    """Integer expressions that must have the same value under both sets of headers."""
    for node in declarations:
        name, members = node.get("name", ""), node.get("inner", [])
        if not is_api(name):
            continue
        if node["kind"] == "EnumDecl":
            yield from (member["name"] for member in members)
        elif node["kind"] == "RecordDecl" and node.get("completeDefinition"):
            yield from (f"sizeof({name})", f"alignof({name})")
            for field in fields_of(members):
                yield f"__builtin_offsetof({name}, {field})"
                yield f"sizeof((({name}*)0)->{field}) /* {name}, {field} */"
    yield from re.findall(r"^#define ((?:cuda|CU_|hip(?!Error))\w+) \(?-?\d", macros, re.MULTILINE)


def values_of(include: str, expressions: list[str]) -> list[str]:
    table = ", ".join(f"(long)({expression})" for expression in expressions)
    source = f"{PRELUDE}long table[] = {{{table}}};"
    return re.findall(r"i64 (-?\d+)", clang(include, source, "-xc++", "-S", "-emit-llvm", "-o-"))


def main(ours: str, theirs: str) -> None:
    tree = json.loads(clang(ours, PRELUDE, "-xc", "-fsyntax-only", "-Xclang", "-ast-dump=json"))
    macros = clang(ours, PRELUDE, "-xc", "-E", "-dM")
    expressions = [text for text in quantities(tree["inner"], macros) if not EXTRA.search(text)]
    values = values_of(ours, expressions)[: len(expressions)]
    claims = [f"(long)({text}) == {value}" for text, value in zip(expressions, values, strict=True)]
    for node in tree["inner"]:
        name = node.get("name", "")
        if node["kind"] == "FunctionDecl" and is_api(name) and not EXTRA.search(name):
            # The cast picks one of several overloads, and fails if none has this type.
            claims.append(f"sizeof(static_cast<__typeof__({node['type']['qualType']})*>({name}))")
    source = PRELUDE + "".join(f"static_assert({claim});\n" for claim in claims)
    clang(theirs, source, "-xc++", "-std=c++17", "-fsyntax-only")
    print(f"{len(claims)} facts agree")


if __name__ == "__main__":
    main(*sys.argv[1:3])
