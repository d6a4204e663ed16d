"""Built-in operators on "cuda", against the same on the CPU or against their definitions."""

import copy
import io
import math
import subprocess
import sys

import pytest
import torch
from torch import nn
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.testing import assert_close


def outputs_and_gradients(function, *inputs):
    inputs = [each.detach().requires_grad_() for each in inputs]
    result = function(*inputs)
    result = result[0] if isinstance(result, tuple) else result
    weights = torch.linspace(-1, 1, result.numel(), device=result.device).view(result.shape)
    (result * weights).sum().backward()
    return [result, *(each.grad for each in inputs)]


def assert_same(got, wanted, **tolerances):
    assert all(each.is_cuda for each in got)
    assert_close([each.cpu() for each in got], wanted, check_dtype=False, **tolerances)


def test_a_script_prints_only_its_own_words():
    code = (
        "import torch; x = torch.ones(2, device='cuda', requires_grad=True); x.sum().backward()\n"
        "print(torch.cuda.device_count(), torch.cuda.get_device_capability(), x.grad.tolist())"
    )
    ended = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (ended.returncode, ended.stdout, ended.stderr) == (0, "1 (8, 0) [1.0, 1.0]\n", "")


@pytest.mark.parametrize(
    ("make", "shape"),
    [
        (lambda: nn.LSTM(8, 6, 2), (5, 3, 8)),
        (lambda: nn.GRU(8, 6, bidirectional=True), (5, 3, 8)),
        (lambda: nn.LSTMCell(8, 6, bias=False), (3, 8)),
        (lambda: nn.RMSNorm((3, 8)), (5, 3, 8)),
        (lambda: nn.LayerNorm(8), (5, 3, 8)),
        (lambda: nn.Sequential(nn.Conv2d(4, 4, 3, groups=4), nn.BatchNorm2d(4)), (2, 4, 7, 7)),
        (lambda: nn.TransformerEncoderLayer(16, 2, 32, dropout=0), (5, 3, 16)),
    ],
)
def test_modules(make, shape):
    host, x = make(), torch.randn(shape)
    device = copy.deepcopy(host).cuda()
    got, wanted = outputs_and_gradients(device, x.cuda()), outputs_and_gradients(host, x)
    got += [each.grad for each in device.parameters()]
    wanted += [each.grad for each in host.parameters()]
    assert_same(got, wanted, atol=2e-4, rtol=1e-4)


@pytest.mark.parametrize(
    ("back_end", "key_shape", "value_depth", "has_bias", "options"),
    [
        (SDPBackend.FLASH_ATTENTION, (2, 4, 24, 16), 16, False, {"is_causal": True}),
        (SDPBackend.FLASH_ATTENTION, (2, 2, 40, 16), 16, False, {"enable_gqa": True, "scale": 0.1}),
        (SDPBackend.EFFICIENT_ATTENTION, (2, 4, 40, 16), 8, False, {"is_causal": True}),
        (SDPBackend.EFFICIENT_ATTENTION, (2, 4, 40, 16), 16, True, {}),
    ],
)
def test_attention(back_end, key_shape, value_depth, has_bias, options):
    shapes = [(2, 4, 24, 16), key_shape, (*key_shape[:3], value_depth), *[(24, 40)] * has_bias]
    inputs = [torch.randn(shape).half() for shape in shapes]

    def attend(*tensors):
        return functional.scaled_dot_product_attention(*tensors, **options)

    with sdpa_kernel(back_end):
        got = outputs_and_gradients(attend, *(each.cuda() for each in inputs))
    with sdpa_kernel(SDPBackend.MATH):
        wanted = outputs_and_gradients(attend, *(each.float() for each in inputs))
    assert_same(got, wanted, atol=5e-3, rtol=5e-3)


def test_attentions_dropout_is_the_same_backwards():
    query = torch.zeros(1, 1, 16, 16, device="cuda")
    value = torch.eye(16, device="cuda")[None, None].requires_grad_()
    weights = functional.scaled_dot_product_attention(query, query, value, dropout_p=0.5)
    weights.sum().backward()
    assert weights.unique().tolist() == pytest.approx([0, 2 / 16])
    assert_close(value.grad[0, 0, :, 0], weights[0, 0].sum(0))


@pytest.mark.parametrize("options", [{"fused": True}, {"foreach": True}])
def test_optimisers(options):
    start = torch.randn(50)
    results = []
    for device, chosen in (("cuda", options), ("cpu", {})):
        weight = start.clone().to(device).requires_grad_()
        optimiser = torch.optim.AdamW([weight], **chosen)
        for _ in range(3):
            optimiser.zero_grad()
            weight.square().sum().backward()
            optimiser.step()
        results.append([weight])
    assert_same(*results)


def test_autocast_with_a_scaler():
    model, scaler = nn.Linear(8, 4).cuda(), torch.amp.GradScaler(init_scale=2.0**40)
    optimiser, before = torch.optim.SGD(model.parameters(), 0.1), model.weight.clone()
    with torch.autocast("cuda"):
        scores = model(torch.randn(5, 8, device="cuda"))
        chances = scores.softmax(1)
    assert (scores.dtype, chances.dtype) == (torch.float16, torch.float32)
    scaler.scale(chances[:, 0].sum()).backward()
    scaler.step(optimiser)
    scaler.update()
    assert torch.equal(model.weight, before) and scaler.get_scale() == 2.0**39


