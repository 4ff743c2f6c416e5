"""make convergence-fit: do the errors of `fit` mean what they say? About 95% of true values should lie within two."""

import sys
import tempfile

import numpy as np
import squishy

SEEDS, FIXED = 40, {"pictures": False}
START = {"young": 5e4, "bulk": 1e4}

deviations, chi2, runs = [], [], []
for seed in range(SEEDS):
    random = np.random.default_rng(seed)
    truth = {name: value * 2 ** random.uniform(-1, 1) for name, value in START.items()}
    with tempfile.TemporaryDirectory() as folder:
        force = squishy.run("squeeze", truth | FIXED, out=folder).results["force"]
    fit = squishy.fit("squeeze", START, {"force": random.normal(force, 0.02 * force)}, 0.02 * force, params=FIXED)
    deviations.append([(fit.values[name] - value) / fit.errors[name] for name, value in truth.items()])
    chi2.append(fit.chi2 / fit.dof)
    runs.append(fit.runs)
    print(f"seed {seed}: off by {np.round(deviations[-1], 2)} errors, after {fit.runs} runs", flush=True)

within, spread = np.abs(deviations) < 2, np.sqrt(np.mean(np.square(deviations)))
print(f"{within.sum()} of {within.size} true values lie within two errors; they are off by {spread:.2f} errors (rms)")
print(f"χ² is {np.mean(chi2):.2f} for each degree of freedom, and a fit takes {np.mean(runs):.0f} runs")
sys.exit(not (within.mean() >= 0.875 and 0.75 < spread < 1.25))
