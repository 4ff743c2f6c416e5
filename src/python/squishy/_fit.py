"""Fits a scenario's parameters to measurements."""

import math
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ._errors import warn
from ._least_squares import Problem, Solution, Vector
from ._objective import Bounds, Measurement, Objective, Variable, floats, numbers
from ._process import cores
from ._progress import Bar
from ._scenario import PathLike, Scenario, options, settings


class Fit:
    """The outcome of `fit`.

    values, errors: each parameter's best value and standard error, by name
    correlation:    between the parameters, as a table
    chi2, dof:      the sum of squared weighted residuals, and the points less the parameters
    unfixed:        the names of the parameters that the data do not fix
    at_bound:       and of those that ended on a bound
    converged:      whether it reached a minimum
    noise:          the model's own, as a part of sigma (the root mean square over the points)
    results:        all that the scenario gave to sq.result at the best values
    runs:           how often it ran
    doubts:         the warnings that it gave
    """

    def __init__(self, objective: Objective, found: Solution, sigma_known: bool) -> None:
        variables, names = objective.variables, [v.name for v in objective.variables]
        self._measurements, self.runs = objective.measurements, objective.runs
        self.results, advice = objective.known[objective.words(found.x)]
        self.values = {v.name: v.value(x) for v, x in zip(variables, found.x, strict=True)}
        self.dof, squares = len(found.residuals) - len(found.x), float(found.residuals @ found.residuals)
        self._scale = 1.0 if sigma_known else max(math.sqrt(squares / self.dof), 1e-15)
        self.chi2 = squares / self._scale**2
        noise = found.noise / self._scale
        self.noise = float(np.sqrt(np.mean(noise**2)))

        # The model's noise adds to that of the data. A sigma that is taken from the residuals includes it.
        variance = self._scale**2 + (found.noise**2 if sigma_known else 0)
        covariance = (found.response * variance) @ found.response.T
        spread = np.sqrt(np.diag(covariance))
        self.correlation = pd.DataFrame(covariance / np.outer(spread, spread), index=names, columns=names)
        spread = np.where(np.isnan(spread), np.inf, spread)
        self.errors = {v.name: float(v.slope(x) * s) for v, x, s in zip(variables, found.x, spread, strict=True)}
        self._vanished = [v.name for v, x, s in zip(variables, found.x, spread, strict=True) if v.has_vanished(x, s)]
        loose = [v.name for v, s in zip(variables, spread, strict=True) if not v.is_fixed_by(s)]
        self.unfixed = [name for name in loose if name not in self._vanished]
        self.at_bound = [
            name for name, held in zip(names, found.at_bound, strict=True) if held or name in self._vanished
        ]
        self.converged = bool(found.gain / self._scale**2 < 0.1 + 1e-5 * self.chi2 + 4 * (noise @ noise) + self.noise)
        self.doubts = [f"at the best values: {message}" for message in advice] + self._doubts(sigma_known)

    def _doubts(self, sigma_known: bool) -> list[str]:
        from scipy.special import chdtrc

        doubts = []
        if self.unfixed:
            doubts.append(f"the data do not fix {', '.join(self.unfixed)}; hold one in params=, or measure more")
        for name in self._vanished:
            doubts.append(f"{name} ran down to 0; if it may be negative, give bounds={{{name!r}: (None, None)}}")
        if held := [name for name in self.at_bound if name not in self._vanished]:
            doubts.append(f"the fit is held by the bounds of {', '.join(held)}, so its errors mean little")
        if not (self.converged or self.unfixed or self._vanished):
            doubts.append("the fit stopped short of a minimum; try another start, or raise max_steps")
        if sigma_known and self.noise > 1:
            doubts.append(f"the model's own noise is {self.noise:.2g} times sigma; use more cells or a longer time")
        elif sigma_known and self.dof > 0 and chdtrc(self.dof, self.chi2 / (1 + self.noise**2)) < 1e-3:
            doubts.append(
                f"χ² is {self.chi2:.4g} for {self.dof} degrees of freedom: "
                "the model misses the data by more than sigma, so the errors are too small"
            )
        return doubts

    def __repr__(self) -> str:
        width = max(map(len, self.values))
        lines = [f"{name:{width}} = {value:.5g} ± {self.errors[name]:.2g}" for name, value in self.values.items()]
        lines.append(f"χ² = {self.chi2:.4g} for {self.dof} degrees of freedom, after {self.runs} runs")
        return "\n".join(lines + self.doubts)

    def _abscissa(self, m: Measurement, x: str | None) -> tuple[str, Vector]:
        if m.at:
            return m.at
        if x and numbers(self.results, x).size == m.data.size:
            return x, numbers(self.results, x).ravel()
        return "point", np.arange(1.0, m.data.size + 1)

    def plot(self, x: str | None = None) -> Any:
        """Draws the data and the model, over their weighted residuals. `x` names a result to plot against.

        It returns matplotlib's axes, in two rows and with a column for each result.
        """
        from matplotlib import pyplot

        count = len(self._measurements)
        shares = {"height_ratios": [3, 1]}
        figure, axes = pyplot.subplots(
            2, count, sharex="col", squeeze=False, figsize=(5.5 * count, 4.5), gridspec_kw=shares, layout="constrained"
        )
        for m, (above, below) in zip(self._measurements, axes.T, strict=True):
            label, places = self._abscissa(m, x)
            order = np.argsort(places)
            order = order[m.used.ravel()[order]]
            data, model, sigma = (a.ravel()[order] for a in (m.data, m.predicted(self.results), self._scale * m.sigma))
            above.errorbar(places[order], data, sigma, fmt="o", markersize=3, label="data")
            above.plot(places[order], model, "-" if len(order) > 1 else "x", label="fit")
            above.set_ylabel(m.name)
            above.legend()
            below.axhline(0, color="gray", linewidth=0.8)
            below.plot(places[order], (data - model) / sigma, "o", markersize=3)
            below.set(xlabel=label, ylabel="residual / sigma")
        figure.suptitle(",  ".join(f"{k} = {v:.4g} ± {self.errors[k]:.2g}" for k, v in self.values.items()), size=10)
        return axes


