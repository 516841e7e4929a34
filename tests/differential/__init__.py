"""Random programs, solved by foregone and by replaying every play under CPython."""
