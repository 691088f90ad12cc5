"""From a result to words, for the terminal and for pages."""
