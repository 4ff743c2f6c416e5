"""Prints, as a Lua table, what scipy's Radau method makes of three standard stiff problems."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.integrate import solve_ivp


def solve(rates: Callable[[np.ndarray], Sequence[float]], start: Sequence[float], end: float) -> list[float]:
    return list(solve_ivp(lambda _, y: rates(y), (0, end), start, method="Radau", rtol=1e-8, atol=1e-16).y[:, -1])


def robertson(y: np.ndarray) -> list[float]:
    first, second = 0.04 * y[0] - 1e4 * y[1] * y[2], 3e7 * y[1] ** 2
    return [-first, first - second, second]


def brusselator(y: np.ndarray) -> list[float]:
    u, v = y
    return [1 + u * u * v - 4 * u, 3 * u - u * u * v]


def spread(y: np.ndarray) -> list[float]:
    """On 40 squares of the unit interval, whose ends are held at 1 and 3."""
    fields = y.reshape(2, 40)
    held = np.array([[1.0], [3.0]])
    padded = np.hstack([2 * held - fields[:, :1], fields, 2 * held - fields[:, -1:]])
    return list((np.array(brusselator(fields)) + 0.02 * 40**2 * np.diff(padded, 2)).ravel())


def table(values: Sequence[float]) -> str:
    return "{" + ", ".join(repr(float(value)) for value in values) + "}"


x = (np.arange(40) + 0.5) / 40
print("return { robertson = {", *(table([end, *solve(robertson, [1, 0, 0], end)]) + "," for end in (0.4, 40, 4e7)), "},")
print("brusselator =", table(solve(brusselator, [1.5, 3], 20)), ",")
print("spread =", table(solve(spread, [*(1 + np.sin(2 * np.pi * x)), *np.full(40, 3)], 10)), "}")
