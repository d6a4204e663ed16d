"""Trains a network of two layers on exclusive or, and prints what it has learnt."""

import importlib

tinygrad = importlib.import_module("tinygrad")
Tensor, nn = tinygrad.Tensor, importlib.import_module("tinygrad.nn")


def main() -> None:
    Tensor.manual_seed(1)
    inputs = Tensor([[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]])
    labels = Tensor([[0.0], [1.0], [1.0], [0.0]])
    layers = [nn.Linear(2, 16), Tensor.tanh, nn.Linear(16, 1)]
    optimizer = nn.optim.SGD(nn.state.get_parameters(layers), lr=0.1, momentum=0.9)

    def train() -> None:
        optimizer.zero_grad()
        (inputs.sequential(layers) - labels).square().mean().backward()
        optimizer.step()

    # From its third call on, this replays the step as a CUDA graph.
    step = tinygrad.TinyJit(train)
    with tinygrad.Context(TRAINING=1):
        for _ in range(200):
            step()
    learnt = [round(value) for value in inputs.sequential(layers).flatten().tolist()]
    print(f"{inputs.device}: {learnt}")


if __name__ == "__main__":
    main()
