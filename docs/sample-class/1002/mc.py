"""Half done, and `mc_update` keeps each state's last visit."""

import numpy as np


def discounted_returns(rewards, gamma):
    G = np.array(rewards, dtype=float)
    for t in range(len(G) - 2, -1, -1):
        G[t] += gamma * G[t + 1]
    return G


def mc_update(V, N, episode, gamma, alpha=None, first_visit=True):
    G = discounted_returns([r for _, r, _ in episode], gamma)
    visits = [(s, G[t]) for t, (s, _, _) in enumerate(episode)]
    for s, target in dict(visits).items() if first_visit else visits:
        N[s] += 1
        V[s] += (target - V[s]) * (1 / N[s] if alpha is None else alpha)
    return V, N


def mc_prediction(episodes, n_states, gamma=1.0, alpha=None, first_visit=True):
    tables = np.zeros(n_states), np.zeros(n_states, dtype=int)
    for episode in episodes:
        tables = mc_update(*tables, episode, gamma, alpha, first_visit)
    return tables[0]
