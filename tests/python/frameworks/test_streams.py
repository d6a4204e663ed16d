"""Built-in operators keep their place among kernels, in streams and in graphs."""

import pytest
import torch
from kernels import add_one
from torch.testing import assert_close


def test_an_operator_waits_for_an_event():
    x, side = torch.zeros(128, device="cuda"), torch.cuda.Stream()
    start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    with torch.cuda.stream(side):
        start.record()
        torch.cuda._sleep(50_000_000)
        add_one[(1,)](x, x, 128)
        end.record()
    torch.cuda.current_stream().wait_event(end)
    assert x.sum().item() == 128
    assert start.elapsed_time(end) >= 50


def test_freed_memory_is_not_reused_under_another_stream():
    x, out, side = (
        torch.ones(128, device="cuda"),
        torch.empty(128, device="cuda"),
        torch.cuda.Stream(),
    )
    with torch.cuda.stream(side):
        torch.cuda._sleep(50_000_000)
        add_one[(1,)](x, out, 128)
    x.record_stream(side)
    del x
    torch.full((128,), 9.0, device="cuda")
    side.synchronize()
    assert out.tolist() == [2] * 128


def test_a_graph_holds_operators_and_kernels():
    x, count = torch.zeros(4, 32, device="cuda"), torch.zeros((), device="cuda")
    pinned = torch.zeros(4).pin_memory()
    add_one[(1,)](x, torch.empty_like(x), 128)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        count += 1
        doubled = (x * 2).abs()
        add_one[(1,)](doubled, doubled, 128)
        sums, noise = doubled.sum(1), torch.rand(8, device="cuda")
        pinned.copy_(sums, non_blocking=True)
    assert count.item() == 0
    noises = []
    for value in (1.0, 3.0):
        x.fill_(value)
        graph.replay()
        torch.cuda.synchronize()
        assert pinned.tolist() == [32 * (2 * value + 1)] * 4
        noises.append(noise.tolist())
    assert count.item() == 2 and noises[0] != noises[1]


def test_a_graph_holds_a_training_step():
    def make():
        torch.manual_seed(0)
        model = torch.nn.TransformerEncoderLayer(16, 2, 32, dropout=0).cuda()
        optimiser = torch.optim.Adam(model.parameters(), capturable=True)

        def step():
            optimiser.zero_grad()
            model(x)[..., 0].sum().backward()
            optimiser.step()

        step()
        return model, step

    x = torch.randn(5, 3, 16, device="cuda")
    (eager, eager_step), (captured, captured_step) = make(), make()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        captured_step()
    for _ in range(2):
        eager_step()
        graph.replay()
    assert_close(captured.state_dict(), eager.state_dict())


@pytest.mark.parametrize("needs_values", [torch.nonzero, torch.Tensor.item, torch.Tensor.cpu])
def test_a_capture_refuses_what_needs_values(needs_values):
    x, graph = torch.ones(1, device="cuda"), torch.cuda.CUDAGraph()
    with torch.cuda.stream(torch.cuda.Stream()):
        graph.capture_begin()
        with pytest.raises(RuntimeError, match="captur"):
            needs_values(x)
        with pytest.raises(RuntimeError, match="captur"):
            graph.capture_end()


@pytest.mark.parametrize("mode", ["default", "reduce-overhead"])
def test_compiled_code_with_a_graph_break(mode):
    def function(x):
        y = (x @ x).relu() + 1
        torch._dynamo.graph_break()
        return y.softmax(0)

    compiled = torch.compile(function, mode=mode)
    for _ in range(3):
        x = torch.randn(16, 16, device="cuda")
        assert_close(compiled(x), function(x))
