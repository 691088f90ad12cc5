"""The course tools that the kit can be dropped into."""
