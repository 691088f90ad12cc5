"""Adding the assignment to an nbgrader course, and writing marks back into one."""

ASSIGNMENT = "mctd"
NOTEBOOK = f"{ASSIGNMENT}.ipynb"