def test_out_arguments_and_views():
    x = torch.arange(6.0, device="cuda").view(2, 3)
    grown, whole = torch.empty(0, device="cuda"), torch.zeros(3, 4, device="cuda")
    assert torch.add(x, 1, out=grown) is grown and grown.tolist() == [[1, 2, 3], [4, 5, 6]]
    torch.neg(x.T, out=whole[:, 1:3])
    assert whole.tolist() == [[0, 0, -3, 0], [0, -1, -4, 0], [0, -2, -5, 0]]
    assert (x * 1j).conj().clone()[0, 1].item() == -1j
    assert torch.empty(0, dtype=torch.cfloat, device="cuda").conj().clone().numel() == 0


def test_numbers_promote_as_on_the_cpu():
    whole = torch.tensor([3, 4], dtype=torch.int16)
    for function in (lambda t: t % 2.5, lambda t: t & 1, lambda t: torch.ldexp(t.float(), t)):
        assert_close(function(whole.cuda()).cpu(), function(whole))


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda x: x @ x.cpu(), "same device"),
        (lambda x: torch.cat([x, x.cpu()]), "same device"),
        (lambda x: torch.tensor(1.0).add_(x[0, 0]), "same device"),
        (lambda x: x.cpu()[x.long()], "device"),
        (lambda x: x.long() @ x.long(), "not implemented"),
        (lambda x: x.half() @ x, "dtype"),
        (lambda x: x.view(-1)[1:].add_(x.view(-1)[:-1]), "single memory location"),
        (lambda x: x.normal_(generator=torch.Generator()), "'cuda' device type"),
        (lambda x: torch.batch_norm_stats(x, 0.1), "cannot run aten::batch_norm_stats"),
        (lambda x: x.new_empty(2**50), "CUDA out of memory"),
    ],
)
def test_mistakes_raise(mistake, message):
    with pytest.raises(RuntimeError, match=message):
        mistake(torch.ones(2, 2, device="cuda"))


def test_what_may_stay_on_the_cpu():
    x = torch.arange(4.0, device="cuda")
    assert (x[torch.tensor([3, 1])] * torch.tensor(2.0)).tolist() == [6, 2]


def test_random_state():
    torch.manual_seed(1)
    host_state, state = torch.get_rng_state(), torch.cuda.get_rng_state()
    ones = torch.ones(1000, device="cuda")
    first, second = functional.dropout(ones), functional.dropout(ones)
    assert not torch.equal(first, second) and 400 < first.count_nonzero() < 600
    assert torch.equal(host_state, torch.get_rng_state())
    torch.cuda.set_rng_state(state)
    assert torch.equal(first, functional.dropout(ones))

    def drawn(seed):
        return torch.randperm(
            50, device="cuda", generator=torch.Generator("cuda").manual_seed(seed)
        )

    assert torch.equal(drawn(5), drawn(5)) and not torch.equal(drawn(5), drawn(5 + 2**32))


def test_saving():
    file, x = io.BytesIO(), torch.randn(4, 5, device="cuda")
    torch.save({"whole": x, "part": x[1:, 2]}, file)
    loaded = torch.load(io.BytesIO(file.getvalue()))
    assert loaded["whole"].is_cuda and torch.equal(loaded["part"], x[1:, 2])


def test_the_default_device():
    with torch.device("cuda"):
        assert nn.RMSNorm(4)(torch.ones(2, 4)).is_cuda


def test_memory_statistics():
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    x = torch.empty(1000, device="cuda")
    assert torch.cuda.memory_allocated() == before + 4096
    del x
    torch.cuda.empty_cache()
    assert torch.cuda.memory_allocated() == before
    assert torch.cuda.max_memory_allocated() == before + 4096
    assert "Allocated memory" in torch.cuda.memory_summary()


# The words that the Random123 library lists for a counter and a key of zeros.
FIRST_PHILOX_WORDS = 0x6627E8D5, 0xE169C58D


def test_numbers_are_a_gpus():
    def first(draw):
        torch.manual_seed(0)
        return draw()[0].item()

    radial, angular = ((word + 0.5) / 2**32 for word in FIRST_PHILOX_WORDS)
    normal = math.sqrt(-2 * math.log(radial)) * math.sin(2 * math.pi * angular)
    assert first(lambda: torch.rand(3, device="cuda")) == pytest.approx(radial)
    assert first(lambda: torch.randn(3, device="cuda")) == pytest.approx(normal)
    assert first(lambda: torch.randint(5, 1005, (3,), device="cuda")) == 5 + 0x6627E8D5 % 1000


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64, torch.complex64])
def test_a_large_draw_has_the_right_moments(dtype):
    torch.manual_seed(0)
    normal = torch.randn(1001, 1003, dtype=dtype, device="cuda")
    assert abs(normal.mean()) < 0.005 and abs(normal.var() - 1) < 0.005
    assert normal.real.unique().numel() > 950_000


def test_an_encoders_fast_path():
    host = nn.TransformerEncoder(nn.TransformerEncoderLayer(16, 2, batch_first=True), 2).eval()
    x, padding = torch.randn(2, 5, 16), torch.arange(5) >= torch.tensor([[3], [5]])
    with torch.no_grad():
        got = copy.deepcopy(host).cuda()(x.cuda(), src_key_padding_mask=padding.cuda())
        assert_same([got], [host(x, src_key_padding_mask=padding)])


@pytest.mark.parametrize("layout", [torch.sparse_coo, torch.sparse_csr])
def test_a_sparse_product(layout):
    matrix = torch.randn(4, 4, device="cuda").relu()
    assert_close(matrix.to_sparse(layout=layout) @ matrix, matrix @ matrix)


def test_the_profiler_lists_operators():
    with torch.profiler.profile() as profiler:
        torch.ones(3, device="cuda").cos()
    assert "aten::cos" in profiler.key_averages().table()


def test_a_child_forked_after_the_import_has_the_device():
    code = "import os, torch\nif os.fork(): os.wait()\nelse: print(torch.ones(1).cuda().item())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "1.0\n"
