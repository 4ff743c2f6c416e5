"""fit, on models whose answers are known."""

import numpy as np
import squishy
from support import START, raises, warns

X = np.arange(1, 13) / 4
SCATTER = np.random.default_rng(5).normal(size=12)


def model(formula):
    return f"""{START}local p = sq.params {{ a = 1, b = 1, c = 1 }}
        local a, b, c, xs, ys = p.a, p.b, p.c, {{}}, {{}}
        math.randomseed((("i8"):unpack(("d"):pack(a + b * math.pi))))
        for i = 1, 12 do
          local x = i / 4
          xs[i], ys[i] = x, {formula}
        end
        sq.result {{ x = xs, y = ys, sum = a + b }}"""


def line(y, sigma):
    """Weighted linear regression."""
    design = np.column_stack([X, np.ones(12)]) / np.reshape(sigma, (-1, 1))
    covariance = np.linalg.inv(design.T @ design)
    values = covariance @ design.T @ (y / sigma)
    return values, np.sqrt(np.diag(covariance)), covariance, np.sum((design @ values - y / sigma) ** 2)


def agrees(fit, values, errors, part):
    assert (np.abs(np.array([fit.values["a"], fit.values["b"]]) - values) < part * errors).all(), (fit, values)
    np.testing.assert_allclose([fit.errors["a"], fit.errors["b"]], errors, rtol=part)


def test_a_line_is_fitted_as_by_regression_in_any_units():
    sigma = 1e-10 * (1 + X)
    y = 3e-9 * X - 2e-9 + sigma * SCATTER
    options = {"source": model("a * x + b"), "start": {"a": 1e-7, "b": -1e-10}, "data": {"y": y}}
    fit = squishy.fit(**options, sigma=sigma)
    values, errors, covariance, chi2 = line(y, sigma)
    agrees(fit, values, errors, 1e-3)
    assert abs(fit.correlation.a.b - covariance[0, 1] / errors.prod()) < 1e-4
    assert abs(fit.chi2 - chi2) < 1e-4 and fit.dof == 10 and fit.converged
    values, errors, _, squares = line(y, 1)
    agrees(squishy.fit(**options), values, errors * np.sqrt(squares / 10), 1e-3)


def test_the_noise_of_a_model_is_measured_and_does_not_spoil_the_fit():
    y = 3 * X + 2 + 0.1 * SCATTER
    noisy = model("a * x + b + 0.02 * 12 ^ 0.5 * (math.random() - 0.5)")
    fit = squishy.fit(source=noisy, start={"a": 1, "b": 5}, data={"y": y}, sigma=0.1)
    values, errors, _, _ = line(y, 0.1)
    agrees(fit, values, errors, 0.6)
    assert 0.13 < fit.noise < 0.3 and abs(fit.errors["a"] / errors[0] - 1) < 0.15


def test_parameters_that_the_data_do_not_fix_are_named():
    y = 3 * X + 2 + 0.1 * SCATTER
    errors = line(y, 0.1)[1]
    for formula, unfixed in {"a * x + b * c": ["b", "c"], "a * x + b": ["c"]}.items():
        with warns("do not fix " + ", ".join(unfixed)):
            fit = squishy.fit(source=model(formula), start={"a": 1, "b": 1, "c": 4}, data={"y": y}, sigma=0.1)
        assert fit.unfixed == unfixed and fit.errors["c"] == np.inf and abs(fit.errors["a"] / errors[0] - 1) < 1e-3


def test_no_run_passes_a_bound_and_a_poor_fit_says_so():
    bounded = model("assert(a >= 1 and a <= 2) and a * x")
    with warns("bounds of a", "misses the data"):
        fit = squishy.fit(source=bounded, start={"a": 1}, bounds={"a": (1, 2)}, data={"y": 3 * X}, sigma=0.1)
    assert abs(fit.values["a"] - 2) < 1e-4
    with warns("stopped short", "misses the data"):
        squishy.fit(source=model("a * x"), start={"a": 1e3}, data={"y": 3 * X}, sigma=0.1, max_steps=2)


def test_a_step_at_which_the_scenario_fails_is_shortened():
    fit = squishy.fit(source=model("assert(a < 2.4) and a ^ 3 * x"), start={"a": 1}, data={"y": 8 * X}, sigma=0.1)
    assert abs(fit.values["a"] - 2) < 1e-5


def test_data_may_be_at_other_places_have_gaps_and_be_of_several_results():
    x = np.array([2.9, 0.3, 1.1, 1.7])
    data = {"y": np.where(x == 1.1, np.nan, 3 * x - 1), "sum": 2}
    fit = squishy.fit(
        source=model("a * x + b"),
        start={"a": 1, "b": 0},
        bounds={"b": (-5, 5)},
        data=data,
        sigma={"y": 0.1, "sum": 0.1},
        at={"x": x},
    )
    assert fit.dof == 2 and fit.chi2 < 1e-6 and abs(fit.values["b"] + 1) < 1e-4


def test_what_a_mask_hides_is_left_out():
    y = np.where(X == 1, 99, 3 * X)
    for change in (
        {"data": {"y": np.ma.array(y, mask=X == 1)}},
        {"sigma": np.ma.array(X, mask=X == 1)},
        {"at": {"x": np.ma.array(X, mask=X == 1)}},
    ):
        fit = squishy.fit(**{"source": model("a * x"), "start": {"a": 3}, "data": {"y": y}, "sigma": 1} | change)
        assert fit.dof == 10 and fit.chi2 < 1e-6


def test_a_positive_parameter_that_should_be_negative_says_how_to_free_it():
    options = {"source": model("3 * x + b"), "start": {"b": 3}, "data": {"y": 3 * X - 0.5}, "sigma": 0.5}
    with warns("b ran down to 0"):
        assert squishy.fit(**options).at_bound == ["b"]
    assert abs(squishy.fit(**options, bounds={"b": (None, None)}).values["b"] + 0.5) < 1e-4


def test_mistakes_in_a_fit_are_named():
    for kind, text, change in [
        (squishy.SquishyError, "no numbers named 'z'", {"data": {"z": X}}),
        (squishy.SquishyError, "shape (12,)", {"data": {"y": X[1:]}}),
        (squishy.SquishyError, "only from 0.25 to 3", {"at": {"x": 2 * X}}),
        (squishy.SquishyError, "missing", {"source": model("0 / 0")}),
        (squishy.SquishyError, "no parameter 'd'", {"start": {"d": 1}}),
        (ValueError, "two bounds", {"start": {"a": 0}}),
        (ValueError, "between its bounds", {"bounds": {"a": (2, 3)}}),
        (ValueError, "positive", {"sigma": 0 * X}),
        (ValueError, "both", {"params": {"a": 2}}),
    ]:
        options = {"source": model("a * x"), "start": {"a": 1}, "data": {"y": X}, "sigma": 1} | change
        raises(kind, text, squishy.fit, **options)
