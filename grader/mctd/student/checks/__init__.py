"""Every check, written once. pytest, `mctd check` and `mctd grade` all run these."""

from mctd.student.checks import agreement, examples, laws
from mctd.student.checks.check import Check
from mctd.student.contract import FUNCTIONS

_ALL = (*agreement.CHECKS, *examples.CHECKS, *laws.CHECKS)

CHECKS: dict[str, list[Check]] = {
    function: [check for check in _ALL if function in check.functions] for function in FUNCTIONS
}
