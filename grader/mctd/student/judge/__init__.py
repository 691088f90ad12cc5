"""The trusted side: it drives a worker, and decides the result."""
