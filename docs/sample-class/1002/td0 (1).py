"""Renamed by a browser, and `td_error` takes state 0 for the end."""


def td_error(V, transition, gamma):
    state, reward, following = transition
    target = reward + gamma * V[following] if following else reward
    return target - V[state]


def td0_update(V, transition, gamma, alpha):
    updated = V.copy()
    updated[transition[0]] += alpha * td_error(V, transition, gamma)
    return updated


print("my test:", td_error([0.0, 1.0], (0, 1, 1), float(input("gamma? "))))
