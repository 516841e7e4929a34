"""Each public function is called with 0, 1 and 2, here and in CPython."""
import bisect
import copy
import functools
import heapq
import itertools
import math
import operator
import statistics
import string
import types
from abc import ABC, abstractmethod
from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
from dataclasses import asdict, astuple, dataclass, field, replace
from enum import Enum, IntEnum, auto
from typing import ClassVar, List, NamedTuple, Optional


def string_cases(k):
    text = ["hello big World", "ABC", "a1 b"][k]
    return text.title(), text.capitalize(), text.swapcase(), text.isupper(), text.islower(), text[:2].isalnum(), text.isalpha()


def string_pieces(k):
    text = [" a,b,,c ", "", "x  y\nz\n"][k]
    return text.split(), text.split(","), text.split(",", 1), text.split(None, 1), text.splitlines(), text.partition(","), text.rpartition(",")


def string_edits(k):
    text = ["-12", "banana", "  x "][k]
    return text.strip(), text.strip("ab"), text.replace("an", "_"), text.zfill(6), text.center(7, "*"), text.rfind("a"), text.removeprefix("ba")


def bases(k):
    return bin(k - 1), hex(255 * k), oct(8 + k), string.ascii_uppercase[k], string.digits.index(str(k))


def counters(k):
    counts = Counter("abracadabra"[k:])
    counts.update("zz")
    counts.subtract({"a": 1})
    other = Counter(a=k, b=5)
    return counts.most_common(3), counts["q"], dict(counts - other), dict(counts & other), counts.total(), sorted(other.elements())


def default_dicts(k):
    groups, sums = defaultdict(list), defaultdict(int)
    for n in range(4):
        groups[(n + k) % 2].append(n)
        sums[n > k] += n
    ordered = OrderedDict(a=1, b=2, c=3)
    ordered.move_to_end("abc"[k])
    return dict(groups), dict(sums), ordered.popitem(last=False), list(ordered)


def deques(k):
    recent = deque(range(4), maxlen=3)
    recent.append(k)
    recent.appendleft(9)
    line = deque("abcd")
    line.rotate(k - 1)
    line.extendleft("xy")
    return list(recent), line.popleft(), line.pop(), list(line), "a" in line, line[k]


_Pair = namedtuple("_Pair", "left right", defaults=[7])


class _Card(NamedTuple):
    rank: int
    suit: str = "spades"

    def high(self):
        return self.rank > 1


def named_tuples(k):
    pair, cards = _Pair(k), [_Card(2 - k), _Card(rank=1, suit="hearts")]
    left, right = pair._replace(right=k + 1)
    return pair.right, left, right, pair == (k, 7), [tuple(card) for card in sorted(cards)], cards[0].high(), repr(pair), len({pair, _Pair(1)})


@dataclass
class _Hero:
    LIMIT: ClassVar[int] = 5
    name: str
    health: int = 3
    bag: List[int] = field(default_factory=list)
    best: Optional[int] = field(default=None, init=False)

    def __post_init__(self):
        self.health = min(self.health, self.LIMIT)


@dataclass(frozen=True, order=True)
class _Spot:
    x: int
    y: int = 0


def data_classes(k):
    a, b = _Hero("a", 4 + k), _Hero(name="a", health=5)
    same = a == b
    a.bag.append(k)
    try:
        _Spot(k).x = 1
    except AttributeError:
        spot = replace(_Spot(k), y=2)
    return same, asdict(a), b.bag, repr(b), astuple(max(spot, _Spot(1, 3))), len({spot, _Spot(1, 2)})


class _Suit(Enum):
    CLUBS = auto()
    HEARTS = auto()
    SPADES = 10
    PIKES = 10

    @property
    def red(self):
        return self is _Suit.HEARTS


class _Rank(IntEnum):
    LOW = 0
    MIDDLE = 1
    HIGH = 2


class _Side(str, Enum):
    HEADS = "H"
    TAILS = "T"


_Colour = Enum("_Colour", "RED GREEN BLUE")


def enumerations(k):
    suit, rank = list(_Suit)[k], _Rank(k)
    return suit.name, suit.value, suit.red, len(_Suit), _Suit["PIKES"] is suit, str(suit), rank + 1, rank > _Rank.LOW, "abc"[rank], _Side.HEADS == "HT"[k % 2], _Colour(k + 1).name


@functools.lru_cache(maxsize=None)
def _fibonacci(n):
    return n if n < 2 else _fibonacci(n - 1) + _fibonacci(n - 2)


_FIBONACCI = _fibonacci(70)


