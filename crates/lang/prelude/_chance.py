"""The draws that every source of chance is made of, and shuffled lists that are dealt only when they are looked at."""

from _engine import (
    _alike,
    _check,
    _count,
    _denominator,
    _done,
    _enabled,
    _fork,
    _gcd,
    _get,
    _holds_plain,
    _in_scalars,
    _is_subclass,
    _len,
    _may_be_undealt,
    _model_kind,
    _node,
    _numerator,
    _push,
    _quotient,
    _random,
    _refuse,
    _set,
    _simulating,
    _surely_int,
    _type,
    _unlikely,
)
from _objects import _is_fixed
from _sorting import _comes_before, _sort

# The solver's kinds of node.
_CHANCE, _MAX, _MIN, _EACH, _MEX = 0, 1, 2, 3, 4


def _between(low, high):
    """A uniform integer from `low` up to but not including `high`, which is above it."""
    if _simulating():
        return low + _random(high - low)
    _node(_CHANCE)
    for number in _count(low, high, 1):
        if _fork(1, number):
            return number
    _done()


def _one_of(kind, options):
    """`options` is a list, tuple or range with nothing undealt."""
    _node(kind)
    for option in options:
        if _fork(1, option):
            return option
    _done()


def _is_listed(items):
    """Whether `items` is a tuple, or a list with nothing undealt."""
    return _type(items) is tuple or (_type(items) is list and not _may_be_undealt(items))


def _listed(items):
    return items if _is_listed(items) else [item for item in items]


def _flip(yes, total):
    """True in `yes` cases out of `total`, of which some are and some aren't."""
    if _simulating():
        return (_random(total) if _surely_int(total) else _random(0) * total) < yes
    _node(_CHANCE)
    if _fork(yes, True):
        return True
    if _fork(total - yes, False):
        return False
    _done()


def _numerators(weights):
    """For weights such as `k / n` and `1 - k / n`, their numerators. Other weights stay as they are."""
    if not _in_scalars(weights) or not 1 < _len(weights) <= 8 or _quotient(_get(weights, 0)) is None:
        return weights
    unit, numerators = _quotient(_get(weights, 0))[1], []
    for weight in weights:
        parts = _quotient(weight)
        if parts is None:
            return weights
        if (parts[1] != unit) | (unit <= 0):
            _unlikely()
            return weights
        _push(numerators, parts[0])
    return numerators


def _weighted(options, weights):
    """Two lists or tuples of one length."""
    weights = _numerators(weights)
    scale, total = 1, 0
    for weight in weights:
        _check(weight >= 0, "ValueError", "a weight is negative")
        total += weight
        if not _surely_int(weight) and not _simulating():
            scale *= _denominator(weight) // _gcd(scale, _denominator(weight))
    _check(total > 0, "ValueError", "the total of the weights must be above zero")
    if _simulating():
        point, place = _random(total) if _surely_int(total) else _random(0) * total, 0
        for index in _count(0, _len(weights) - 1, 1):
            point -= _get(weights, index)
            place += point >= 0
        return _get(options, place)
    _node(_CHANCE)
    for index in _count(0, _len(weights), 1):
        weight, option = _get(weights, index), _get(options, index)
        if weight > 0 and _fork(_numerator(weight * scale), option):
            return option
    _done()


def _has_players():
    return _model_kind() == "duel" or _model_kind() == "score"


class _Deck:
    """What is left of a shuffled list: its different cards, and how many there are of each."""

    def __init__(self, cards, counts):
        self.cards = cards
        self.counts = counts

    def deal(self):
        _node(_CHANCE)
        for index in _count(0, _len(self.counts), 1, 0):
            count, card = _get(self.counts, index), _get(self.cards, index)
            if count > 0 and _fork(count, card):
                _set(self.counts, index, count - 1)
                return card
        _done()


class _Undealt:
    """A place in a shuffled list. Once something has looked at it, it has a card and no deck."""

    def __init__(self, deck):
        self.deck = deck


