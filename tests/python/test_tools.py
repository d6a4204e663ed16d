"""check and profile around a block of Python."""

import html
import inspect
import json
import re

import numpy as np
import pytest

import lockstep

FIRST_LINE = inspect.currentframe().f_lineno + 2
SOURCE = """\
__global__ void copy(float* to, const float* from, int step) {
  to[threadIdx.x] = from[threadIdx.x * step];  // </iframe><script>"
}
__global__ void reverse(int* data) {
  __shared__ int tile[64];
  tile[threadIdx.x] = data[threadIdx.x];
  data[threadIdx.x] = tile[63 - threadIdx.x];
}
__global__ void overrun(int* data, int at) {
  __shared__ int first[4], second[4];
  first[at] = second[0] = 1;
  *data = first[at - 1] + second[at - 4];
}
"""


@pytest.fixture(scope="module")
def program():
    return lockstep.compile(SOURCE)


def floats(count):
    return np.ones(count, np.float32)


def test_a_finding_names_both_languages(program):
    with lockstep.check() as findings:
        program.copy[1, 32](floats(32), floats(32), 1)
        assert findings == []
        program.copy[1, 32](floats(32), floats(32), 2)
        line = inspect.currentframe().f_lineno - 1
    (finding,) = findings
    assert (finding.kind, finding.count, finding.locations[0].line) == (
        "out-of-bounds",
        16,
        FIRST_LINE + 1,
    )
    assert (finding.locations[1].role, finding.locations[1].line) == ("launched here", line)
    assert finding.locations[2].file == __file__
    assert "from[threadIdx.x * step]" in str(findings)
    assert json.loads(findings.to_json())["findings"][0]["count"] == 16


@pytest.mark.parametrize("target", ["sm_80", "gfx1100"])
def test_each_block_starts_afresh(target):
    reverse = lockstep.compile(SOURCE, target=target).reverse[1, 64]
    for _ in range(2):
        reverse(np.zeros(64, np.int32))
        with lockstep.check() as findings:
            reverse(np.zeros(64, np.int32))
        assert [finding.kind for finding in findings] == ["race"]


def test_check_gets_its_own_build(program):
    with lockstep.check() as findings:
        program.overrun(np.zeros(1, np.int32), 4)
    assert any("variable 'first'" in finding.message for finding in findings)


def test_the_check_build_is_of_the_source_that_was_compiled(tmp_path):
    file = tmp_path / "k.cu"
    file.write_text("__global__ void k(int* out) { *out = 1; }")
    program, out = lockstep.compile(file), np.zeros(1, np.int32)
    file.write_text("__global__ void k(int* out) { *out = 2; }")
    with lockstep.check():
        program.k(out)
    assert out[0] == 1


def test_counters(program):
    with lockstep.profile() as launches:
        for step in (1, 8):
            program.copy[1, 32](floats(32), floats(256), step)
    assert [launch.counters.global_load.sectors for launch in launches] == [4, 32]
    assert (launches[1].kernel, launches[1].block) == (
        "copy(float*, float const*, int)",
        (32, 1, 1),
    )
    assert [line.line for line in launches[0].lines if line.counters.global_store.bytes] == [
        FIRST_LINE + 1
    ]


def test_blocks_nest(program):
    with lockstep.check() as findings:
        with lockstep.profile() as launches:
            program.copy[1, 32](floats(32), floats(32), 1)
        program.copy[1, 32](floats(32), floats(1), 1)
    assert (len(launches), len(findings)) == (1, 1)


def test_an_exception_ends_the_block(program):
    with pytest.raises(KeyError), lockstep.check():
        raise KeyError
    with pytest.raises(lockstep.KernelFault):
        program.copy[1, 32](floats(32), floats(1), 1)


def test_a_notebook_gets_the_page_in_a_frame(program):
    with lockstep.check() as findings:
        program.copy[1, 32](floats(32), floats(1), 1)
    with lockstep.profile() as launches:
        program.copy[1, 32](floats(32), floats(32), 1)
    for report in (findings, launches, program.inspect()):
        frame = re.fullmatch(r'<iframe [^<>]* srcdoc="([^"<>]*)"></iframe>', report._repr_html_())
        assert html.unescape(frame[1]) == report.to_html()
        assert "threadIdx.x * step" in report.to_html()
