"""The kit's speed, measured against its peers in one run: `python -m benchmark`."""
