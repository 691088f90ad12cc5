"""Measure the grader itself: right answers pass, and wrong ones are caught and named."""
