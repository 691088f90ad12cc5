"""The lab's sections. Each plans its work, then describes what came of it."""

from collections.abc import Callable
from typing import NamedTuple

from mctd.student.lab.plan import Findings, Plan
from mctd.student.lab.sections import batch, episodes, learning, spread
from mctd.student.lab.settings import Settings
from mctd.student.lab.view import View
from mctd.student.language import Texts


class Section(NamedTuple):
    plan: Callable[[Settings], Plan]
    view: Callable[[Findings, Settings, Texts], View]


SECTIONS = {
    "warehouse": Section(episodes.plan_warehouse, episodes.view_warehouse),
    "returns": Section(spread.plan_returns, spread.view_returns),
    "visits": Section(learning.plan_visits, learning.view_visits),
    "mc_vs_td": Section(learning.plan_mc_vs_td, learning.view_mc_vs_td),
    "step_sizes": Section(learning.plan_step_sizes, learning.view_step_sizes),
    "ab": Section(batch.plan_ab, batch.view_ab),
    "batch": Section(batch.plan_batch, batch.view_batch),
    "discounts": Section(spread.plan_discounts, spread.view_discounts),
    "replay": Section(episodes.plan_replay, episodes.view_replay),
}
