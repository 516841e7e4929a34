"""Arrays. Each is a list of places in a flat list, which its views share. Scalars are Python's own numbers."""

from _engine import _check, _is_number, _refuse, _type


def _size(shape):
    size = 1
    for length in shape:
        size *= length
    return size


def _shape(size):
    return tuple(size) if isinstance(size, (tuple, list)) else (size,)


def _kind_of(value):
    if _is_number(value):
        return _type(value)
    return float if hasattr(value, "interval") else object


def _wider(a, b):
    for kind in (object, float, int):
        if a is kind or b is kind:
            return kind
    return bool


def _kind_named(dtype):
    if dtype in (int, float, bool, object):
        return dtype
    if dtype is str:
        return object
    if dtype in ("int", "int32", "int64", "float", "float64", "bool"):
        return int if dtype[0] == "i" else float if dtype[0] == "f" else bool
    return _refuse("this dtype is not supported", "use int, float or bool")


def _cast(value, kind):
    return value if kind is object else kind(value)


def _is_nested(value):
    return isinstance(value, (list, tuple, range, ndarray)) or hasattr(value, "_is_sequence")


def asarray(value, dtype=None):
    if isinstance(value, ndarray):
        return value if dtype is None else value.astype(dtype)
    items, shape = list(value) if _is_nested(value) else [value], (len(value),) if _is_nested(value) else ()
    if shape and items and _is_nested(items[0]):
        rows = [asarray(row) for row in items]
        _check(all(row.shape == rows[0].shape for row in rows), "ValueError", "the rows have different lengths")
        items, shape = [item for row in rows for item in row._flat()], shape + rows[0].shape
    kind = bool if items else float
    for item in items:
        kind = _wider(kind, _kind_of(item))
    if kind is object and dtype is None and any(_type(item) is str for item in items):
        items = [str(item) for item in items]
    kind = kind if dtype is None else _kind_named(dtype)
    return ndarray([_cast(item, kind) for item in items], shape, kind)


def _made(items, shape, kind):
    """An array, or the one item if there are no dimensions."""
    return ndarray(items, shape, kind) if shape else items[0]


def _stretched(array, shape):
    """The items of `array`, repeated to fill `shape`."""
    items, inner = array._flat(), 1
    if array.shape == shape:
        return items
    own = (1,) * (len(shape) - len(array.shape)) + array.shape
    _check(len(own) == len(shape), "ValueError", "the shapes do not match")
    for length, wanted in zip(own[::-1], shape[::-1]):
        if length != wanted:
            _check(length == 1, "ValueError", "the shapes do not match")
            items = [item for start in range(0, len(items), inner) for item in items[start : start + inner] * wanted]
        inner *= wanted
    return items


def _common_shape(a, b):
    a, b = (1,) * (len(b) - len(a)) + a, (1,) * (len(a) - len(b)) + b
    return tuple([y if x == 1 else x for x, y in zip(a, b)])


def _elementwise(apply, a, b, kind=None):
    a, b = asarray(a), asarray(b)
    shape = _common_shape(a.shape, b.shape) if a.shape and b.shape else a.shape or b.shape
    kind = kind or _wider(a.dtype, b.dtype)
    # A loop over one list alone lets the compiler see that its order makes no difference.
    if shape and not b.shape:
        y = b.item()
        return ndarray([_cast(apply(x, y), kind) for x in a._flat()], shape, kind)
    if shape and not a.shape:
        x = a.item()
        return ndarray([_cast(apply(x, y), kind) for y in b._flat()], shape, kind)
    return _made([_cast(apply(x, y), kind) for x, y in zip(_stretched(a, shape), _stretched(b, shape))], shape, kind)


def _each(apply, a, kind=None):
    a = asarray(a)
    return _made([apply(item) for item in a._flat()], a.shape, kind or a.dtype)


def _lines(array, axis):
    """The positions in `_flat` of each line along an axis, and the shape without that axis."""
    shape = array.shape
    _check(-len(shape) <= axis < len(shape), "IndexError", "there is no such axis")
    axis %= len(shape)
    inner = _size(shape[axis + 1 :])
    span = inner * shape[axis]
    starts = [outer * span + offset for outer in range(_size(shape[:axis])) for offset in range(inner)]
    return [range(start, start + span, inner) for start in starts], shape[:axis] + shape[axis + 1 :]


def _reduced(apply, array, axis, kind):
    items = array._flat()
    if axis is None:
        return apply(items)
    lines, shape = _lines(array, axis)
    return _made([apply([items[place] for place in line]) for line in lines], shape, kind)


def _along(apply, array, axis, kind):
    """`apply` turns each line into one of the same length."""
    items = array._flat()
    if axis is None or len(array.shape) == 1:
        return ndarray(apply(items), (len(items),), kind)
    for line in _lines(array, axis)[0]:
        for place, item in zip(line, apply([items[place] for place in line])):
            items[place] = item
    return ndarray(items, array.shape, kind)


