"""The trusted side: it starts, drives and times a worker, and judges what comes back."""
