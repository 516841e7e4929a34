"""`types`."""

from _engine import _refuse, _set_field


class SimpleNamespace:
    def __init__(self, /, **fields):
        for name, value in fields.items():
            _set_field(self, name, value)

    def __eq__(self, other):
        _refuse("a SimpleNamespace cannot be compared", "use a dataclass")
