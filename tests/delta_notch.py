"""Prints Delta and Notch in each cell of a periodic hexagonal sheet, by scipy's Radau method.

The arguments are the columns, the rows and the time, and then each cell's Delta at the start.
"""

import sys

import numpy as np
from scipy.integrate import solve_ivp

columns, rows, end = int(sys.argv[1]), int(sys.argv[2]), float(sys.argv[3])
count = columns * rows
mean = np.zeros((count, count))
for row in range(rows):
    for column in range(columns):
        slant = row % 2
        for across, up in [(-1, 0), (1, 0), (slant - 1, 1), (slant, 1), (slant - 1, -1), (slant, -1)]:
            mean[row * columns + column, (row + up) % rows * columns + (column + across) % columns] += 1 / 6


def rates(_, y):
    delta, notch = y[:count], y[count:]
    signal = mean @ delta
    return np.concatenate([1 / (1 + 100 * notch**2) - delta, signal**2 / (0.01 + signal**2) - notch])


start = np.concatenate([np.array(sys.argv[4:], dtype=float), np.ones(count)])
print(*solve_ivp(rates, (0, end), start, method="Radau", rtol=1e-10, atol=1e-13).y[:, -1])
