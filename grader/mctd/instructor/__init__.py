"""Everything that students must not get: solutions, private cases and the class run."""
