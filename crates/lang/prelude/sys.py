"""`sys`. A script runs as if it had been given no arguments."""

argv = ["model"]
maxsize = 2**63 - 1
