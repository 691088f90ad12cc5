"""All nine functions in one file, all of them right."""

import numpy as np


def discounted_returns(rewards, gamma):
    G = [0.0]
    for r in reversed(rewards):
        G.append(r + gamma * G[-1])
    return G[:0:-1]


def mc_update(V, N, episode, gamma, alpha=None, first_visit=True):
    states, rewards, _ = zip(*episode, strict=True)
    for t, G in enumerate(discounted_returns(rewards, gamma)):
        s = states[t]
        if not first_visit or states.index(s) == t:
            N[s] += 1
            V[s] += (alpha or 1 / N[s]) * (G - V[s])
    return V, N


def mc_prediction(episodes, n_states, gamma=1.0, alpha=None, first_visit=True):
    V, N = [0.0] * n_states, [0] * n_states
    for episode in episodes:
        mc_update(V, N, episode, gamma, alpha, first_visit)
    return V


def batch_mc(episodes, n_states, gamma=1.0):
    seen = {s for episode in episodes for s, _, _ in episode}
    V = mc_prediction(episodes, n_states, gamma, first_visit=False)
    return [V[s] if s in seen else np.nan for s in range(n_states)]


def td_error(V, transition, gamma):
    s, r, s_next = transition
    return r - V[s] if s_next is None else r + gamma * V[s_next] - V[s]


def td0_update(V, transition, gamma, alpha):
    V[transition[0]] += alpha * td_error(V, transition, gamma)
    return V


def td0_prediction(episodes, n_states, gamma=1.0, alpha=0.1):
    V = [0.0] * n_states
    for transition in (step for episode in episodes for step in episode):
        td0_update(V, transition, gamma, alpha)
    return V


def batch_td(episodes, n_states, gamma=1.0, alpha=0.01, tol=1e-10, max_sweeps=1_000_000):
    steps = [step for episode in episodes for step in episode]
    V = np.zeros(n_states)
    for sweep in range(max_sweeps):
        change = np.zeros(n_states)
        for step in steps:
            change[step[0]] += alpha * td_error(V, step, gamma)
        V += change
        if all(abs(change) < tol):
            return V, sweep + 1
    raise RuntimeError("no convergence")


def certainty_equivalence(episodes, n_states, gamma=1.0):
    P, R = np.zeros((n_states, n_states)), np.zeros(n_states)
    steps = [step for episode in episodes for step in episode]
    visits = np.bincount([s for s, _, _ in steps], minlength=n_states)
    for s, r, s_next in steps:
        R[s] += r / visits[s]
        if s_next is not None:
            P[s, s_next] += 1 / visits[s]
    return np.linalg.inv(np.eye(n_states) - gamma * P) @ R, P, R
