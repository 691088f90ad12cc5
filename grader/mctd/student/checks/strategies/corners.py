"""The corners of the contract's range, each drawn on purpose rather than left to chance."""

from collections.abc import Callable
from functools import partial
from random import Random
from typing import Any, cast

from hypothesis import strategies as st
from msgspec.structs import replace

from mctd.student.calls import Arguments, Call
from mctd.student.checks.strategies.basics import (
    Calls,
    alphas,
    calls,
    changed,
    each_mode,
    episode_through,
    fractions,
    gains,
    gammas,
    rewards,
    whole_rewards,
)
from mctd.student.contract import FUNCTIONS, Episode

Related = st.SearchStrategy[tuple[Call, ...]]

_FROM_RETURNS = ("discounted_returns", "mc_update", "mc_prediction", "batch_mc")
MAX_STATES = 200
MAX_STEPS = 2_000

_extreme = st.sampled_from([100, -100, 99.37, -87.13, 64.0001, -100.0])
_extreme_values = st.sampled_from([1000.0, -1000.0, 987.654321, -765.4321])
_tiny = st.sampled_from([3.7e-5, -8.1e-5, 5.3e-5, 9.9e-5])
_seeds = st.integers(0, 10**6).map(Random)


def edges(function: str) -> list[Calls]:
    parameters = FUNCTIONS[function].parameters
    busy: dict[str, Any] = {"steps": (3, 5)}
    found = [
        *each_mode(function, gamma=0.0, **busy),
        calls(function, gamma=0, reward=whole_rewards, **busy),
        calls(function, gamma=1, reward=whole_rewards, **busy),
        calls(function, gamma=1e-200, **busy),
        calls(function, gamma=0.9999, **busy),
        calls(function, gamma=0.0123, **busy),
        calls(function, reward=whole_rewards, **busy),
        calls(function, reward=st.just(0), **busy),
        calls(function, reward=st.sampled_from([0, 0.0, 3]), steps=(5, 6)),
        calls(function, reward=st.just(-1.0), steps=(5, 6), n_states=2),
        *each_mode(function, reward=_extreme, value=_extreme_values, tol=3.3, **busy),
        *each_mode(function, reward=_tiny, value=_tiny, tol=3.3e-6, **busy),
        calls(function, steps=(1, 1), batch=(1, 1)),
        calls(function, n_states=1, **busy),
        calls(function, n_states=6, state=st.sampled_from([5, 2]), **busy),
        calls(function, n_states=12, state=st.sampled_from([10, 1, 8, 11, 2]), steps=(5, 6)),
    ]
    if "alpha" in parameters:
        once: dict[str, Any] = {"batch": (1, 1), "repeats": False} if function == "batch_td" else {}
        found += each_mode(function, alpha=1.0, **once)
        found += [calls(function, alpha=alpha, **once) for alpha in (1, 0.95)]
        found.append(calls(function, alpha=3e-4, reward=_extreme, **busy))
    if "N" in parameters:
        found += [
            calls(function, n_states=2, N=N, V=[0.0, 0.0], alpha=None, reward=_extreme, **busy)
            for N in ([999_990, 40_000], [130, 300], [0, 0])
        ]
        found += each_mode(function, n_states=2, N=[0, 0], value=fractions, **busy)
    if "transition" in parameters:
        found += _single_steps(function)
    else:
        found += _reward_patterns(function)
    if "episodes" in parameters:
        found += [
            calls(function, episodes=[]),
            calls(function, batch=(2, 2), steps=(1, 3)).map(_with_a_duplicate),
            calls(function, batch=(5, 6), steps=(1, 2), n_states=2),
            *(calls(function, episodes=_cancelling(s), n_states=2, gamma=1.0) for s in (0, 1)),
        ]
    return found


def _single_steps(function: str) -> list[Calls]:
    moves = ((1, 0), (1, 1), (0, 2), (2, 1), (0, 0), (0, None), (2, None))
    signs = (1.0, -1.0)
    return [
        *(
            calls(function, n_states=3, transition=st.tuples(st.just(s), gains, st.just(s_next)))
            for s, s_next in moves
        ),
        *each_mode(function, value=st.just(0.0)),
        # The largest errors, and the largest results.
        *(
            calls(
                function, V=[-1000 * x, 1000 * x], transition=(0, 99 * x, 1), gamma=1, alpha=alpha
            )
            for x in signs
            for alpha in (alphas, 1)
        ),
        # Small errors between large values, which `isclose` and single precision lose.
        *(
            calls(function, V=[999.1234, 999.1], transition=(1, r, 0), gamma=1.0, alpha=1)
            for r in (0.01, -0.0204)
        ),
    ]


