"""Makes HIP's declarations from CUDA's: make_api.py COMPILER OUTPUT_FOLDER.

Beside the headers it writes the functions' definitions, which convert each argument and call CUDA's.
"""

import re
import sys
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from declarations import Function, declarations_in, function_of

HERE = Path(__file__).parent
INCLUDE = HERE.parent / "include"
RUNTIME_FILES = """runtime_enums.h runtime_errors.inc driver_types.h texture_types.h surface_types.h
    library_types.h cuda_runtime_api.h channel_descriptor.h cuda_runtime.h"""
CUDA_NAME = re.compile(r"\b(?:(?:make_)?cuda[A-Z]|CU[a-z]|CUDA_[RC]_)\w*")


class Names:
    """The table in names.txt."""

    def __init__(self) -> None:
        self.hip: dict[str, list[str]] = {}
        self.by_hand: set[str] = set()
        section = ""
        for word in re.sub("#.*", "", (HERE / "names.txt").read_text()).split():
            if word.startswith("["):
                section = word
                continue
            hip, _, cuda = word.partition("=") if "=" in word else (f"hip{word}", "", f"cuda{word}")
            self.hip.setdefault(cuda, []).append(hip)
            if section in ("[own]", "[written]"):
                self.by_hand.add(cuda)

    def of(self, cuda: str) -> list[str]:
        return [f"HIP{cuda[4:]}"] if cuda.startswith("CUDA_") else self.hip.get(cuda, [])

    def cover(self, text: str) -> bool:
        return all(map(self.of, CUDA_NAME.findall(text)))

    def rename(self, text: str) -> str:
        return CUDA_NAME.sub(lambda name: self.of(name[0])[0], text)


def translate_type(names: Names, declaration: str) -> tuple[list[str], list[str]]:
    """Its own definition, and the lines that make it CUDA's."""
    if macro := re.fullmatch(r"#define (cuda\w+) (.*)", declaration):
        known = names.of(macro[1]) if names.cover(macro[2]) else []
        lines = [f"#define {hip} {names.rename(macro[2])}" for hip in known]
        return lines, lines
    parts = re.fullmatch(r"typedef (.*?)(\w+)(?: ?, \w+)?(?:\)\(.*\))?;", declaration)
    if parts is None or not names.of(parts[2]) or parts[2] in names.by_hand:
        return [], []
    cuda, hip = parts[2], names.of(parts[2])[0]
    shared = [f"#define {hip} {cuda}"]
    if not parts[1].startswith("enum"):
        untagged = re.sub(r"^(typedef struct )\w+ \{", rf"\1{hip} {{", declaration)
        return [names.rename(untagged.replace("CUDA_IPC_HANDLE_SIZE", "64"))], shared
    values = [
        (own, name, value)
        for name, value in re.findall(r"(\w+) = ([^,}]+)", declaration)
        if name not in names.by_hand
        for own in names.of(name)
    ]
    body = ", ".join(f"{own} = {value}" for own, _, value in values)
    shared += [f"#define {own} {name}" for own, name, _ in values]
    return [f"typedef enum {hip} {{ {body} }} {hip};"], shared


def renamed(function: Function, name: str, rename: Callable[[str], str]) -> Function:
    parameters = tuple(
        replace(each, type=rename(each.type), default=rename(each.default))
        for each in function.parameters
    )
    return Function(rename(function.result), name, parameters)


def definition(hip: Function, cuda: Function) -> str:
    parameters = ", ".join(f"{each.type} {each.name}" for each in hip.parameters)
    arguments = ", ".join(f"as<{each.type}>({each.name})" for each in cuda.parameters)
    call = f"as<{hip.result}>({cuda.name}({arguments}))"
    return f'extern "C" __LOCKSTEP_API {hip.result} {hip.name}({parameters}) {{ return {call}; }}'


def prototypes(functions: Iterable[Function]) -> list[str]:
    lines = [function.declared() for function in functions]
    return [
        "#ifdef __cplusplus",
        'extern "C" {',
        "#endif",
        *lines,
        "#ifdef __cplusplus",
        "}",
        "#endif",
    ]


