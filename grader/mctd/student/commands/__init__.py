"""The students' subcommands: one module each, with a click `command`."""
