"""The reference solutions: the single source of the stubs, the notebook and the answers."""