def make_runtime(compiler: str) -> dict[str, list[str]]:
    names = Names()
    own: list[str] = []
    shared: list[str] = []
    overloads: list[str] = []
    functions: list[tuple[Function, Function]] = []
    for text in declarations_in(compiler, INCLUDE / "cuda_runtime.h", RUNTIME_FILES):
        if function := function_of(text):
            if names.cover(text) and function.name not in names.by_hand:
                for name in names.of(function.name):
                    functions.append((renamed(function, name, names.rename), function))
        elif text.startswith(("typedef", "#")):
            defined, borrowed = translate_type(names, text)
            own += defined
            shared += borrowed
        elif text.endswith("}") and names.cover(text):
            overload = names.rename(text)
            if " hipLaunchCooperativeKernel(" in overload:
                # With CUDA's type it would fit its own call best, and never reach HIP's function.
                overload = overload.replace("size_t sharedBytes", "unsigned sharedBytes")
            overloads.append(overload)

    written = re.findall(r"__CALL (\w+)\(([^;]*)", (INCLUDE / "hip/hip_runtime_api.h").read_text())
    streamed = [
        name
        for name, text in written + [(hip.name, hip.declared()) for hip, _ in functions]
        if re.search("hipStream_t |__STREAM", text) or re.match("hipMem(cpy|set)", name)
    ]
    streamed.remove("hipStreamDestroy")
    return {
        "include/lockstep/hip/shared_types.h": [
            "#include <lockstep/hip/platform.h>",
            *["#ifdef __LOCKSTEP_HIP_OVER_CUDA__", *shared, "#else", *own, "#endif"],
        ],
        "include/lockstep/hip/shared_functions.h": [
            *prototypes(hip for hip, _ in functions),
            *(text for text in overloads if text.startswith("static")),
            "#if defined(__cplusplus) && !defined(__LOCKSTEP_DEFINES_HIP__)",
            *['extern "C++" {', "#include <lockstep/texel.h>"],
            *(text for text in overloads if not text.startswith("static")),
            *["}", "#endif"],
        ],
        "include/lockstep/hip/per_thread.h": [f"#define {name} {name}_spt" for name in streamed],
        "hip_runtime.inc": [definition(*pair) for pair in functions]
        + [f"PER_THREAD({name}, _spt)" for name in streamed],
    }


def to_hip_library(text: str) -> str:
    for cuda, hip in {
        r"cudaDataType|cublasComputeType_t": "hipblasAnyType_t",
        r"\b__half\b": "hipblasHalf",
        r"\bcu(blas|rand|Complex|DoubleComplex)": r"hip\1",
        r"\bcudaStream_t": "hipStream_t",
    }.items():
        text = re.sub(cuda, hip, text)
    return text


def make_library(
    compiler: str, name: str, header: str, files: str, lacks: str
) -> dict[str, list[str]]:
    functions = [
        (renamed(function, to_hip_library(function.name), to_hip_library), function)
        for function in map(function_of, declarations_in(compiler, INCLUDE / header, files))
        if function and not re.search(lacks, function.name)
    ]
    # With HIPBLAS_V2, AMD's header gives these a suffix.
    revised = [
        (replace(hip, name=f"{hip.name}_v2"), cuda)
        for hip, cuda in functions
        if re.search("Complex|AnyType", hip.declared())
    ]
    return {
        f"include/lockstep/hip/{name}_functions.h": prototypes(hip for hip, _ in functions),
        f"hip_{name}.inc": [definition(*pair) for pair in functions + revised],
    }


def make_device_rand() -> dict[str, list[str]]:
    files = ["lockstep/random/philox.h", "lockstep/random/xorwow.h", "curand_kernel.h"]
    text = "".join((INCLUDE / file).read_text() for file in files)
    text = re.sub(r'#(include "|pragma once).*\n', "", text)
    text = (
        text.replace("curand", "hiprand").replace("CURAND", "HIPRAND").replace("cuRAND", "hipRAND")
    )
    return {"include/lockstep/hip/rand_device.h": text.splitlines()}


def main(compiler: str, folder: str) -> None:
    blas_lacks = "_v2$|Version|Property|Status|SmCount|gemm3m|SgemmEx|Create|Destroy|GetMath"
    files = {
        **make_runtime(compiler),
        **make_library(compiler, "blas", "cublas_v2.h", "cublas_api.h revised.inc", blas_lacks),
        **make_library(compiler, "rand", "curand.h", "curand.h", "Property|Version"),
        **make_device_rand(),
    }
    for name, lines in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        guard = ["#pragma once"] if name.endswith(".h") else []
        path.write_text("\n".join(["// Made by lockstep's build.", *guard, *lines, ""]))


if __name__ == "__main__":
    main(*sys.argv[1:])
