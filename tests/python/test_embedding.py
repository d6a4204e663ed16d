"""What the hooks for PyTorch stand on, tried without PyTorch."""

import ctypes
import threading
from ctypes import byref, c_int, c_size_t, c_void_p

import numpy as np
import pytest

import lockstep
from lockstep import _core

addresses = _core.allocator_functions()
allocate = ctypes.CFUNCTYPE(c_void_p, c_size_t, c_int, c_void_p)(addresses[0])
release = ctypes.CFUNCTYPE(None, c_void_p, c_size_t, c_int, c_void_p)(addresses[1])
record_stream = ctypes.CFUNCTYPE(None, c_void_p, c_void_p)(addresses[2])
cuda = ctypes.CDLL(str(_core.library_folder() / "libcuda.so.1"))


def tensor(size, stream=None):
    return allocate(size, 0, stream)


def free(address):
    release(address, 0, 0, None)


@pytest.fixture(scope="module")
def put():
    return lockstep.compile("__global__ void put(char* out) { *out = 7; }").put


@pytest.fixture
def stream():
    _core.await_stream(0)
    handle = c_void_p()
    assert cuda.cuStreamCreate(byref(handle), 1) == 0
    return handle


def test_a_kernel_may_use_the_rounding_and_check_may_not(put):
    address = tensor(100)
    put(address + 511)
    with pytest.raises(lockstep.KernelFault, match="412 bytes past the end of the 100-byte"):
        put(address + 512)
    with lockstep.check() as findings:
        put(address + 100)
    assert [finding.kind for finding in findings] == ["out-of-bounds"]


def test_memory_is_reused_only_in_its_own_stream(stream):
    first = tensor(3000)
    free(first)
    assert tensor(3000, stream) != first
    assert tensor(3000) == first
    record_stream(first, stream)
    free(first)
    assert tensor(3000) != first


def test_check_sees_a_freed_tensor(put):
    with lockstep.check() as findings:
        address = tensor(64)
        free(address)
        tensor(64)
        put(address)
    assert [place.role for place in findings[0].locations[1:]] == [
        "launched here",
        "freed here",
        "allocated here",
    ]


def test_usage():
    before = _core.tensor_usage()["rounded_bytes"]["current"]
    _core.reset_tensor_usage(peaks=True, totals=True)
    free(tensor(513))
    wanted = {"current": before, "peak": before + 1024, "allocated": 1024, "freed": 1024}
    assert _core.tensor_usage()["rounded_bytes"] == wanted


def test_the_host_reaches_a_tensors_bytes(put):
    address = tensor(1)
    put(address)
    assert ctypes.string_at(_core.storage_of(address), 1) == b"\x07"


def test_a_graph_keeps_its_memory_and_repeats_host_work(stream, put):
    graph, executable, calls = c_void_p(), c_void_p(), []

    def work():
        calls.append(threading.get_ident())

    assert cuda.cuStreamBeginCapture_v2(stream, 0) == 0
    assert _core.await_stream(stream.value) is _core.StreamState.CAPTURING
    address = tensor(64, stream)
    _core.enqueue(stream.value, work)
    free(address)
    assert cuda.cuStreamEndCapture(stream, byref(graph)) == 0
    assert cuda.cuGraphInstantiateWithFlags(byref(executable), graph, ctypes.c_uint64()) == 0
    assert cuda.cuGraphDestroy(graph) == 0
    assert calls == []
    for _ in range(2):
        assert cuda.cuGraphLaunch(executable, stream) == 0
    assert _core.await_stream(stream.value) is _core.StreamState.IDLE
    assert len(calls) == 2
    put(address)


def test_host_work_that_raises_fails_the_device_until_it_recovers(stream):
    def work():
        raise IndexError("no such row")

    _core.enqueue(stream.value, work)
    assert _core.await_stream(stream.value) is _core.StreamState.FAILED
    assert _core.recover() == "no such row"
    assert _core.await_stream(stream.value) is _core.StreamState.IDLE


def test_initialised_bytes(put):
    with lockstep.check() as findings:
        address = tensor(6)
        _core.written(address + 1, 2)
        put(address + 5)
        assert list(_core.find_undefined(address, 6)) == [1, 0, 0, 1, 1, 0]
        _core.set_undefined(address, bytearray([0, 0, 1, 0, 0]))
        assert _core.find_undefined(address, 2) is None
        assert list(_core.find_undefined(address + 1, 5)) == [0, 1, 0, 0, 0]
        _core.used_undefined(address + 2, "sum")
    assert "sum uses uninitialised memory at offset 2" in findings[0].message


def test_philox_gives_the_words_that_random123_lists():
    words = np.zeros((4, 3), np.uint32)
    _core.fill_with_philox(words.ctypes.data, seed=0, first_call=0, calls=1, threads=3)
    assert words[:, 0].tolist() == [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]


def test_asking_for_the_drivers_log_is_silent(capfd):
    callback, handle = ctypes.CFUNCTYPE(None)(print), c_void_p()
    assert cuda.cuLogsRegisterCallback(callback, None, byref(handle)) == 0
    assert cuda.cuLogsUnregisterCallback(handle) == 0
    assert capfd.readouterr().err == ""
