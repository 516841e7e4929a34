"""Writes a value as text, in a way that does not depend on whether its numbers are exact."""


def plain(value):
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, (list, tuple)):
        return "[" + " ".join([plain(item) for item in value]) + "]"
    if isinstance(value, dict):
        return "{" + plain(list(value.items())) + "}"
    if isinstance(value, float):
        return str(round(value * 10000)) + "e-4"
    return repr(value)
