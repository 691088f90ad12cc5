"""Grades out: an LMS gradebook or a plain roster, matched to submissions and filled in."""

from mctd.instructor.gradebooks.bundle import write_feedback_bundle
from mctd.instructor.gradebooks.matching import Matching
from mctd.instructor.gradebooks.people import Person
from mctd.instructor.gradebooks.roster import FilledGradebook, Roster, read_roster

__all__ = [
    "FilledGradebook",
    "Matching",
    "Person",
    "Roster",
    "read_roster",
    "write_feedback_bundle",
]
