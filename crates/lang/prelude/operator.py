"""`operator`."""


def add(a, b):
    return a + b


def sub(a, b):
    return a - b


def mul(a, b):
    return a * b


def truediv(a, b):
    return a / b


def floordiv(a, b):
    return a // b


def mod(a, b):
    return a % b


def pow(a, b):
    return a**b


def and_(a, b):
    return a & b


def or_(a, b):
    return a | b


def xor(a, b):
    return a ^ b


def lshift(a, b):
    return a << b


def rshift(a, b):
    return a >> b


def eq(a, b):
    return a == b


def ne(a, b):
    return a != b


def lt(a, b):
    return a < b


def le(a, b):
    return a <= b


def gt(a, b):
    return a > b


def ge(a, b):
    return a >= b


def is_(a, b):
    return a is b


def is_not(a, b):
    return a is not b


def contains(a, b):
    return b in a


def getitem(a, b):
    return a[b]


def neg(a):
    return -a


def invert(a):
    return ~a


def not_(a):
    return not a


def truth(a):
    return bool(a)


def _getter(get, keys):
    if len(keys) == 1:
        return lambda value: get(value, keys[0])
    return lambda value: tuple([get(value, key) for key in keys])


def itemgetter(*keys):
    return _getter(getitem, keys)


def attrgetter(*names):
    return _getter(getattr, names)


def methodcaller(name, /, *arguments, **keywords):
    return lambda value: getattr(value, name)(*arguments, **keywords)
