"""What the front end calls for syntax that has no instruction of its own."""


def unpack_starred(items, before, after):
    """The values for `a, *b, c = items`, with `before` targets before the starred one and `after` after it."""
    items = list(items)
    end = len(items) - after
    if end < before:
        raise ValueError("not enough values to unpack")
    # A starred item here would only be turned back into this sum.
    return tuple(items[:before]) + (items[before:end],) + tuple(items[end:])  # noqa: RUF005


def merged(*mappings):
    """`{**a, **b}`"""
    result = {}
    for mapping in mappings:
        for key, value in mapping.items():
            result[key] = value
    return result


def is_sequence(subject, length, starred):
    if not isinstance(subject, (list, tuple, range)) and not hasattr(subject, "_is_sequence"):
        return False
    return len(subject) >= length if starred else len(subject) == length


def has_keys(subject, keys):
    return isinstance(subject, dict) and all(key in subject for key in keys)


def without_keys(subject, keys):
    return {key: value for key, value in subject.items() if key not in keys}


def positional_part(subject, cls, index):
    """What the pattern at `index` in `case cls(...)` is matched against."""
    if hasattr(cls, "__match_args__"):
        return getattr(subject, cls.__match_args__[index])
    if index == 0 and issubclass(cls, (int, float, str, tuple, list, dict, set)):
        return subject
    raise TypeError("the class accepts no positional sub-patterns")
