"""Everything that students get. Nothing in here imports from `mctd.instructor`."""
