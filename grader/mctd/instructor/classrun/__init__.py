"""A class run: from a download's entries to the files in the output folder. Start at `run`."""
