"""The lesson's three worlds."""
