"""The commands, the hooks and the types."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import lockstep


def run(*command, **variables):
    return subprocess.run(
        list(map(str, command)), env=os.environ | variables, capture_output=True, text=True
    )


def test_importing_loads_nothing():
    code = "import lockstep, sys; print(*(n for n in sys.modules if n.startswith('lockstep')))"
    assert run(sys.executable, "-c", code).stdout.split() == ["lockstep._hooks", "lockstep"]


def test_the_version_is_the_commands():
    assert lockstep.__version__ in run("lockstep", "--version").stdout


def test_the_command_keeps_a_users_sitecustomize(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("mark = 7")
    code = "import sys, sitecustomize; print(sitecustomize.mark, 'lockstep' in sys.modules)"
    ended = run("lockstep", "run", "--", sys.executable, "-c", code, PYTHONPATH=str(tmp_path))
    assert (ended.stdout, ended.stderr) == ("7 True\n", "")


def test_the_command_checks_a_script(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import lockstep, numpy\n"
        "program = lockstep.compile('__global__ void k(double* x) { x[1] = 0; }')\n"
        "program.k(numpy.zeros(1))"
    )
    ended = run("lockstep", "check", "--", sys.executable, script)
    assert ended.returncode == 1
    assert "script.py:2:65: error: 8-byte write just past the end" in ended.stderr
    assert "script.py:3: note: launched here" in ended.stderr


@pytest.mark.parametrize(("module", "name"), [("cupy", "CuPy"), ("warp", "Warp")])
def test_what_cannot_run_is_told_so(tmp_path, module, name):
    (tmp_path / f"{module}.py").write_text("print(type(__loader__).__name__)")
    code = f"import {module}"
    ended = run("lockstep", "run", "--", sys.executable, "-c", code, PYTHONPATH=str(tmp_path))
    assert ended.stdout == "SourceFileLoader\n"
    assert f"{name} cannot use the virtual GPU" in ended.stderr


def test_the_toolkit_builds_a_program_that_runs(tmp_path):
    toolkit = Path(run("lockstep-nvcc", "--print-toolkit").stdout.strip())
    (tmp_path / "k.cu").write_text(
        "#include <cuda.h>\n#include <cuda_runtime.h>\n#include <cstdio>\n"
        '__global__ void k() { printf("ran\\n"); }\n'
        "int main() { k<<<1, 1>>>(); return cuCtxSynchronize(); }"
    )
    source, built, program = tmp_path / "k.cu", tmp_path / "k.o", tmp_path / "k"
    assert run(toolkit / "bin/nvcc", f"-I{toolkit}/include", "-c", source, "-o", built).stderr == ""
    assert run("g++", built, f"-L{toolkit}/lib64", "-lcudart", "-lcuda", "-o", program).stderr == ""
    assert run("lockstep", "run", "--", program).stdout == "ran\n"
    assert run("lockstep-nvcc", source, "-lcuda", "-o", program).stderr == ""
    assert run(program).stdout == "ran\n"


def test_the_stub_is_up_to_date(tmp_path):
    pytest.importorskip("nanobind")
    run(
        sys.executable,
        "-m",
        "nanobind.stubgen",
        "-m",
        "lockstep._core",
        "-o",
        tmp_path / "made.pyi",
    )
    kept = Path(lockstep.__file__).with_name("_core.pyi")
    assert kept.read_text() == (tmp_path / "made.pyi").read_text()
