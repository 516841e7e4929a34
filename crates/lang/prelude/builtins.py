"""Python's built-ins, gathered from the modules that define them. The compiler itself calls the `_rt_` functions."""

from _chance import _rt_look
from _dicts import dict
from _engine import _new
from _exceptions import *
from _exceptions import _rt_raise
from _formatting import bin, format, hex, oct
from _iteration import *
from _iteration import _rt_iterate
from _lists import _rt_tuple, list, slice, tuple
from _numbers import *
from _objects import *
from _objects import _rt_construct, _rt_subclassed
from _operators import (
    NotImplemented,
    _rt_binary,
    _rt_contains,
    _rt_equal,
    _rt_get_item,
    _rt_in_place,
    _rt_not_equal,
    _rt_set_item,
    _rt_truth,
    _rt_unary,
)
from _ranges import range
from _results import _result
from _sets import frozenset, set
from _sorting import sorted
from _stand_ins import _rt_history
from _strings import *


class object:
    def __new__(cls, *arguments, **keywords):
        return _new(cls)

    def __init__(self):
        pass

    def __init_subclass__(cls):
        pass