def _reward_patterns(function: str) -> list[Calls]:
    """Rewards that invite a shortcut: constant, summing to 0, and all zero until a late one."""

    def paying(pattern: Callable[[float], list[float]], gamma: Any, **given: Any) -> Calls:
        paid = gains.map(pattern)
        episode = paid.map(lambda each: episode_through([t % 2 for t in range(len(each))], each))
        episodes = episode.map(lambda one: [one, [(0, 3, None)]])
        data: dict[str, Any] = {"rewards": paid, "episode": episode, "episodes": episodes}
        return calls(function, n_states=2, gamma=gamma, **data, **given)

    return [
        paying(lambda r: [-r] * 3, 1.0),
        paying(lambda r: [r, -r], gammas),
        paying(lambda r: [0] * 21 + [100 - r], 0.5, first_visit=True, alpha=None)
        if function in _FROM_RETURNS
        else paying(lambda r: [0, 0, r], gammas),
    ]


def _with_a_duplicate(call: Call) -> Call:
    first, second = call.episodes
    return changed(call, episodes=[first, first, second, first])


def _cancelling(s: int) -> st.SearchStrategy[list[Episode]]:
    """A visited state whose value passes through exactly 0."""
    paid = gains.map(lambda r: [r, -r, 3 * r][: 2 + s])
    return paid.map(lambda each: [episode_through([s], [r]) for r in each])


def calling_conventions(function: str) -> list[Calls]:
    """Every argument by name, each default alone, and all the defaults together."""
    optional = list(FUNCTIONS[function].defaults)
    # A repeated state, so that `first_visit` matters; and few states, so that defaults converge.
    data: dict[str, Any] = {"n_states": 2, "steps": (4, 5), "batch": (2, 2), "reward": gains}
    found = [calls(function, **data).map(lambda call: replace(call, by_name=True))]
    suited: dict[str, dict[str, Any]] = {
        "tol": {"max_sweeps": 400, "steps": (2, 2)},
        "alpha": {"tol": 0.13},
    }
    for name in optional:
        drawn = calls(function, **(data | suited.get(name, {})))
        found.append(drawn.map(partial(_without, names=[name])))
    if function == "batch_td":
        data |= {"n_states": 1, "steps": (1, 1), "batch": (30, 30)}
    if optional:
        found.append(calls(function, **data).map(lambda call: _without(call, optional)))
    return found


def _without(call: Call, names: list[str]) -> Call:
    kept = {name: value for name, value in call.arguments.items() if name not in names}
    return replace(call, arguments=cast(Arguments, kept))