def _rt_look(item):
    if _surely_int(item) or not _is_subclass(_type(item), _Undealt):
        return item
    deck = item.deck
    if deck is not None:
        item.card = deck.deal()
        item.deck = None
    return item.card


class _InOrder:
    def __init__(self, card):
        self.card = card

    def __lt__(self, other):
        return _comes_before(self.card, other.card)


def _is_alike(a, b):
    """Whether nothing can tell two cards apart."""
    if _type(a) is tuple and _type(b) is tuple:
        return _len(a) == _len(b) and all(_is_alike(x, y) for x, y in zip(a, b))
    return a is b


def _shuffled(population, length):
    """A list of `length` items drawn from `population` without replacement."""
    items = [item for item in _in_any_order(population)]
    if _simulating():
        for place in _count(0, length, 1, 0):
            other = _between(place, _len(items))
            items[place], items[other] = items[other], items[place]
        return items[:length]
    if _type(population) is not range:
        _sort(items, None if _holds_plain(items) else _InOrder, False)
    cards, counts = [], []
    for item in items:
        if cards and _is_alike(cards[-1], item):
            counts[-1] += 1
        else:
            _push(cards, item)
            _push(counts, 1)
    places = _alike(cards)
    if places is not None:
        for index in _count(0, _len(cards), 1):
            if places[index] != index:
                counts[places[index]] += counts[index]
        kept = [index for index in _count(0, _len(cards), 1) if places[index] == index]
        cards, counts = [cards[index] for index in kept], [counts[index] for index in kept]
    deck = _Deck(cards, counts)
    places = [_Undealt(deck) for _ in _count(0, length, 1, 0)]
    # Players see a sample, but not the order of a whole list.
    if length < _len(items) if _has_players() else not _enabled("shuffles"):
        return [card for card in places]
    return places


def _in_any_order(items, are_tied=None):
    """For a reader to which the order of `items` makes no difference. A whole deck is read without dealing it.

    `are_tied(a, b)` tells of two objects whether the reader goes by their order after all.
    """
    if _type(items) is not list or not _may_be_undealt(items):
        return items
    deck, places = None, 0
    for index in _count(0, _len(items), 1, 0):
        item = _get(items, index)
        if _type(item) is _Undealt and item.deck is not None:
            deck = item.deck if deck is None else deck
            places += item.deck is deck
    whole = deck is not None and places == sum(deck.counts) and _are_distinct(items, deck)
    cards = []
    for index in _count(0, _len(items), 1, 0):
        item = _get(items, index)
        if not (whole and _type(item) is _Undealt and item.deck is deck):
            _push(cards, _rt_look(item))
    if whole:
        for index in _count(0, _len(deck.counts), 1, 0):
            for _ in _count(0, deck.counts[index], 1, 0):
                _push(cards, deck.cards[index])
    return items if whole and are_tied is not None and _has_tie(cards, are_tied) else cards


def _has_tie(cards, are_tied):
    if all(_is_fixed(card) for card in cards):
        return False
    pairs = ((cards[low], cards[high]) for high in _count(0, _len(cards), 1, 0) for low in _count(0, high, 1, 0))
    return any(not _is_alike(a, b) and are_tied(a, b) for a, b in pairs)


def _are_distinct(items, deck):
    """Whether no undealt place of `deck` is twice in `items`."""
    for index in _count(0, _len(items), 1, 0):
        item = _get(items, index)
        if _type(item) is _Undealt and item.deck is deck:
            for other in _count(0, index, 1, 0):
                if _get(items, other) is item:
                    return False
    return True


def _check_slice(items, part):
    if _has_players() and _may_be_undealt(items) and (part.start is not None or part.stop is not None):
        _refuse(
            "it is unclear whether players see the cards in this slice of a shuffled list",
            "deal them one at a time, with `deck.pop()`",
        )