@functools.total_ordering
class _Hand:
    def __init__(self, value):
        self.value = value

    def __eq__(self, other):
        return self.value == other.value

    def __gt__(self, other):
        return self.value > other.value


def function_tools(k):
    by_distance = functools.cmp_to_key(lambda a, b: abs(a - k) - abs(b - k))
    product = functools.reduce(operator.mul, range(1, k + 3))
    return product, functools.partial(pow, 2)(k), _FIBONACCI, _fibonacci(k + 3), sorted(range(3), key=by_distance), _Hand(k) <= _Hand(1), _Hand(k) < _Hand(1)


def getters(k):
    return sorted([(1, k), (0, 1)], key=operator.itemgetter(1)), operator.attrgetter("x", "y")(_Spot(k)), operator.neg(k)


def copies(k):
    row = [k]
    hero = _Hero("h", 1, row)
    original = {"rows": [row, row], "hero": hero}
    deep, shallow = copy.deepcopy(original), copy.copy(hero)
    deep["rows"][0].append(1)
    shallow.bag.append(2)
    shallow.health = 0
    return deep["rows"], deep["hero"].bag, row, hero.health


def averages(k):
    data = [1, 2, 2 + k, 7]
    return statistics.mean(data) * 1.0, statistics.median(data), statistics.mode(data), statistics.pvariance(data) * 1.0, statistics.fmean(data), statistics.median_low(data)


def heaps(k):
    heap = [5, k, 8, 1, 9, 2]
    heapq.heapify(heap)
    heapq.heappush(heap, 3 - k)
    least = heapq.heappop(heap)
    ordered = [0, 1, 1, 3]
    bisect.insort(ordered, k)
    return least, heap, heapq.nlargest(2, heap), ordered, bisect.bisect_left(ordered, k), bisect.bisect(ordered, k)


class _Strategy(ABC):
    @abstractmethod
    def bet(self, purse): ...


class _Bold(_Strategy):
    def bet(self, purse):
        return purse


def abstract_classes(k):
    return _Bold().bet(k)


class _Level(IntEnum):
    LOW = 1
    HIGH = 2


class _Side(str, Enum):
    HEADS = "h"
    TAILS = "t"


def enums_as_their_values(k):
    level = list(_Level)[k % 2]
    return level in {1, 5}, level in range(2), len({level, 1}), isinstance(level, int), list(_Side)[k % 2].upper()


def named_tuples_are_tuples(k):
    return isinstance(_Pair(k, 1), tuple), isinstance(_Pair(k, 1), list)


def iterators_that_run_out(k):
    items = [4, 5][:k]
    return list(itertools.islice(items, 5)), list(itertools.accumulate(items)), list(itertools.pairwise(items)), next(iter(items), None)


def shared_iterators(k):
    first, second = itertools.tee(iter(range(k + 2)))
    next(second)
    return list(zip(first, second)), list(itertools.zip_longest(*[iter(range(k + 2))] * 2))


def groups_that_were_passed(k):
    return [(key, list(group)) for key, group in list(itertools.groupby([0, k, 1]))]


def string_ranges(k):
    text = ["a,b,,c", " x  y ", "b"][k]
    return text.rsplit(",", 1), text.rsplit(None, 1), text.count(",", 2), text.startswith("b", 2), text.find(",", 0, 1), text.translate(str.maketrans("ab", "ba", ","))


def namespaces(k):
    hero = types.SimpleNamespace(health=5, bag=[])
    hero.health -= k
    hero.level = 2
    return hero.health, hero.bag, hero.level


class _Base:
    def __add__(self, other):
        return "base"


class _Derived(_Base):
    def __radd__(self, other):
        return "derived"


def subclass_operand_first(k):
    return _Base() + [_Base(), _Derived(), 1][k]


def roots_and_logarithms(k):
    n = [50, 49, 3][k]
    rounded = int(n**0.5), math.ceil(math.sqrt(n)), round(math.sqrt(n), 2), int((math.sqrt(8 * n + 1) - 1) / 2), int(-math.sqrt(n))
    return rounded, math.sqrt(n).is_integer(), math.sqrt(n) <= 7, n ** (1 / 2) % 1 == 0, math.ceil(math.log2(n)), int(math.log10(1 / n)), math.log(2, 4) == 0.5


def counter_signs(k):
    counts = Counter("aab")
    counts.subtract("b" * k + "c")
    return -counts, +counts, repr(counts), counts.keys() >= {"a"}, (defaultdict(int, a=1) | {"b": k})["c"]
