"""Each public function is called with 0, 1 and 2, here and in CPython."""
SIDES = 6
_calls = 0
len_before = len([1, 2])
_TABLE = {}
for _row in range(3):
    _TABLE[_row] = [_row * column for column in range(3)]


def unpacking(k):
    a, *b, c = range(k + 2)
    (d, e), [f, *g] = (k, 1), "xyz"
    items = [0, 1, 2]
    k, items[k] = 2 - k, 9
    x = y = [k]
    x += [1]
    return a, b, c, d, e, f, g, items, y, [*b, 5, *g], (*items, k), {**{"a": 1}, "b": k, **{"a": 2}}


def swaps(k):
    a, b = k, 5
    a, b = b, a + b
    a, b = a + 1, b + 1
    grid = [1, 2, 3]
    grid[0], grid[k] = grid[k], grid[0]
    return a, b, grid


def loops_with_else(k):
    found = []
    for n in range(3):
        if n == k + 1:
            break
        if n == k:
            continue
        found.append(n)
    else:
        found.append("else")
    while k:
        k -= 1
        if k == 1:
            break
    else:
        found.append("done")
    return found, n


def walrus(k):
    x = k
    pair = (x, (x := x + 1), x)
    squares = [y for n in range(4) if (y := n * n) > k]
    return pair, squares, y, k + (k := 5)


def closures(k):
    def counter():
        count = k

        def step(by=1):
            nonlocal count
            count += by
            return count

        return step

    a, b = counter(), counter()
    late, early = [lambda: n for n in range(3)], [lambda n=n: n for n in range(3)]
    return a(), a(2), b(), late[k](), early[k]()


def _bump():
    global _calls
    _calls += 1
    return _calls


def globals_and_order(k):
    before = _calls
    values = [_bump() for _ in range(k)]
    return [value - before for value in values], _TABLE[k], len_before, 0 < _bump() - before <= k + 1 < 3


def _parameters(a, /, b=2, *rest, c, d=4, **more):
    return a, b, rest, c, d, more


def arguments(k):
    return _parameters(k, c=3), _parameters(*[1, k, 3], **{"c": k, "a": 0}), _parameters(1, d=k, c=0, b=7)


def _evens(limit):
    for n in range(0, limit, 2):
        if n > 4:
            return
        yield n


def _twice(limit):
    yield from _evens(limit)
    yield from "ab"


def generators(k):
    source = _evens(9)
    lazy = (n + k for n in source)
    return next(source), list(lazy), list(_twice(k * 3)), next(source, None)


def comprehensions(k):
    n = "kept"
    table = {a: [b for b in range(a) if b != k] for a in range(3)}
    return table, sorted({a * b for a in range(3) for b in range(a, 3) if a + b > k}), n


def exceptions(k):
    log = []
    try:
        try:
            log.append([1, 2][k] // (1 - k))
        except (KeyError, ZeroDivisionError):
            log.append("inner")
            raise
        else:
            log.append("else")
        finally:
            log.append("finally")
    except LookupError:
        log.append("lookup")
    except Exception as error:
        log.append(type(error).__name__)
    return log


def _leave(k, log):
    for n in range(3):
        try:
            try:
                if n == k == 0:
                    continue
                if n == k == 1:
                    break
                if n == k:
                    return "returned"
            finally:
                log.append(n)
        finally:
            log.append("outer")
    return "ended"


def finally_on_every_exit(k):
    log = []
    return _leave(k, log), log


class _Bust(Exception):
    def __init__(self, total):
        super().__init__("bust")
        self.total = total


def own_exceptions(k):
    try:
        assert k != 1, "one"
        if k:
            raise _Bust(k + 20)
    except _Bust as bust:
        return bust.total, str(bust)
    except AssertionError as error:
        return str(error)
    return None


class _Manager:
    def __init__(self, log, swallow):
        self.log, self.swallow = log, swallow

    def __enter__(self):
        return len(self.log)

    def __exit__(self, kind, error, trace):
        self.log.append(kind is None)
        return self.swallow


def with_statement(k):
    log = []
    with _Manager(log, True) as a, _Manager(log, False):
        log.append(a + 2 // k)
    return log


class _Point:
    __match_args__ = ("x", "y")

    def __init__(self, x, y):
        self.x, self.y = x, y


def _describe(value):
    match value:
        case 0 | None:
            return "nothing"
        case int(n) if n > 1:
            return n
        case [first, *rest] if rest:
            return first, rest
        case (only,) | [only, _]:
            return only
        case {"key": inner, **others}:
            return inner, others
        case _Point(0, y=y) | _Point(y, _):
            return y
        case str() as text:
            return text + "!"
        case _:
            return "other"


def matching(k):
    return [_describe(value) for value in (k, [k], (1, k, 3), {"key": k, "b": 1}, _Point(k, 7), "ab", None)]


class _Animal:
    SIDES = SIDES
    made = 0

    def __init__(self, legs):
        self.__legs = legs

    @property
    def legs(self):
        return self.__legs

    @legs.setter
    def legs(self, legs):
        self.__legs = max(legs, 0)

    @staticmethod
    def double(n):
        return 2 * n

    @classmethod
    def biped(cls):
        return cls(2)

    def sound(self):
        return "..."

    def __lt__(self, other):
        return self.legs < other.legs

    def __add__(self, other):
        return _Animal(self.legs + other)

    __radd__ = __add__


class _Dog(_Animal):
    def __init__(self, legs):
        super().__init__(legs + 2)
        self.__legs = "own"

    def sound(self):
        return super().sound() + "woof"


def classes(k):
    dog = _Dog(k)
    dog.legs -= 3
    pets = sorted([dog, _Animal.biped(), _Dog.biped(), 1 + _Animal(k)])
    return [pet.legs for pet in pets], [pet.sound() for pet in pets], dog.double(k), dog.SIDES, isinstance(dog, _Animal)


def _logged(function):
    def wrapper(*arguments, **keywords):
        return ["logged", function(*arguments, **keywords)]

    return wrapper


@_logged
def _decorated(n):
    return n + 1


def decorators(k):
    return _decorated(k), _decorated(n=k)


def deletion(k):
    items, table = [0, 1, 2, 3], {0: 0, 1: 1, 2: 2}
    del items[k], table[k], items[:1]
    name = k
    del name
    try:
        return name
    except NameError:
        return items, table


def formatting(k):
    n = 1234 * k - 5
    return (
        f"{k} {n:>7,} {n:+06d} {k / 8:.2f} {k / 4:.0%} {'ab':*^6} {k=} {'x'!r} {k:{k + 1}b}",
        "{} {name} {0:3d} {{}}".replace("{0", "{").format(k, n, name="n"),
        "%d%% %-4s| %5.1f %03d" % (k, "ab", k / 4, n),
    )


def printing(k):
    items = [1, 2, 3]
    print("popped", items.pop(k), f"{items[7:]}", end="")
    message = f"{len(items)} left"
    print(message)
    return items
