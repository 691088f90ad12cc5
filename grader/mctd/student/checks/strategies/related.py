"""Groups of calls whose results a law ties together."""

from typing import Any

from hypothesis import strategies as st
from msgspec.structs import replace

from mctd.student.calls import Call
from mctd.student.checks.strategies.basics import (
    ONE_SWEEP,
    Calls,
    calls,
    changed,
    each_mode,
    rewards,
)
from mctd.student.checks.strategies.corners import Related
from mctd.student.contract import FUNCTIONS

# Near enough to the fixed point for the contract's tolerance, on data that gets there soon.
_TO_CONVERGENCE: dict[str, Any] = {"tol": 1.3e-9, "max_sweeps": 150, "gamma": 0.5, "steps": (1, 3)}


def reordered(function: str) -> list[Related]:
    def with_another_order(call: Call) -> Related:
        orders = st.permutations(call.episodes).filter(lambda order: order != call.episodes)
        return orders.map(lambda order: (call, changed(call, episodes=list(order))))

    stops = [{"tol": ONE_SWEEP}, _TO_CONVERGENCE] if function == "batch_td" else [{}]
    batches = [calls(function, n_states=2, batch=(2, 3), **stop) for stop in stops]
    return [batch.flatmap(with_another_order) for batch in batches]


def swept_and_solved() -> Related:
    def with_the_model(call: Call) -> tuple[Call, ...]:
        model = Call("certainty_equivalence", {"episodes": call.episodes})
        return call, changed(model, n_states=call.n_states, gamma=call.argument("gamma"))

    return calls("batch_td", **_TO_CONVERGENCE).map(with_the_model)


@st.composite
def mixed_rewards(draw: st.DrawFn, function: str, mix: tuple[int, int]) -> tuple[Call, ...]:
    first = draw(calls(function, n_states=2, **_TO_CONVERGENCE))
    paid = _rewards_of(first)
    others = [draw(rewards) for _ in paid]
    mixed = [
        round(mix[0] * one + mix[1] * other, 2) for one, other in zip(paid, others, strict=True)
    ]
    return first, _paying(first, others), _paying(first, mixed)


def relabelled(function: str) -> Related:
    def with_new_labels(call: Call) -> tuple[Call, ...]:
        label = {None: None} | {s: (s + 1) % call.n_states for s in range(call.n_states)}
        episodes = [[(label[s], r, label[t]) for s, r, t in episode] for episode in call.episodes]
        return call, changed(call, episodes=episodes)

    return calls(function, n_states=st.integers(2, 4)).map(with_new_labels)


def without_repeats(function: str) -> Related:
    drawn = calls(function, n_states=4, steps=(2, 4), repeats=False, first_visit=True)
    return drawn.map(lambda call: (call, changed(call, first_visit=False)))


def watched(function: str) -> list[Calls]:
    drawn = each_mode(function, steps=(2, 5), batch=(3, 3))
    if len(drawn) == 1:
        drawn.append(calls(function, gamma=1.0, steps=(1, 4), batch=(3, 4)))
    return [each.map(lambda call: replace(call, watched=True)) for each in drawn]


@st.composite
def near_repeats(draw: st.DrawFn, function: str) -> tuple[Call, ...]:
    """A call; the same with other rewards, or with one other argument; and the first again."""
    first = draw(calls(function, n_states=2, steps=(3, 4), batch=(2, 2), gamma=0.5, tol=0.33))
    between = [_paying(first, [r + 2 for r in _rewards_of(first)])]
    others = {"gamma": 0.8, "alpha": 0.04, "V": [3.0, -5.0], "n_states": 3}
    parameters = FUNCTIONS[function].parameters
    between += [changed(first, **{name: v}) for name, v in others.items() if name in parameters]
    return tuple(replace(call, watched=True) for call in (first, *between, first))


def _rewards_of(call: Call) -> list[float]:
    return call.arguments.get("rewards") or [r for episode in call.episodes for _, r, _ in episode]


def _paying(call: Call, paid: list[float]) -> Call:
    """The same call with other rewards."""
    next_reward = iter(round(r, 2) for r in paid)
    if "rewards" in call.arguments:
        return changed(call, rewards=list(next_reward))
    episodes = [[(s, next(next_reward), t) for s, _, t in episode] for episode in call.episodes]
    forms = {"episodes": episodes, "episode": episodes[0], "transition": episodes[0][0]}
    return changed(call, **{name: form for name, form in forms.items() if name in call.arguments})
