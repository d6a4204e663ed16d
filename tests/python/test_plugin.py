"""pytest's options, each tried in a pytest of its own."""

import json
import os
import re
import subprocess
import sys

import pytest

KERNELS = '''
import ctypes, os, subprocess, sys
import numpy as np, pytest, lockstep

program = lockstep.compile("""extern "C"
__global__ void put(int* out, int at) {
  out[at] = warpSize;
}""")

def put(at):
    program.put(np.zeros(4, np.int32), at)
'''
MIXED = """
def test_before(): put(0)
def test_bad(): put(4)
def test_bad_again(): put(9)
def test_after(): put(3)
"""
# As a framework does, this returns without waiting for the kernel.
UNAWAITED_FAULT = """
def test_bad():
    program.kernels
    cuda, context, module, kernel = ctypes.CDLL("libcuda.so.1"), *(ctypes.c_void_p() for _ in "123")
    cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0)
    cuda.cuCtxSetCurrent(context)
    cuda.cuModuleLoadData(ctypes.byref(module), program.code)
    cuda.cuModuleGetFunction(ctypes.byref(kernel), module, b"put")
    zero = ctypes.c_uint64()
    arguments = (ctypes.c_void_p * 2)(*[ctypes.addressof(zero)] * 2)
    assert cuda.cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, None, arguments, None) == 0
def test_after(): put(3)
"""


