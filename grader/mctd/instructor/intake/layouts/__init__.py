"""One module for each tool. Its `entries(shelf)` gives [] unless the shelf is laid out its way."""
