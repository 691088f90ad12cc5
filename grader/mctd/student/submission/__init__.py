"""From a student's files to source text. Nothing here parses or runs Python."""
