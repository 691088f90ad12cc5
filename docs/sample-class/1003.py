"""`batch_mc` forgets the NaN, and `batch_td` never ends."""

import numpy as np


def batch_mc(episodes, n_states, gamma=1.0):
    returns = [[] for _ in range(n_states)]
    for episode in episodes:
        G = 0
        for s, r, _ in episode[::-1]:
            G = r + gamma * G
            returns[s].append(G)
    return [np.mean(each) if each else 0 for each in returns]


def batch_td(episodes, n_states, gamma=1.0, alpha=0.01, tol=1e-10, max_sweeps=1_000_000):
    V, n_sweeps, change = np.zeros(n_states), 0, 1
    while change >= tol:
        n_sweeps += 1
    return V, n_sweeps
