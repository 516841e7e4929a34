"""More templates, in the notation of `grammar`: the rarer syntax, and the library module by module."""

from .grammar import Templates

# fmt: off
DATA: Templates = {
    "big": {
        "int": [
            "((<int> + <2**62|2**63|-2**63|2**31|2**64>) % 11)", "(<int> * <2**61|2**62|3**39> // 2**60)",
            "((<int> + 2**63 - 2) > <int> + 2**63 - 3)", "((<int> % 7 << <60..64>) >> 61)",
            "(3 ** (<int> % 3 + 39) % 5)", "(abs(<int> - 2**63) % 9)",
            "((-2**63 + <int> % 2) // (<int> % 2 * 2 - 1) % 7)", "((<int> * 2**62) & 2**63 > 0)",
            "((<int> ^ -2**63) % 5)", "((<int> * 0x9E3779B97F4A7C15 & 0xFFFFFFFFFFFFFFFF) >> 61)",
            "(<int> >> <63|64|70>)", "(<int> - 2**64).bit_<length|count>()", "len(str(<int> * 10**18))",
        ],
        "statement": [
            "<+wide> = <int> * <2**30|2**40|2**61>\ntotal += <branch>\ntotal += <=> % 13",
            "<+wide> = 1\nfor _ in range(<int> % 3 + 1):\n    <=> *= 2**31 + <0..3>\ntotal += <=> % 7",
        ],
    },
    "math": {
        "int": [
            "math.<comb|perm>(<int> % 6, <int> % 4)", "math.factorial(<int> % 4)", "math.lcm(<int> % 5, <int> % 4)",
            "math.prod([<int> % 3, <int>])", "math.<trunc|floor|ceil>(<int> / <2..4>)", "round(<int> * 5, -1)",
            "int(round(<int> / 8, 2) * 100)", "(<int>).bit_count()", "(<int> // (<int> or 1))",
            "(<int> % (<int> or 2))", "pow(<int> % 6 + 1, -1, 7)", "int(math.fabs(<int>))",
            "int(math.copysign(2, <int>))", "(+<int>)", "int(math.sqrt((<int>) ** 2))", "int(math.fmod(<int>, 3))",
            "(<int> / 6).<numerator|denominator>", "operator.<add|sub|xor|and_|or_>(<int>, <int>)",
            "operator.<neg|invert>(<int>)", "(<bool> * <int>)", "min(<int>, <math.inf|sys.maxsize>)",
            "max(-math.inf, <int>)", "divmod(<int>, <-3|2>)[<0..1>]", "int(<int> / 2 // (<int> % 3 + 0.5))",
            "(<bool> - <bool>)",
        ],
        "bool": [
            "operator.<lt|ge|ne>(<int>, <int>)", "(<bool> <&|^> <bool>)", "(<bool> == <int>)", "(<bool> | <bool>)",
        ],
        "statement": ["<@int> <//=|%=> <2..3>", "<@int> <&=|^=> <int>", "<@int> *= <-1..2>", "<@int> >>= 1"],
    },
    "syntax": {
        "int": [
            "spread(<int>, *[<int>, <int>][:<int> % 3], last=<int>)", "spread(<int>, **{'last': <int>, 'more': <int>})",
            "doubled(<int>)", "(lambda a, b=<int>, *, c=1: a - b + c)(<int>)",
            "len([*range(<int> % 3), <int>, *(1, 2)])",
            "sum(a * b for a in range(<int> % 3) for b in range(a, 3) if a != b)", "sum(chained(<int> % 3))",
            "(<int> < <int> != <int> >= 0)", "(<int> and <int> or <int>)", "parity(<int> % 5)", "classify(<int>)",
            "classify((<int>, <int>))", "classify([<int>] * (<int> % 4))",
            "classify({'k': <int>} if <bool> else None)", "len(range(<int>, <int>, <-2|-1|2|3>))",
            "range(-9, 9, 2)[<int> % 9 - 4]", "sum(reversed(range(<int> % 4)))", "early(<int>)",
            "sum(range(7)[<int>:<int>])",
        ],
        "statement": [
            "with Guard(<bool>) as guard:\n<block>\n    total += checked(<int>)\ntotal += guard.exits",
            "match <int>:\n    case 0 | 1:\n        total += 3\n    case v if v > 3:\n        total -= v\n"
            "    case _:\n        total += <branch>",
            "<+int> = <+int> = <int>", "(<+int>, <+int>), [<+int>] = (<int>, <int>), [<int>]", "<+int>: int = <int>",
            "<+int>, *middle, <+int> = range(<int> % 3 + 2)\ntotal += len(middle)",
            "gone = <int>\nif <bool>:\n    del gone\ntry:\n    total += gone\nexcept NameError:\n    total += 5",
            "<+counter> = 0\nwhile <=> < 2:\n    <=> += 1\n<loop>\nelse:\n<block>",
            "<+counter> = 0\nwhile True:\n    <=> += 1\n    if <=> > 2 or <bool>:\n        break\n<loop>",
            "late = [lambda: v for v in range(<int> % 3 + 1)]\ntotal += late[0]()",
            "try:\n    try:\n        total += checked(<int>)\n    except ValueError as error:\n"
            "        raise Foul(error.args[0]) from error\nexcept Foul as foul:\n    total += foul.cost",
            "<+iterator> = iter(range(<int> % 3 + 1))\ntotal += next(<=>) + <branch>\ntotal += next(<=>, 7)",
            "<+iterator> = chained(<int> % 3)\ntotal += next(<=>) + <branch>\ntotal += sum(<=>)",
            "try:\n    total += (4, 5, 6)[<int>]\nexcept IndexError:\n    total -= 1",
        ],
    },
    "classes": {
        "int": [
            "(Vector(<int>, <int>) <+|-> Vector.unit(<int>))[<0..1>]", "sum(<int> * Vector(<int>, 1))",
            "len({Vector(<int> % 2, 0), Vector(<int> % 2, 0)})", "Vector(<int>, <int>)(<int>)", "Vector.clamp(<int>)",
            "max(Vector(<int>, 1), Vector(<int>, 2)).y", "getattr(Vector(<int>, 2), <'x'|'y'|'z'>, 5)",
            "abs(-Vector(<int>, <int>))", "sorted([Card(<int>, 1), Card(<int>)])[0].suit",
            "(Level(<int> % 3 + 1) <+|&|%> 2)",
            "sum(dataclasses.astuple(dataclasses.replace(Card(<int>), suit=<int>)))", "Step(<int>).far()",
            "(Both if <bool> else Left)().side(<int>)", "{Card(0): 3}.get(Card(<int> % 2), 1)",
        ],
        "bool": [
            "(Vector(<int>, 1) <==|!=> Vector(<int>, 1))", "(Vector(<int>, 1) >= Vector(<int>, <int>))",
            "bool(Vector(<int> % 2, 0))", "(<int> in Vector(<int>, 2))", "(type((Both if <bool> else Left)()) is Left)",
        ],
        "statement": [
            "<+gauge> = Gauge()\n<=>.level = <int>\n<=>.half += <branch>\ntotal += <=>.level + <=>.first",
            "<+vector> = other = Vector(<int>, 0)\n<=> += Vector(<branch>, 1)\ntotal += other.x + <=>.x",
            "<+node> = None\nfor v in range(<int> % 3):\n    <=> = Link(v + <branch>, <=>)\n"
            "while <=>:\n    total += <=>.item\n    <=> = <=>.rest",
        ],
    },
    "mixed": {
        "mixed": ["(<mixed> if <bool> else <mixed>)", "[<int>, None, 'a', (1, <int>), True, 0.5][<int> % 6]", "<int>"],
        "int": ["classify(<mixed>)", "[<mixed>, <mixed>].count(<mixed>)", "len({<mixed>: 1, <mixed>: 2})"],
        "bool": ["(<mixed> <==|!=> <mixed>)", "bool(<mixed>)", "isinstance(<mixed>, <int|bool|str|tuple|(int, str)>)"],
        "statement": ["<+mixed> = <mixed>", "<@mixed> = <mixed>"],
    },
    "text": {
        "str": [
            "<str>[<int>:<int>]", "(<str> * (<int> % 3))[:4]", "(<str>).<title|capitalize|swapcase>()",
            "(<str>).<center|ljust|rjust>(<int> % 5, '.')", "str(<int>).zfill(3)", "<bin|hex|oct|repr>(<int>)",
            "format(<int>, <'03d'|'b'|'x'|'.1f'|'+d'|'^4'>)", "('%d:%s' % (<int>, <str>))",
            "'{1}{0}'.format(<int>, <str>)", "f'{<@int>:2}{<@str>!r}'",
            "(<str>).<strip|lstrip|rstrip|removeprefix|removesuffix>(<'H'|'aT'>)",
            "(<str>).<partition|rpartition>('T')[<0..2>]", "(<str>).join((<str>).split(<'H'|'a'|None>))[:5]",
            "chr(97 + <int> % 3)", "string.ascii_uppercase[<int> % 26]", "str([<int>, <bool>, <str>])",
            "max(<str>, <str>)",
        ],
        "int": [
            "(<str>).<rfind|find|count>(<str>)", "int(str(<int>))", "int(bin(<int> % 8)[2:], 2)", "len(set(<str>))",
        ],
        "bool": ["(<str>).<isdigit|isalpha|isupper|islower|isalnum|isspace>()", "(<str>).startswith(('H', 'a'))"],
    },
    "sequences": {
        "list": [
            "(<list>[<int>:<int>] or [1])", "(<list>[<int>::<-1|-2|2>] or [2])", "list(reversed(<list>))",
            "[*<list>, <int>]", "(list(filter(None, <list>)) or [1])", "list(map(max, <list>, <list>))",
            "list(tuple(<list>)[::-1])", "heapq.<nlargest|nsmallest>(2, <list>)",
            "list(itertools.chain(<list>, <list>))[1:4]", "list(itertools.islice(itertools.cycle(<list>), 1, 4))",
            "[k for k, _ in itertools.groupby(<list>)]", "[len(list(g)) for _, g in itertools.groupby(<list>)]",
            "statistics.multimode(<list>)",
            "[0, *itertools.<takewhile|dropwhile|filterfalse>(lambda v: v > 1, <list>)]",
            "[b - a for a, b in itertools.pairwise([0, *<list>])]", "[1, *itertools.compress(<list>, <list>)]",
            "[a + b for a, b in itertools.zip_longest(<list>, <list>, fillvalue=1)]",
            "list(itertools.starmap(min, zip(<list>, itertools.count(<int>))))", "list(next(zip(*[<list>, <list>])))",
            "[v for _, v in sorted(enumerate(<list>, <int>), key=operator.itemgetter(1))]",
            "sorted(<list>, key=functools.cmp_to_key(lambda a, b: a % 2 - b % 2))",
        ],
        "int": [
            "bisect.bisect_<left|right>(sorted(<list>), <int>)", "functools.reduce(lambda a, b: a - b, <list>, <int>)",
            "functools.partial(max, <int>)(<int>)", "statistics.<mode|median_low|median_high>(<list>)",
            "cached(<int> % 6)", "int(statistics.<mean|median|pvariance>([v / 1 for v in <list>]) * 4)",
            "min(<list>, key=lambda v: v % 2)",
            "list(itertools.<permutations|combinations_with_replacement>([5, *<list>[:2]], 2))[1][1]",
            "sum(a > b for a, b in itertools.product(<list>[:2], repeat=2))", "<@list>[-(<@int> % len(<=>)) - 1]",
        ],
        "statement": [
            "heapq.heapify(<@list>)\nheapq.heappush(<=>, <int>)\ntotal += heapq.heappop(<=>)",
            "total += heapq.<heappushpop|heapreplace>(<@list>, <int>)", "bisect.insort(<@list>, <int>)",
            "<@list>.extend(<list>[:2])", "if len(<@list>) > 1:\n    del <=>[<0|-1|1:|1::2>]", "<@list> *= <1..2>",
            "<@list>[<int>:<int>] = <list>[:2]", "<@list>.clear()\n<=>.append(3)",
            "<@list>.sort(key=abs, reverse=<bool>)",
            "for v in <@list>:\n    if v % 2 and len(<=>) > 1:\n        <=>.remove(v)",
            "try:\n    total += <@list>.<index|pop>(<int>)\n    <=>.append(1)\nexcept (IndexError, ValueError):\n"
            "    total -= 1",
        ],
    },
    "mappings": {
        "dict": [
            "{**<dict>, <int>: <int>}", "(<dict> | <dict>)", "dict.fromkeys(range(<int> % 3), <int>)",
            "(<dict>).copy()", "dict(zip((<int>, <int>), (1, 2)))",
            "dict(Counter([<int>, <int>]) <+|-|&> Counter(<dict>))",
            "dict(sorted((<dict>).items(), key=lambda item: -item[1]))", "dict(reversed((<dict>).items()))",
        ],
        "set": [
            "set((<set>).<union|intersection|difference|symmetric_difference>([<int>, 1]))", "set(<dict>)",
            "set(frozenset(<set>) | {<int>})", "set((<dict>).keys() & <set>)",
        ],
        "int": [
            "Counter(<dict>)[<int>]", "Counter(<dict>).total()", "max(<dict>, key=abs, default=1)",
            "{(0, 1): 4, (1, 1): 2}.get((<int> % 2, <int> % 2), 0)", "len({frozenset(<set>), frozenset(<set>)})",
        ],
        "bool": ["(<set>).<isdisjoint|issubset|issuperset>(<set>)", "(<set> > <set>)", "(<int> in (<dict>).values())"],
        "statement": [
            "<@dict>.update(<dict>)", "if <@dict>:\n    total += <=>.popitem()[<0..1>]",
            "<@set>.update([<int>, <int>])", "<@set> <&=|-=|^=> <set>",
            "try:\n    <@set>.remove(<int>)\nexcept KeyError:\n    total += 1",
            "try:\n    del <@dict>[<int>]\nexcept KeyError:\n    total += 1", "<@set>.clear()",
            "<+order> = OrderedDict.fromkeys(range(3))\n<=>.move_to_end(<branch> % 3, <bool>)\n"
            "total += <=>.popitem(False)[0]",
            "<+groups> = defaultdict(list)\nfor v in range(2):\n    <=>[<branch> % 2].append(v)\ntotal += len(<=>[1])",
            "<+tally> = Counter()\n<=>.update([<branch>, <int>])\n<=>.subtract([1])\n"
            "total += len(list(<=>.elements()))",
        ],
    },
    "arrays": {
        "array": [
            "np.roll(<array>, <int>)", "np.flip(<array>)", "<array>[::-1]", "np.clip(<array>, 0, <1..3>)",
            "np.sign(<array>)", "np.<maximum|minimum|subtract>(<array>, <array>)",
            "np.diff(np.append(<array>, <int>))", "(<array> // 2)", "np.concatenate([<array>, <array>])[2:5]",
            "np.bincount(<array> % 3, minlength=3)", "np.full(3, <int>)", "<array>[<array> % 3]",
            "np.vstack([<array>, <array>]).<sum|max>(axis=0)", "(<array> > 1).astype(int)",
            "(<array> % 3 @ np.eye(3, dtype=int))", "np.<tile|repeat>(<array>, 2)[1:4]", "np.cumprod(<array> % 3)",
            "(np.diag(<array>[:, np.newaxis] * <array>) % 5)", "np.arange(6).reshape(3, 2).T[<int> % 2]",
        ],
        "int": [
            "int(np.dot(<array> % 4, <array>))", "int(np.<ptp|argmin|count_nonzero|median>(<array>))",
            "int(np.searchsorted(np.sort(<array>), <int>))", "int(np.flatnonzero(<array>).sum())",
            "len(np.<union1d|intersect1d|setdiff1d>(<array>, <array>))", "(<array>).tolist()[<int> % 3]",
            "int(np.delete(<array>, <int> % 3)[0])", "int(np.logical_<and|or|xor>(<array>, <array>).sum())",
        ],
        "bool": ["np.array_equal(<array>, <array>)", "bool((~(<array> > 0) & (<array> < 2)).any())"],
        "statement": [
            "<@array>[<=> > 1] = <int>", "<@array>[1:] = <array>[:2]", "view = <@array>[1:]\nview[0] += <int>",
            "<@array>.sort()", "<@array>[[0, 2]] += <int>", "for <+int> in map(int, <array>[:2]):\n<loop>",
        ],
    },
}
# fmt: on

