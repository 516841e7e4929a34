"""Markov chains in fractions, the slow and plain way. A chain maps each state to `(probability, reward, next)` steps,
in which a `next` of `None` ends the play."""

import math
from fractions import Fraction


def reachable(chain, start):
    seen, todo = {start}, [start]
    while todo:
        for _, _, state in chain.get(todo.pop(), ()):
            if state not in seen:
                seen.add(state)
                todo.append(state)
    return seen


def is_endless(chain, start):
    """Whether a play may never end."""
    return any(None not in reachable(chain, state) for state in reachable(chain, start))


def total_reward(chain, start):
    """The expected sum of the rewards. Where play can be endless, none may be negative."""
    reach = {state: reachable(chain, state) for state in reachable(chain, start) - {None}}
    recurrent = {state for state in reach if all(state in reach.get(other, ()) for other in reach[state])}
    if any(reward for state in recurrent for _, reward, _ in chain[state]):
        return math.inf
    states = [state for state in reach if state not in recurrent]
    rows = [
        [Fraction(state == other) - sum(p for p, _, to in chain[state] if to == other) for other in states]
        + [sum(Fraction(p) * reward for p, reward, _ in chain[state])]
        for state in states
    ]
    for at, pivot in enumerate(rows):
        pivot[:] = [entry / pivot[at] for entry in pivot]
        for row in rows:
            if row is not pivot and (factor := row[at]):
                row[:] = [entry - factor * other for entry, other in zip(row, pivot, strict=True)]
    return rows[states.index(start)][-1] if start in states else 0
