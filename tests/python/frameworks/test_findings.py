"""What check learns from tensors and built-in operators."""

import inspect
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from kernels import add_one

import lockstep


def kinds(findings):
    return [finding.kind for finding in findings]


def test_bounds_are_exact_for_tensors_from_before():
    x, out = torch.ones(128, device="cuda"), torch.ones(256, device="cuda")
    with lockstep.check() as findings:
        add_one[(2,)](x, out, 129)
    assert kinds(findings) == ["out-of-bounds"]


def test_only_check_minds_an_overrun_into_the_rounding():
    x, out = torch.ones(100, device="cuda"), torch.ones(128, device="cuda")
    with lockstep.profile():
        add_one[(1,)](x, out, 128)
    with lockstep.check() as findings:
        add_one[(1,)](x, out, 101)
    assert kinds(findings) == ["out-of-bounds"]


def test_a_freed_tensor():
    put = lockstep.compile("__global__ void put(float* x) { *x = 1; }").put
    with lockstep.check() as findings:
        x = torch.ones(1, device="cuda")
        put(x)
        address = x.data_ptr()
        del x
        line = inspect.currentframe().f_lineno - 1
        torch.ones(1, device="cuda")
        put(address)
    assert kinds(findings) == ["use-after-free"]
    assert ("freed here", line) in [(place.role, place.line) for place in findings[0].locations]


def every_other(x):
    x[::2] = 1
    return x


def scattered(x):
    x[torch.arange(0, 8, 2, device="cuda")] = 1
    return x


@pytest.mark.parametrize("fill", [every_other, scattered])
@pytest.mark.parametrize(
    ("use", "is_wrong"),
    [
        (lambda x: x[::2].sum(), False),
        (lambda x: x.sum(), True),
        (lambda x: x.double().flip(0)[1::2].sum(), False),
        (lambda x: x.double().flip(0)[::2].sum(), True),
        (lambda x: torch.cat([x, x])[torch.tensor([0, 10])].exp(), False),
        (lambda x: torch.cat([x, x])[torch.tensor([0, 11])].exp(), True),
        (lambda x: torch.where(torch.arange(8, device="cuda") % 2 == 0, x, 0).sum(), False),
        (lambda x: x[2].item(), False),
        (lambda x: x[1].item(), True),
        (lambda x: x[::2].cpu(), False),
        (lambda x: x.cpu(), True),
        (lambda x: x.normal_().sum(), False),
        (lambda x: torch.addmm(x[None], x.new_ones(1, 2), x.new_ones(2, 8), beta=0), False),
        (lambda x: add_one[(1,)](x, x, 1), False),
        (lambda x: add_one[(1,)](x.clone(), x, 2), True),
    ],
)
def test_uninitialised_elements_are_followed(fill, use, is_wrong):
    with lockstep.check() as findings:
        use(fill(torch.empty(8, device="cuda")))
    assert kinds(findings) == ["uninitialized"] * is_wrong


def test_the_module_takes_tensors():
    twice = lockstep.compile("__global__ void twice(float* x) { x[threadIdx.x] *= 2; }").twice[1, 4]
    for x in (torch.ones(4), torch.ones(4, device="cuda"), torch.ones(4).cuda().requires_grad_()):
        twice(x)
        assert x.tolist() == [2] * 4
    with pytest.raises(lockstep.Error, match="not one of bf16"):
        twice(torch.ones(4, device="cuda", dtype=torch.bfloat16))


def test_a_fault_fails_one_test(tmp_path, monkeypatch):
    monkeypatch.delenv("LOCKSTEP_TOOL", raising=False)
    (tmp_path / "kernels.py").write_text(Path(__file__).with_name("kernels.py").read_text())
    (tmp_path / "test_k.py").write_text(
        "import torch\nfrom kernels import add_one\n"
        "def launch(n):\n"
        "    x = torch.ones(128, device='cuda')\n"
        "    add_one[(2,)](x, x, n)\n"
        "    return x\n"
        "def test_waits(): launch(200).cpu()\n"
        "def test_does_not(): launch(200)\n"
        "def test_after(): assert launch(128).sum().item() == 256\n"
    )
    command = [sys.executable, "-m", "pytest", "--lockstep=run"]
    output = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert "2 failed, 1 passed" in output
    assert "kernels.py:8; launched at" in output
