"""Triton's lines and its autotuner, for either vendor."""

import json
import os

import pytest
import torch
import triton
import triton.language as tl

import lockstep


def line_of(text):
    with open(__file__) as file:
        return next(number for number, line in enumerate(file, 1) if line.strip().startswith(text))


@triton.jit
def total(x, out, BLOCK: tl.constexpr):
    values = tl.load(x + tl.arange(0, BLOCK), mask=tl.arange(0, BLOCK) < 300, other=0.0)
    whole = tl.sum(values)
    tl.store(out, whole)


def test_the_back_end_follows_the_target():
    is_amd = os.environ.get("LOCKSTEP_TARGET") == "gfx1100"
    x = torch.ones(300, device="cuda")
    assert ("amdgcn" in total[(1,)](x, x, 512).asm) == is_amd
    assert x[0].item() == 300


def test_a_finding_names_the_python_line():
    x = torch.ones(256, device="cuda")
    with lockstep.check() as findings:
        total[(1,)](x, x, 512)
    assert [(each.locations[0].file, each.locations[0].line) for each in findings] == [
        (__file__, line_of("values = "))
    ]


def test_library_code_counts_at_its_caller():
    x = torch.ones(300, device="cuda")
    with lockstep.profile() as launches:
        total[(1,)](x, x, 512)
    lines = {each.line: each for each in launches[0].lines if each.line}
    assert {each.file for each in lines.values()} == {__file__}
    assert lines[line_of("values = ")].counters.global_load.bytes == 1200
    assert lines[line_of("whole = ")].counters.shared_store.requests > 0
    assert json.loads(launches.to_json())["version"] == 1


@pytest.fixture
def tuned():
    @triton.autotune([triton.Config({"BLOCK": size}) for size in (16, 64, 128, 256)], key=[])
    @triton.jit
    def clear(x, BLOCK: tl.constexpr):
        tl.static_assert(BLOCK > 16)
        tl.store(x + tl.arange(0, BLOCK), 0.0)

    return clear


def test_the_first_configuration_that_works_wins(tuned):
    with lockstep.profile() as launches:
        tuned[(1,)](torch.ones(128, device="cuda"))
    assert tuned.best_config.kwargs == {"BLOCK": 64}
    assert {launch.counters.global_store.bytes for launch in launches} == {256}


def test_check_runs_every_configuration(tuned):
    with lockstep.check() as findings:
        tuned[(1,)](torch.ones(128, device="cuda"))
    assert [each.kind for each in findings] == ["out-of-bounds"]
    assert tuned.best_config.kwargs == {"BLOCK": 64}


def test_compiled_code_uses_the_same_back_end():
    x = torch.randn(8, 64, device="cuda")
    with lockstep.profile() as launches:
        result = torch.compile(lambda t: (t * 2).sum(1))(x)
    torch.testing.assert_close(result, (x * 2).sum(1))
    assert launches and all(launch.kernel.startswith("triton_") for launch in launches)


@triton.jit
def normalise(x, n, BLOCK: tl.constexpr):
    i = tl.arange(0, BLOCK)
    values = tl.load(x + i, mask=i < n, other=0.0)
    tl.store(x + i, values / tl.sum(values), mask=i < n)


@triton.jit
def increment(x, BLOCK: tl.constexpr):
    tl.store(x + tl.arange(0, BLOCK), tl.load(x + tl.arange(0, BLOCK)) + 1)


@pytest.mark.parametrize("size", [1, 16, 32, 64, 256])
def test_a_small_block_may_work_in_place(size):
    x = torch.ones(size, device="cuda")
    with lockstep.check() as findings:
        increment[(1,)](x, size)
        normalise[(1,)](x, size, size)
    assert findings == []
    assert x.tolist() == [1 / size] * size


@triton.jit
def squares(x, out, BLOCK: tl.constexpr):
    values = tl.load(x + tl.program_id(0) * BLOCK + tl.arange(0, BLOCK))
    tl.store(out + tl.program_id(0), tl.sum(values * values))


@pytest.mark.parametrize("size", [64, 128])
def test_lanes_that_round_a_sum_differently_do_not_race(size):
    x, out = torch.randn(50, size, device="cuda"), torch.empty(50, device="cuda")
    with lockstep.check() as findings:
        squares[(50,)](x, out, size)
    assert findings == []
    torch.testing.assert_close(out, x.square().sum(1))