def large(function: str) -> list[Calls]:
    parameters = FUNCTIONS[function].parameters
    if "transition" in parameters:
        V = _seeds.map(lambda rng: [float(rng.randint(-999, 999)) for _ in range(MAX_STATES)])
        far = st.tuples(st.integers(130, 199), rewards, st.just(MAX_STATES - 1))
        return [calls(function, n_states=MAX_STATES, V=V, transition=far)]
    few_sweeps: dict[str, Any] = {"tol": 6.1} if function == "batch_td" else {}
    # Returns reach far past the size of any one reward, and a model that rarely ends is stiff.
    longest = _long(function, MAX_STEPS, [0, 1, 2], gamma=1.0, first_visit=False, alpha=None)
    if function == "td0_prediction":
        longest = _long(function, MAX_STEPS, [0, 1, 2], gamma=1.0, alpha=0.9)
    elif function == "batch_td":
        longest = _long(function, MAX_STEPS, [0, 1, 2], gamma=0.5, tol=15.7, max_sweeps=3)
    found = [longest, _long(function, 200, [0, 1, 2], gamma=0.01, first_visit=False, **few_sweeps)]
    if "first_visit" in parameters:
        found.append(_long(function, 300, [0, 1, 2], gamma=0.99, first_visit=True, alpha=alphas))
    if function == "discounted_returns":
        return [*found, _long(function, 1_200, [0], gamma=0.999)]
    spread = [*range(0, MAX_STATES, 9), MAX_STATES - 1]
    zeros = {"V": [0.0] * MAX_STATES, "N": [0] * MAX_STATES}
    found.append(_long(function, 60, spread, gamma=0.9, first_visit=True, **zeros, **few_sweeps))
    if "episodes" in parameters:
        many = _seeds.map(lambda rng: [_walk(rng, 1, [0, 1]) for _ in range(1_050)])
        step: dict[str, Any] = {"alpha": 0.003} if function == "td0_prediction" else {}
        step |= {"alpha": None} if function == "mc_prediction" else {}
        found.append(calls(function, n_states=2, episodes=many, tol=9.7, max_sweeps=3, **step))
    if function == "batch_td":
        slow = [episode_through([0], [5])]  # More than a thousand sweeps.
        settings: dict[str, Any] = {"alpha": 0.004, "tol": 3.295e-4, "max_sweeps": 1_100}
        found.append(calls(function, n_states=1, episodes=slow, **settings))
        settings = {"alpha": 1e-4, "tol": 2.2e-8, "max_sweeps": 150_000}  # And 100,000 of them.
        found.append(calls(function, n_states=1, episodes=slow, gamma=1.0, **settings))
        # A value above 100,000 that has converged.
        rich = gains.map(lambda r: [episode_through([0] * 1_150, [100 - r] * 1_150)])
        found.append(calls(function, n_states=1, episodes=rich, gamma=1.0, alpha=1.0, max_sweeps=3))
    if function == "certainty_equivalence":  # Well conditioned, with a determinant near 1e-18.
        path = [s for s in range(60) for _ in range(2)]
        chain = gains.map(lambda r: [episode_through(path, [r] * len(path))])
        found.append(calls(function, n_states=60, episodes=chain, gamma=1.0))
    return found


def _long(function: str, steps: int, states: list[int], **given: Any) -> Calls:
    episode = _seeds.map(lambda rng: _walk(rng, steps, states))
    return calls(
        function,
        n_states=max(states) + 1,
        rewards=episode.map(lambda transitions: [r for _, r, _ in transitions]),
        episode=episode,
        episodes=episode.map(lambda transitions: [transitions]),
        **given,
    )


def _walk(rng: Random, steps: int, states: list[int]) -> Episode:
    """Too long to draw step by step. The last of `states` is visited, and only at the end."""
    path = [*rng.choices(states[:-1] or states, k=steps - 1), states[-1]]
    if steps == 1:
        path = [rng.choice(states)]
    return episode_through(path, [rng.randint(-20, 100) for _ in path])


def around_the_sweep_limit() -> Related:
    """Each sweep halves the increment, so the fourth is the first to be below `tol`."""

    def limits(r: float) -> tuple[Call, ...]:
        call = Call("batch_td", {"episodes": [[(0, r, None)]], "n_states": 1, "gamma": 1.0})
        settings = [(r / 10, 1), (r / 10, 3), (r / 10, 4), (r / 10, 5), (r, 1)]
        return tuple(changed(call, alpha=0.5, tol=round(t, 3), max_sweeps=n) for t, n in settings)

    return gains.map(limits)


def barely_moving() -> Calls:
    """The first sweep is just above `tol`, so even updates that would run away soon stop."""

    def gain_then_loss(r: float) -> Calls:
        episodes = [episode_through([0, 1], [r, round(-0.8 * r, 3)])]
        return calls("batch_td", episodes=episodes, n_states=2, tol=round(0.47 * r, 4))

    return gains.flatmap(gain_then_loss)


def overshooting() -> Related:
    """Steps too large to be safe. The increments grow at first, and yet they converge."""

    def chain(r: float) -> tuple[Call, ...]:
        episodes: list[Episode] = [episode_through([0, 1, 2, 3], [0, 0, 0, r])] * 2
        call = Call("batch_td", {"episodes": episodes, "n_states": 4, "gamma": 1.0})
        return (changed(call, alpha=0.8, tol=0.13, max_sweeps=60),)

    return gains.map(chain)


def diverging() -> Calls:
    """A run that overflows to NaN, between two states that stay finite."""
    episodes = gains.map(lambda r: [episode_through([1] * 12, [r] * 12)])
    return calls(
        "batch_td", episodes=episodes, n_states=3, gamma=0.0, alpha=1.0, tol=0.13, max_sweeps=310
    )