def _running(combine, start, items):
    result = []
    for item in items:
        start = combine(start, item)
        result.append(start)
    return result


def _selected(array, index):
    """The positions that an index picks, their shape, and whether the result is a view."""
    parts, picked, shape = [], [0], ()
    for part in index if _type(index) is tuple else (index,):
        if _is_nested(part):
            part = asarray(part)
            parts += part.nonzero() if part.dtype is bool else (part,)
        else:
            parts.append(part)
    parts += [slice(None)] * (len(array.shape) - sum(part is not None for part in parts))
    _check(sum(part is not None for part in parts) == len(array.shape), "IndexError", "too many indices")
    axis, fancy, gap = 0, None, False
    for part in parts:
        if part is None:
            shape += (1,)
            continue
        places, axis = range(array.shape[axis]), axis + 1
        if isinstance(part, slice):
            steps, gap = places[part], fancy is not None
            shape += (len(steps),)
        elif not isinstance(part, ndarray):
            steps = (places[part],)
        elif fancy is None:
            steps, fancy = [places[one] for one in part._flat()], part.shape
            shape += fancy
        else:
            if gap or part.shape != fancy:
                _refuse("this mix of arrays in an index is not supported", "index one axis at a time")
            steps = [places[one] for one in part._flat()]
            picked = [place * len(places) + steps[turn % len(steps)] for turn, place in enumerate(picked)]
            continue
        picked = [place * len(places) + step for place in picked for step in steps]
    return picked, shape, fancy is None


def _arithmetic(apply, kind=None):
    """The operator, its reflection, and its form in place."""

    def in_place(self, other):
        result = _elementwise(apply, self, other, kind)
        _check(_wider(result.dtype, self.dtype) is self.dtype, "TypeError", "the result does not fit the array's dtype")
        self._store(_stretched(result, self.shape))
        return self

    return lambda a, b: _elementwise(apply, a, b, kind), lambda b, a: _elementwise(apply, a, b, kind), in_place


def _difference(a, b):
    _check(_type(a) is not bool or _type(b) is not bool, "TypeError", "arrays of bools cannot be subtracted")
    return a - b