def measurements_of(
    data: Mapping[str, ArrayLike], sigma: ArrayLike | Mapping[str, ArrayLike] | None, at: Mapping[str, ArrayLike] | None
) -> list[Measurement]:
    names = list(data.keys())
    if at is not None and len(at.keys()) != 1:
        raise ValueError("`at` takes one result and its measured values, as in {'displacement': x}")
    axis = None if at is None else next((name, floats(at[name])) for name in at)
    if isinstance(sigma, Mapping):
        if set(sigma) != set(names):
            raise ValueError(f"sigma has {list(sigma)}, but data has {names}")
        return [Measurement(name, data[name], sigma[name], axis) for name in names]
    if len(names) != 1:
        raise ValueError("data needs one result, or else a sigma for each, as in sigma={'force': 1e-6, 'area': 1e-9}")
    return [Measurement(names[0], data[names[0]], sigma, axis)]


def fit(
    scenario: PathLike | None = None,
    start: Mapping[str, float] | None = None,
    data: Mapping[str, ArrayLike] | None = None,
    sigma: ArrayLike | Mapping[str, ArrayLike] | None = None,
    *,
    params: Mapping[str, Any] | None = None,
    bounds: Mapping[str, Bounds] | None = None,
    at: Mapping[str, ArrayLike] | None = None,
    source: str | None = None,
    jobs: int | None = None,
    max_steps: int = 100,
    progress: bool = True,
) -> Fit:
    """Finds the parameters with which the scenario's results best match the data, by least squares.

    start:     a first guess for each parameter to fit. A positive one stays positive, unless `bounds` lets it go lower
    data:      the measured values, by the names of the results
    sigma:     their standard errors: a number, an array, or a dict like `data`. By default, what makes χ² = dof
    params:    the parameters to hold fixed
    bounds:    (low, high) by name, where None is no bound
    at:        where the data were taken, as {"displacement": x}, if not where the scenario takes its own
    jobs:      the runs at a time; by default one a core
    max_steps: the most steps that the descent tries
    """
    if not start or data is None:
        raise TypeError("fit needs start={parameter: guess} and data={result: values}")
    if stray := [name for name in bounds or {} if name not in start]:
        raise ValueError(f"bounds has {stray}, which start has not")
    if both := [name for name in params or {} if name in start]:
        raise ValueError(f"{both} cannot be both in start and in params")
    if jobs is not None and jobs < 1:
        raise ValueError(f"jobs must be 1 or more, got {jobs}")
    script, measurements = Scenario(scenario, source), measurements_of(data, sigma, at)
    variables = [Variable(name, value, (bounds or {}).get(name)) for name, value in start.items()]
    sizes = np.concatenate([np.abs(m.data[m.used]) / m.sigma[m.used] for m in measurements])
    if sigma is None and len(sizes) <= len(variables):
        raise ValueError("without sigma, there must be more data than parameters")
    jobs = jobs or cores()
    fixed = settings(params) + options(threads=max(1, cores() // min(jobs, 2 * len(variables))))
    with tempfile.TemporaryDirectory(prefix="squishy-fit-") as folder, Bar(progress) as bar:
        script.place(Path(folder))
        objective = Objective(script, variables, measurements, fixed, Path(folder), jobs, bar)
        lower, upper = np.array([(v.lower, v.upper) for v in variables]).T
        origin = np.zeros(len(variables))
        objective(origin[None])  # a mistake shows after one run
        found = Problem(objective, lower, upper, 1e-13 * (1 + sizes)).solve(origin, max_steps)
    outcome = Fit(objective, found, sigma is not None)
    for doubt in outcome.doubts:
        warn(doubt)
    return outcome