@pytest.fixture
def run(tmp_path):
    def run(tests, *options, status=0, prelude=KERNELS):
        (tmp_path / "test_k.py").write_text(prelude + tests)
        variables = {name: text for name, text in os.environ.items() if name != "LOCKSTEP_DEVICE"}
        ended = subprocess.run(
            [sys.executable, "-m", "pytest", "-rA", *options],
            cwd=tmp_path,
            env=variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert ended.returncode == status, ended.stdout
        return ended.stdout

    return run


def verdicts(output):
    pairs = re.findall(r"(?m)^(PASSED|FAILED|ERROR|XFAIL) test_k.py::test_(\S+)", output)
    return {name: verdict for verdict, name in pairs}


def test_without_options_it_does_nothing(run):
    run(
        """def test_it():
        assert "lockstep" not in sys.modules and "LOCKSTEP_DEVICE" not in os.environ
        assert "libcuda" not in open("/proc/self/maps").read()""",
        prelude="import os, sys\n",
    )


@pytest.mark.parametrize("workers", ["0", "2"])
def test_a_finding_fails_its_own_test(run, tmp_path, workers):
    output = run(MIXED, "--lockstep=check", "-n", workers, "--lockstep-json=r.json", status=1)
    assert verdicts(output) == dict(
        before="PASSED", bad="FAILED", bad_again="FAILED", after="PASSED"
    )
    assert re.search(
        r"test_k.py:7:\d+: error: 4-byte write just past the end .* \[out-of-bounds\]", output
    )
    assert "4-byte write 20 bytes past the end" in output
    assert "test_k.py:11: note: launched here" in output
    assert json.loads((tmp_path / "r.json").read_text())["findings"][0]["count"] == 2


def test_a_fault_fails_one_test(run):
    output = run(UNAWAITED_FAULT, "--lockstep=run", status=1)
    assert verdicts(output) == dict(bad="FAILED", after="PASSED")
    assert "through a null pointer" in output


def test_findings_beside_other_outcomes(run):
    tests = """
@pytest.fixture
def broken(): put(4)
def test_set_up(broken): pass
def test_asserts(): put(5); assert 1 == 2
def test_skips(): put(6); pytest.skip()
@pytest.mark.xfail(strict=True)
def test_expected(): put(7)
def test_own_block():
    with lockstep.check() as findings: put(8)
    assert findings
def test_child(): subprocess.run([sys.executable, "-c", "import test_k; test_k.put(9)"], check=True)
"""
    output = run(tests, "--lockstep=check", status=1)
    assert verdicts(output) == dict(
        set_up="ERROR",
        asserts="FAILED",
        skips="FAILED",
        expected="XFAIL",
        own_block="PASSED",
        child="FAILED",
    )
    assert re.search(r"(?s)assert 1 == 2.*4 bytes past the end", output)


def test_a_finding_while_importing_is_that_files(run):
    assert "ERROR test_k.py" in run("put(4)\ndef test_it(): pass", "--lockstep=check", status=2)


@pytest.mark.parametrize("workers", ["0", "2"])
def test_several_targets(run, tmp_path, workers):
    tests = """
def test_amd(): assert program.target == "gfx1100"
def test_bad(): put(4)
@pytest.mark.skip(reason="unwanted")
def test_skipped(): pass
"""
    options = "--lockstep=check", "--lockstep-target=sm_89,gfx1100", "--junitxml=r.xml"
    output = run(tests, *options, "-n", workers, status=1)
    assert verdicts(output) == {
        "amd[sm_89]": "FAILED",
        "amd[gfx1100]": "PASSED",
        "bad[sm_89]": "FAILED",
        "bad[gfx1100]": "FAILED",
    }
    assert "3 failed, 1 passed, 2 skipped" in output.splitlines()[-1]
    assert 'tests="6"' in (tmp_path / "r.xml").read_text()


def test_a_test_can_be_named_as_it_was_shown(run):
    output = run(MIXED, "--lockstep-target=sm_80,sm_89", "test_k.py::test_after[sm_89]")
    assert verdicts(output) == {"after[sm_89]": "PASSED"}


@pytest.mark.parametrize("mode", ["run", "check"])
def test_an_alarm_stops_an_endless_kernel(run, mode):
    tests = """
import signal
def test_endless():
    count = lockstep.compile("__global__ void k(volatile long* n) { while (++*n); }").k
    signal.signal(signal.SIGALRM, lambda *_: pytest.fail("too late"))
    signal.setitimer(signal.ITIMER_REAL, 0.5)
    count(np.zeros(1, np.int64))
def test_after(): put(3)
"""
    output = run(tests, f"--lockstep={mode}", status=1)
    assert verdicts(output) == dict(endless="FAILED", after="PASSED")
    assert "Failed: too late" in output and "was stopped" in output


def test_sarif(run, tmp_path):
    run("def test_it(): put(1 << 20)", "--lockstep=check", "--lockstep-sarif=f.sarif", status=1)
    assert '"ruleId": "out-of-bounds"' in (tmp_path / "f.sarif").read_text()


def test_a_target_whose_run_dies_fails(run):
    output = run("def test_it(): os._exit(0)", "--lockstep-target=sm_80,sm_89", status=1)
    assert "pytest ended with status 0" in output


@pytest.mark.parametrize("options", [[], ["-n2"], ["--lockstep-target=sm_80,gfx1100"]])
def test_profile(run, tmp_path, options):
    output = run("def test_it(): put(0)", "--lockstep=profile", "--lockstep-html=p.html", *options)
    assert re.search(r"(?s)lockstep profile.*put", output)
    assert "out[at] = warpSize" in (tmp_path / "p.html").read_text()


def test_it_starts_again_if_torch_came_first(run, tmp_path):
    (tmp_path / "torch.py").write_text(
        "import os, types\n"
        "version, __version__ = types.SimpleNamespace(cuda=None), '0'\n"
        "device = os.environ.get('LOCKSTEP_DEVICE')"
    )
    tests = "import torch\ndef test_it(): assert torch.device == 'virtual'"
    assert "1 passed" in run(tests, "-p", "torch", "--lockstep=run", prelude="")


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--lockstep-target=sm_80,gfx9", "gfx9"),
        ("--lockstep-target=", "--lockstep-target"),
        ("--lockstep-json=r.json", "needs --lockstep=check"),
    ],
)
def test_bad_options(run, option, message):
    assert message in run("", option, status=4)
