"""Prints polynomials.h: minimax fits, by the Remez exchange. Needs mpmath.

usage: python3 fit_polynomials.py | clang-format-22 --assume-filename=x.h > polynomials.h
"""

import struct
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import mpmath as mp  # type: ignore[import-not-found]

mp.mp.dps = 60
Function = Callable[[Any], Any]


@dataclass
class Fit:
    name: str
    meaning: str
    function: Function
    low: float
    high: float
    degrees: dict[str, int]


def erfcx(x: Any) -> Any:
    return mp.erfc(x) * mp.exp(x * x)


def erfcx_tail(q: Any) -> Any:
    x = 3 * (1 + q) / (1 - q)
    return ((1 + 2 * x) * erfcx(x) - 1) / (1 + q)


def erfinv_ratio(v: Any) -> Any:
    y = mp.sqrt(-mp.expm1(-(v + 1)))
    return mp.erfinv(y) / y


def odd_tail(function: Function) -> Function:
    return lambda s: (function(mp.sqrt(s)) / mp.sqrt(s) - 1) / s


def stirling_tail(s: Any) -> Any:
    x = 1 / mp.sqrt(s)
    return x * (mp.loggamma(x) - (x - 0.5) * mp.log(x) + x - mp.log(2 * mp.pi) / 2)


FITS = [
    Fit("expTail", "(exp(x) - 1 - x) / x^2", lambda x: (mp.expm1(x) - x) / x**2,
        -0.3470, 0.3471, {"float": 4, "double": 10}),
    Fit("logTail", "(log(1 + x) - x) / x^2", lambda x: (mp.log1p(x) - x) / x**2,
        -0.293, 0.4143, {"float": 8}),
    Fit("atanhTail", "(atanh(s) - s - s^3 / 3) / s^5, where x = s^2",
        lambda x: (odd_tail(mp.atanh)(x) - mp.mpf(1) / 3) / x,
        0, 0.0295, {"float": 2, "double": 7}),
    Fit("sinTail", "(sin(r) - r) / r^3, where x = r^2", odd_tail(mp.sin),
        0, 0.64, {"float": 2, "double": 6}),
    Fit("cosTail", "(cos(r) - 1) / r^2, where x = r^2", lambda x: (mp.cos(mp.sqrt(x)) - 1) / x,
        0, 0.64, {"float": 3, "double": 6}),
    Fit("tanhTail", "(tanh(r) - r) / r^3, where x = r^2", odd_tail(mp.tanh), 0, 0.39, {"float": 4}),
    Fit("erfcxTail", "((1 + 2a) erfcx(a) - 1) / (1 + x), where x = (a - 3) / (a + 3)",
        erfcx_tail, -1, 1, {"float": 10, "double": 24}),
    Fit("erfinvRatio", "erfinv(y) / y, where x = -log(1 - y^2) - 1", erfinv_ratio,
        -1, 1.01, {"double": 15}),
    Fit("reciprocalGamma", "(1 / gamma(1 + x) - 1) / x", lambda x: (mp.rgamma(1 + x) - 1) / x,
        -0.5, 0.501, {"double": 14}),
    Fit("stirlingTail", "a times what Stirling's formula omits of lgamma(a), where x = 1 / a^2",
        stirling_tail, 0, 0.0157, {"double": 6}),
]  # fmt: skip


def extrema(errors: list[Any], count: int) -> list[int]:
    """The places of the largest errors, with alternating signs."""
    peaks: list[int] = []
    for i, error in enumerate(errors):
        if not peaks or (error > 0) != (errors[peaks[-1]] > 0):
            peaks.append(i)
        elif abs(error) > abs(errors[peaks[-1]]):
            peaks[-1] = i
    while len(peaks) > count:
        peaks.pop(0 if abs(errors[peaks[0]]) < abs(errors[peaks[-1]]) else -1)
    return peaks


def remez(xs: list[Any], ys: list[Any], powers: range) -> list[Any]:
    """The coefficients of the given powers that make the largest absolute error least."""
    count = len(powers) + 1
    points = [i * (len(xs) - 1) // (count - 1) for i in range(count)]
    for _ in range(4):
        rows = [[xs[i] ** p for p in powers] + [(-1) ** k] for k, i in enumerate(points)]
        terms = list(mp.lu_solve(mp.matrix(rows), mp.matrix([ys[i] for i in points])))[:-1]
        errors = [mp.polyval(terms[::-1], x) - y for x, y in zip(xs, ys, strict=True)]
        points = extrema(errors, count)
    return terms


def literal(value: Any, kind: str) -> str:
    if kind == "double":
        return repr(float(value))
    return f"{struct.unpack('f', struct.pack('f', float(value)))[0]:.9g}f"


def main() -> None:
    print("// Written by fit_polynomials.py. Coefficients run from the constant term up.")
    print('#pragma once\n\n#include "common.h"\n\nnamespace __lockstep {')
    for fit in FITS:
        nodes = [(1 - mp.cospi((i + mp.mpf(0.5)) / 400)) / 2 for i in range(400)]
        xs = [fit.low + (fit.high - fit.low) * node for node in nodes]
        ys = [fit.function(x) for x in xs]
        print(f"\n// {fit.meaning}, for x in [{fit.low}, {fit.high}]")
        for kind, degree in fit.degrees.items():
            terms = ", ".join(literal(term, kind) for term in remez(xs, ys, range(degree + 1)))
            print(f"INLINE {kind} {fit.name}({kind} x) {{ return polynomial(x, {terms}); }}")
    print("\n}  // namespace __lockstep")


if __name__ == "__main__":
    main()
