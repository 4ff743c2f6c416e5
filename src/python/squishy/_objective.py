"""What a fit varies, what it compares with, and the runs that join the two."""

import math
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._errors import SquishyError
from ._least_squares import Vector
from ._process import Job, execute
from ._progress import Bar
from ._results import read_results
from ._scenario import Scenario, options, settings

Bounds = tuple[float | None, float | None]
REACH = 1e12  # the factor by which a positive parameter may move, if it has no bounds


def floats(values: ArrayLike) -> Vector:
    """With NaN for what a NumPy mask hides."""
    return np.asarray(np.ma.filled(np.ma.asarray(values, dtype=float), np.nan))


class Variable:
    """A parameter, as a scaled distance from its start. For a positive one, it is a distance in the logarithm."""

    def __init__(self, name: str, start: float, bounds: Bounds | None) -> None:
        low, high = bounds or (None, None)
        self.name, self.start = name, float(start)
        self.logarithmic = start > 0 and (bounds is None or (low is not None and low >= 0))
        self.low, self.high = -math.inf if low is None else float(low), math.inf if high is None else float(high)
        if not (math.isfinite(start) and self.low <= start <= self.high and self.low < self.high):
            raise ValueError(f"{name!r} must start at a finite value between its bounds, got {start} and {bounds}")
        if self.logarithmic:
            lower, upper = math.log(max(self.low / start, 1 / REACH)), math.log(min(self.high / start, REACH))
            self.unit = min(1.0, upper - lower)
        else:
            lower, upper = self.low - start, self.high - start
            self.unit = upper - lower if math.isfinite(upper - lower) else abs(start)
            self.unit = min(upper - lower, max(abs(start), self.unit / 10))
            if self.unit == 0:
                raise ValueError(f"{name!r} starts at 0, which says nothing of its size; give it two bounds")
        self.lower, self.upper = lower / self.unit, upper / self.unit

    def value(self, x: float) -> float:
        value = self.start * math.exp(x * self.unit) if self.logarithmic else self.start + x * self.unit
        return float(min(max(value, self.low), self.high))

    def slope(self, x: float) -> float:
        return self.unit * (self.value(x) if self.logarithmic else 1)

    def has_vanished(self, x: float, error: float) -> bool:
        """Whether it ran toward 0, which its logarithm cannot pass, until it had no effect."""
        return self.logarithmic and self.value(x) < 1e-3 * self.start and not self.is_fixed_by(error)

    def is_fixed_by(self, error: float) -> bool:
        """Whether that error in x is less than a factor of e, and than half the span of the bounds."""
        return error < (self.upper - self.lower) / 2 and not (self.logarithmic and error * self.unit > 1)