class ndarray:
    _is_sequence = True

    def __init__(self, items, shape, dtype, places=None):
        self._items = items
        self._places = places
        self.shape = shape
        self.dtype = dtype

    def _flat(self):
        return list(self._items) if self._places is None else [self._items[place] for place in self._places]

    def _place(self, position):
        return position if self._places is None else self._places[position]

    def _view(self, positions, shape):
        return ndarray(self._items, shape, self.dtype, tuple([self._place(position) for position in positions]))

    def _store(self, items):
        for position, item in enumerate(items):
            self._items[self._place(position)] = item

    def _set_all(self, value):
        self._store([value] * self.size)

    def __len__(self):
        return self.shape[0]

    def __iter__(self):
        if self._places is None and len(self.shape) == 1:
            return iter(self._items)
        return (self[index] for index in range(len(self)))

    def __contains__(self, item):
        return (self == item).any() if _is_nested(item) else item in self._flat()

    def __getitem__(self, index):
        if _is_number(index) and len(self.shape) == 1:
            return self._items[self._place(index)]
        positions, shape, shared = _selected(self, index)
        if shared and shape:
            return self._view(positions, shape)
        return _made([self._items[self._place(position)] for position in positions], shape, self.dtype)

    def __setitem__(self, index, value):
        if _is_number(index) and len(self.shape) == 1:
            self._items[self._place(index)] = _cast(value.item() if isinstance(value, ndarray) else value, self.dtype)
            return
        positions, shape, _ = _selected(self, index)
        self._view(positions, shape)._store([_cast(item, self.dtype) for item in _stretched(asarray(value), shape)])

    __add__, __radd__, __iadd__ = _arithmetic(lambda a, b: a + b)
    __sub__, __rsub__, __isub__ = _arithmetic(_difference)
    __mul__, __rmul__, __imul__ = _arithmetic(lambda a, b: a * b)
    __truediv__, __rtruediv__, __itruediv__ = _arithmetic(lambda a, b: a / b, float)
    __floordiv__, __rfloordiv__, __ifloordiv__ = _arithmetic(lambda a, b: a // b)
    __mod__, __rmod__, __imod__ = _arithmetic(lambda a, b: a % b)
    __pow__, __rpow__, __ipow__ = _arithmetic(lambda a, b: a**b)
    __and__, __rand__, __iand__ = _arithmetic(lambda a, b: a & b)
    __or__, __ror__, __ior__ = _arithmetic(lambda a, b: a | b)
    __xor__, __rxor__, __ixor__ = _arithmetic(lambda a, b: a ^ b)

    def __eq__(self, other):
        return _elementwise(lambda a, b: a == b, self, other, bool)

    def __ne__(self, other):
        return _elementwise(lambda a, b: a != b, self, other, bool)

    def __lt__(self, other):
        return _elementwise(lambda a, b: a < b, self, other, bool)

    def __le__(self, other):
        return _elementwise(lambda a, b: a <= b, self, other, bool)

    def __gt__(self, other):
        return _elementwise(lambda a, b: a > b, self, other, bool)

    def __ge__(self, other):
        return _elementwise(lambda a, b: a >= b, self, other, bool)

    def __neg__(self):
        return _each(lambda item: -item, self)

    def __abs__(self):
        return _each(abs, self)

    def __invert__(self):
        return _each(lambda item: not item if self.dtype is bool else ~item, self)

    def __matmul__(self, other):
        return self.dot(other)

    def __bool__(self):
        return bool(self.item())

    def __int__(self):
        return int(self.item())

    def __float__(self):
        return float(self.item())

    def __index__(self):
        return self.item()

    def __result__(self):
        return self.item() if self.size == 1 else tuple(self._flat())

    @property
    def size(self):
        return _size(self.shape)

    @property
    def ndim(self):
        return len(self.shape)

    @property
    def T(self):
        return self.transpose()

    def transpose(self):
        _check(len(self.shape) <= 2, "NotImplementedError", "only one or two dimensions can be transposed")
        return self._view([position for line in _lines(self, 0)[0] for position in line], self.shape[::-1])

    def item(self):
        _check(self.size == 1, "ValueError", "the array does not have exactly one item: use any() or all()")
        return self._items[self._place(0)]

    def tolist(self):
        return self._flat() if len(self.shape) == 1 else [row.tolist() for row in self]

    def copy(self):
        return ndarray(self._flat(), self.shape, self.dtype)

    def astype(self, dtype):
        kind = _kind_named(dtype)
        return _each(lambda item: str(item) if dtype is str else _cast(item, kind), self, kind)

    def fill(self, value):
        self._set_all(_cast(value, self.dtype))

    def flatten(self):
        return ndarray(self._flat(), (self.size,), self.dtype)

    def ravel(self):
        return self.reshape(-1)

    def reshape(self, *shape):
        shape = _shape(shape[0]) if len(shape) == 1 else shape
        shape = tuple([self.size // -_size(shape) if length == -1 else length for length in shape])
        _check(_size(shape) == self.size, "ValueError", "the new shape has another size")
        return ndarray(self._items, shape, self.dtype, self._places)

    def diagonal(self):
        rows, columns = self.shape
        return self._view([index * (columns + 1) for index in range(min(rows, columns))], (min(rows, columns),))

    def trace(self):
        return self.diagonal().sum()

    def nonzero(self):
        found = [position for position, item in enumerate(self._flat()) if item]
        axes = [(_size(self.shape[axis + 1 :]), length) for axis, length in enumerate(self.shape)]
        return tuple([ndarray([it // inner % length for it in found], (len(found),), int) for inner, length in axes])

    def sum(self, axis=None):
        return _reduced(sum, self, axis, _wider(self.dtype, int))

    def prod(self, axis=None):
        return _reduced(_size, self, axis, _wider(self.dtype, int))

    def mean(self, axis=None):
        return _reduced(lambda items: sum(items) / len(items), self, axis, float)

    def var(self, axis=None, ddof=0):
        def variance(items):
            return (sum(item * item for item in items) - sum(items) ** 2 / len(items)) / (len(items) - ddof)

        return _reduced(variance, self, axis, float)

    def std(self, axis=None, ddof=0):
        return self.var(axis, ddof) ** 0.5

    def min(self, axis=None):
        return _reduced(min, self, axis, self.dtype)

    def max(self, axis=None):
        return _reduced(max, self, axis, self.dtype)

    def argmin(self, axis=None):
        return _reduced(lambda items: items.index(min(items)), self, axis, int)

    def argmax(self, axis=None):
        return _reduced(lambda items: items.index(max(items)), self, axis, int)

    def any(self, axis=None):
        return _reduced(any, self, axis, bool)

    def all(self, axis=None):
        return _reduced(all, self, axis, bool)

    def cumsum(self, axis=None):
        return _along(lambda items: _running(lambda a, b: a + b, 0, items), self, axis, _wider(self.dtype, int))

    def cumprod(self, axis=None):
        return _along(lambda items: _running(lambda a, b: a * b, 1, items), self, axis, _wider(self.dtype, int))

    def sort(self, axis=-1):
        self._store(_along(sorted, self, axis, self.dtype)._items)

    def argsort(self, axis=-1, kind=None):
        return _along(lambda items: sorted(range(len(items)), key=lambda index: items[index]), self, axis, int)

    def round(self, decimals=0):
        return _each(lambda item: round(item, decimals), self)

    def clip(self, low=None, high=None):
        result = self if low is None else _elementwise(max, self, low)
        return result if high is None else _elementwise(min, result, high)

    def dot(self, other):
        other = asarray(other)
        _check(self.shape[-1] == other.shape[0], "ValueError", "the shapes do not match")
        if len(self.shape) > 1:
            return asarray([row.dot(other) for row in self])
        return (other.T * self).sum(-1)
