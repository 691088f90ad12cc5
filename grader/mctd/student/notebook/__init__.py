"""What the notebook's cells call: `check`, `ready` and `experiment`."""

from mctd.student.notebook.cells import check, experiment, ready

__all__ = ["check", "experiment", "ready"]