class Measurement:
    """The data for one result. A NaN among them is left out."""

    def __init__(self, name: str, data: ArrayLike, sigma: ArrayLike | None, at: tuple[str, Vector] | None) -> None:
        self.name, self.data = name, np.atleast_1d(floats(data))
        self.used = ~np.isnan(self.data)
        self.at = at if np.ndim(data) > 0 else None
        if np.isinf(self.data).any() or not self.used.any():
            raise ValueError(f"the data for {name!r} must be finite, or NaN where some are missing")
        if self.at and (self.at[1].shape != self.data.shape or self.data.ndim != 1):
            raise ValueError(f"`at` has {self.at[1].size} places, but the data for {name!r} have {self.data.shape}")
        if self.at:
            self.used &= ~np.isnan(self.at[1])
        if sigma is None:
            sigma = np.abs(self.data[self.used]).max() or 1.0
        if np.shape(sigma) not in ((), self.data.shape):
            raise ValueError(f"sigma has the shape {np.shape(sigma)}, but the data for {name!r} have {self.data.shape}")
        self.sigma = np.broadcast_to(floats(sigma), self.data.shape)
        self.used &= ~np.ma.getmaskarray(np.ma.asarray(sigma))
        if not (np.isfinite(self.sigma) & (self.sigma > 0))[self.used].all():
            raise ValueError(f"sigma for {name!r} must be positive and finite at every point")

    def predicted(self, results: Mapping[str, Any]) -> Vector:
        model = numbers(results, self.name)
        if not self.at:
            if model.shape != self.data.shape:
                raise SquishyError(
                    f"the result {self.name!r} has the shape {model.shape}, but its data have {self.data.shape}; "
                    "if they were taken at other places, give those as at="
                )
            return model
        axis, places = self.at
        x = numbers(results, axis)
        if x.ndim != 1 or x.shape != model.shape or not ((np.diff(x) > 0).all() or (np.diff(x) < 0).all()):
            raise SquishyError(f"the result {axis!r} must be a list as long as {self.name!r}, and only rise or fall")
        slack, wanted = 1e-9 * np.ptp(x), places[self.used]
        if wanted.min() < x.min() - slack or wanted.max() > x.max() + slack:
            raise SquishyError(
                f"the data reach from {axis} = {wanted.min():g} to {wanted.max():g}, "
                f"but the scenario only from {x.min():g} to {x.max():g}"
            )
        from scipy.interpolate import PchipInterpolator

        order = np.argsort(x)
        if np.isnan(model).any():
            raise SquishyError(f"the result {self.name!r} has missing values")
        return np.asarray(PchipInterpolator(x[order], model[order])(places))

    def residuals(self, results: Mapping[str, Any]) -> Vector:
        residuals: Vector = (self.predicted(results) - self.data)[self.used] / self.sigma[self.used]
        if np.isnan(residuals).any():
            raise SquishyError(f"the result {self.name!r} is missing where there are data")
        return residuals


def numbers(results: Mapping[str, Any], name: str) -> Vector:
    if name not in results or isinstance(results[name], str):
        raise SquishyError(f"the scenario gives sq.result no numbers named {name!r}; it gives {sorted(results)}")
    return np.atleast_1d(np.asarray(results[name], dtype=float))


class Objective:
    """Runs the scenario at several points side by side, and at no point twice."""

    def __init__(
        self,
        script: Scenario,
        variables: list[Variable],
        measurements: list[Measurement],
        fixed: list[str],
        folder: Path,
        jobs: int,
        bar: Bar,
    ) -> None:
        self.script, self.variables, self.measurements, self.fixed = script, variables, measurements, fixed
        self.folder, self.jobs, self.bar = folder, jobs, bar
        self.known: dict[tuple[str, ...], tuple[dict[str, Any], list[str]]] = {}  # results and warnings
        self.runs, self.best = 0, math.inf

    def words(self, x: Vector) -> tuple[str, ...]:
        return tuple(settings({v.name: v.value(xi) for v, xi in zip(self.variables, x, strict=True)}))

    def count_run(self) -> None:
        self.runs += 1
        self.bar.show(f"fitting: {self.runs} runs" + (f", χ² = {self.best:.5g}" if self.best < math.inf else ""))

    def run_all(self, points: list[tuple[str, ...]]) -> None:
        folders = [self.folder / str(self.runs + i) for i in range(len(points))]
        jobs = [
            Job(["run", self.script.word, *point, *self.fixed, *options(out=folder, quiet=True)], self.script.source)
            for point, folder in zip(points, folders, strict=True)
        ]
        execute(jobs, self.jobs, self.count_run)
        for point, folder, job in zip(points, folders, jobs, strict=True):
            advice, _, reason = job.sort_errors()
            if reason:
                error = self.script.failure(reason, folder, f"with {' '.join(point)}: ")
                error.folder = None
                raise error
            self.known[point] = read_results(folder), advice
            shutil.rmtree(folder)

    def __call__(self, xs: Vector) -> Vector:
        points = [self.words(x) for x in xs]
        self.run_all([point for point in dict.fromkeys(points) if point not in self.known])
        rows = np.array([np.concatenate([m.residuals(self.known[p][0]) for m in self.measurements]) for p in points])
        self.best = min(self.best, (rows**2).sum(axis=1).min())
        return rows
