"""The instructors' subcommands: one module each, with a click `command`."""
