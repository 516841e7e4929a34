"""The built-in exceptions."""

from _engine import _new


class BaseException:
    def __new__(cls, *arguments, **keywords):
        self = _new(cls)
        self.args = arguments
        return self

    def __init__(self, *arguments):
        self.args = arguments

    def __str__(self):
        if len(self.args) == 1:
            return str(self.args[0])
        return repr(self.args) if self.args else ""


class Exception(BaseException):
    pass


class KeyboardInterrupt(BaseException):
    pass


class SystemExit(BaseException):
    pass


class ArithmeticError(Exception):
    pass


class AssertionError(Exception):
    pass


class AttributeError(Exception):
    pass


class ImportError(Exception):
    pass


class LookupError(Exception):
    pass


class NameError(Exception):
    pass


class OSError(Exception):
    pass


class RuntimeError(Exception):
    pass


class StopIteration(Exception):
    pass


class TypeError(Exception):
    pass


class ValueError(Exception):
    pass


class IndexError(LookupError):
    pass


class KeyError(LookupError):
    pass


class NotImplementedError(RuntimeError):
    pass


class OverflowError(ArithmeticError):
    pass


class RecursionError(RuntimeError):
    pass


class UnboundLocalError(NameError):
    pass


class ZeroDivisionError(ArithmeticError):
    pass


def _rt_raise(cls, message):
    raise cls(message)
