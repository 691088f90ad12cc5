"""The lesson's experiments, run on a student's own functions.

Nothing here computes a return, an update or a fit: every estimate comes from the student's code.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mctd.student.lab.notebook import Shown


def figure(
    name: str, namespace: Mapping[str, object], lang: str = "en", **settings: float
) -> "Shown":
    """One section of the lab for a notebook cell, as in `figure("mc_vs_td", globals())`."""
    from mctd.student.lab.notebook import show  # NumPy and Matplotlib wait until now.

    return show(name, namespace, lang, settings)