# The features whose types these ones work on.
NEEDS = {
    "grid": {"list"},
    "array": {"list"},
    "text": {"str"},
    "sequences": {"list"},
    "mappings": {"dict", "set"},
    "arrays": {"array", "list"},
}

DEFINITIONS = {
    "spread": "def spread(a, /, *rest, last=0, **more):\n    return a + sum(rest) - last + 2 * len(more)",
    "doubled": """def twice(function):
    @functools.wraps(function)
    def wrapper(*values):
        return 2 * function(*values)
    return wrapper

@twice
def doubled(v):
    return v % 3""",
    "chained": "def chained(k):\n    yield k\n    if k:\n        yield from chained(k - 1)\n    yield from (1, 2)",
    "parity": "def parity(k):\n    return 1 if k == 0 else odd(k - 1)\n\n"
    "def odd(k):\n    return 0 if k == 0 else parity(k - 1)",
    "cached": "@functools.cache\ndef cached(k):\n    return 1 if k < 2 else cached(k - 1) + cached(k - 2)",
    "early": """def early(k):
    for v in range(3):
        try:
            if v == k:
                return v
            continue
        finally:
            if v + k == 3:
                break
    return -v""",
    "classify": """def classify(thing):
    match thing:
        case None | True:
            return 1
        case int(v) if v > 1:
            return v
        case str():
            return 2
        case [a, b] if a == b:
            return 3
        case [a, *rest]:
            return a + len(rest)
        case {'k': 1 | 2 as v}:
            return -v
    return 0""",
    "Foul": "class Foul(Exception):\n    def __init__(self, cost):\n        super().__init__()\n"
    "        self.cost = cost",
    "Guard": """class Guard:
    def __init__(self, lenient):
        self.exits = int(lenient)

    def __enter__(self):
        return self

    def __exit__(self, kind, error, trace):
        self.exits += 1 if kind is None else 3
        return kind is ValueError""",
    "Vector": """@functools.total_ordering
class Vector:
    def __init__(self, x, y): self.x, self.y = x, y
    @classmethod
    def unit(cls, k): return cls(k % 2, 1 - k % 2)
    @staticmethod
    def clamp(v): return max(0, min(v, 2))
    def __add__(self, other): return Vector(self.x + other.x, self.y + other.y)
    def __neg__(self): return Vector(-self.x, -self.y)
    def __sub__(self, other): return self + -other
    def __rmul__(self, k): return Vector(k % 3 * self.x, k % 3 * self.y)
    def __abs__(self): return abs(self.x) + abs(self.y)
    def __eq__(self, other): return (self.x, self.y) == (other.x, other.y)
    def __lt__(self, other): return (self.x, self.y) < (other.x, other.y)
    def __hash__(self): return hash((self.x, self.y))
    def __bool__(self): return abs(self) > 0
    def __getitem__(self, at): return (self.x, self.y)[at]
    def __iter__(self): return iter((self.x, self.y))
    def __call__(self, v): return self.x * (v % 2) + self.y""",
    "Card": "@dataclasses.dataclass(frozen=True, order=True)\nclass Card:\n    rank: int\n    suit: int = 2",
    "Level": "class Level(enum.IntEnum):\n    LOW = enum.auto()\n    MIDDLE = enum.auto()\n    HIGH = enum.auto()",
    "Step": "class Step(typing.NamedTuple):\n    size: int\n    times: int = 2\n\n"
    "    def far(self):\n        return self.size * self.times",
    "Link": "class Link:\n    def __init__(self, item, rest):\n        self.item, self.rest = item, rest",
    "Left": """class Base(abc.ABC):
    BONUS = 1
    def side(self, v): return v + self.BONUS

class Left(Base):
    def side(self, v): return super().side(v % 3)

class Right(Base):
    BONUS = 2
    def side(self, v): return -super().side(v)

class Both(Left, Right):
    pass""",
    "Gauge": """class Clamped:
    def __get__(self, owner, cls): return owner.raw
    def __set__(self, owner, value): owner.raw = max(0, min(value, 4))

class Gauge:
    level = Clamped()
    @property
    def half(self): return self.level // 2
    @half.setter
    def half(self, value): self.level = 2 * value
    @functools.cached_property
    def first(self): return self.level + 1""",
}
