"""The oracle for plays that repeat a generated round, as the loops of `grammar` do."""

import functools
import itertools
from fractions import Fraction

from ..chains import total_reward
from .replay import TooLargeError, law, outcomes, tree

MOST_OUTCOMES = 1500


def cycle(source):
    """Improves the players' strategies until the values that they lead to are the values that they go by."""
    plays = functools.cache(lambda n, m: tree(source, {"n": n, "m": m}))
    states, values = [(0, 0)], {}

    def worth(results):
        return sum(mass * (gain + values.get((a, b), 0)) for (a, b, gain), mass in results.items())

    def steps(n, m):
        stop, results = Fraction(1, n + 2), outcomes(plays(n, m), worth)
        return [(stop, m, None), *(((1 - stop) * mass, gain, (a, b)) for (a, b, gain), mass in results.items())]

    for state in states:
        states += sorted({result[:2] for result in ends(plays(*state))} - set(states))
    for _ in range(8):
        chain = {state: steps(*state) for state in states}
        if all(sum(p * (gain + values.get(to, 0)) for p, gain, to in chain[at]) == values.get(at) for at in states):
            return values[0, 0]
        values = {state: total_reward(chain, state) for state in states}
    raise TooLargeError  # Two players who improve at once may go in circles.


def ends(plays):
    return plays if isinstance(plays, list) else itertools.chain.from_iterable(map(ends, plays.options))


def descent(source):
    seen = 0

    @functools.cache
    def value(n, m):
        nonlocal seen
        if n <= 0 or m <= 0:
            return m
        results = law(source, {"n": n, "m": m}, "chance")
        if (seen := seen + len(results)) > MOST_OUTCOMES:
            raise TooLargeError
        return sum(mass * (gain + value(a, b)) for (a, b, gain), mass in results.items())

    return value(13, 9)
