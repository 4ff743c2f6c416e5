"""Least squares for a model that is slow and has noise of its own.

A model takes several points at once, and returns a row of weighted residuals for each. Its variables are scaled,
so that a change of 1 is a large one and no pair of bounds is closer than that.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ._errors import SquishyError

Vector = NDArray[np.float64]
Model = Callable[[Vector], Vector]

WIDE, SHORTEST, LONGEST = 0.1, 1e-3, 0.3  # of differences
SIGNIFICANT = 2.0  # times its own error, that a derivative must be


@dataclass
class Differences:
    noise: Vector  # the standard deviation of each residual
    steps: Vector  # for each variable
    errors: Vector  # the norm of the error in each column of the Jacobian


@dataclass
class Solution:
    x: Vector
    residuals: Vector
    noise: Vector
    response: Vector  # of each variable to each residual; a row of NaN if the residuals do not depend on it alone
    at_bound: NDArray[np.bool_]
    gain: float  # by which one more Gauss-Newton step would lower the sum of squares


@dataclass
class Problem:
    model: Model
    lower: Vector
    upper: Vector
    round_off: Vector  # of each residual

    def derivatives(self, x: Vector, steps: Vector) -> tuple[Vector, Vector]:
        """The first and second, a row for each variable, from a parabola. Beside a bound it is one-sided."""
        a = np.where(x - steps < self.lower, 2 * steps, -steps)
        b = np.where(x + steps > self.upper, -2 * steps, steps)
        rows = self.model(np.vstack([x, x + np.diag(a), x + np.diag(b)]))
        slope_a, slope_b = (rows[1 : len(x) + 1] - rows[0]) / a[:, None], (rows[len(x) + 1 :] - rows[0]) / b[:, None]
        half_second = (slope_b - slope_a) / (b - a)[:, None]
        return slope_a - half_second * a[:, None], 2 * half_second

    def measure_noise(self, x: Vector) -> Vector:
        """The scatter of eight points on a short line about a cubic, in the manner of Moré and Wild's ECnoise."""
        along = np.linspace(0, 1, 8)
        direction = np.where(self.upper - x > x - self.lower, 0.05, -0.05) / np.sqrt(np.arange(1, len(x) + 1))
        rows = self.model(x + np.outer(along, direction))
        rows = rows - rows[0]
        powers = np.vander(along, 4)
        scatter = rows - powers @ np.linalg.lstsq(powers, rows, rcond=None)[0]
        return np.asarray(np.maximum(np.sqrt((scatter**2).sum(axis=0) / 4), self.round_off))

    def choose_differences(self, x: Vector) -> Differences:
        """A central difference errs by noise / h + M h² / 6, which is least at h = (3 noise / M)^(1/3)."""
        noise = self.measure_noise(x)
        size = np.linalg.norm(noise)
        first, second = (np.linalg.norm(d, axis=1) for d in self.derivatives(x, np.full(len(x), WIDE)))
        first, second = np.maximum(first, size), np.maximum(second - 4 * size / WIDE**2, 0)
        third = np.maximum(first, second * np.minimum(second / first, 1 / WIDE))  # M, as if it were an exponential
        steps = np.clip(np.cbrt(3 * size / third), SHORTEST, LONGEST)
        return Differences(noise, steps, size / steps + third * steps**2 / 6)

    def descend(self, x: Vector, steps: Vector, most: int) -> Vector:
        from scipy.optimize import least_squares

        def residuals(point: Vector) -> Vector:
            try:
                return np.asarray(self.model(point[None])[0])
            except SquishyError:  # the step was too bold, and scipy will try a shorter one
                return np.full(len(self.round_off), np.inf)

        # scipy's first step is as long as its first point is far from 0, so that point is put at 1.
        found = least_squares(
            lambda y: residuals(x + (y - 1)),
            np.ones(len(x)),
            lambda y: self.derivatives(x + (y - 1), steps)[0].T,
            (self.lower - x + 1, self.upper - x + 1),
            ftol=1e-6,
            xtol=0.01 * steps.min() ** 2,
            gtol=1e-12,
            max_nfev=most,
        )
        return np.asarray(x + (found.x - 1))

    def solve(self, x: Vector, most: int) -> Solution:
        """The noise is measured at the start, and again at the end. If it has changed much, the descent goes on."""
        before = self.choose_differences(x)
        x = self.descend(x, before.steps, most)
        after = self.choose_differences(x)
        if np.abs(np.log(after.steps / before.steps)).max() > np.log(3):
            x = self.descend(x, after.steps, most)
        residuals, slopes = self.model(x[None])[0], self.derivatives(x, after.steps)[0]
        gradient = slopes @ residuals
        at_bound = ((x - self.lower < SHORTEST) & (gradient > 0)) | ((self.upper - x < SHORTEST) & (gradient < 0))
        free = (slopes / after.errors[:, None])[~at_bound]
        gain = float(np.sum((free.T @ coefficients(free, residuals)) ** 2))
        return Solution(x, residuals, after.noise, response(slopes, after.errors), at_bound, gain)


def coefficients(rows: Vector, target: Vector) -> Vector:
    """Of the rows' best match to the target. Each row has an error of 1, so weak combinations of them are left out."""
    u, s, vt = np.linalg.svd(rows, full_matrices=False)
    kept = s > SIGNIFICANT
    return np.asarray(u[:, kept] @ (vt[kept] @ target / s[kept]))


def response(slopes: Vector, errors: Vector) -> Vector:
    """The Jacobian's pseudo-inverse, a row at a time: from the part of each slope that the others cannot mimic."""
    scaled, rows = slopes / errors[:, None], np.full(slopes.shape, np.nan)
    for j, slope in enumerate(scaled):
        others = np.delete(scaled, j, axis=0)
        mix = coefficients(others, slope)
        own = slope - others.T @ mix
        if own @ own > SIGNIFICANT**2 * (1 + mix @ mix):
            rows[j] = own / (own @ own) / errors[j]
    return rows
