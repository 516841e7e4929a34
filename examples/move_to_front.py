"""Expected cost of serving random requests from a list that moves each requested item to its front."""

from random import choices


def play(weights=(7, 6, 5, 4, 3, 2, 1), requests=50):
    order = list(range(len(weights)))
    cost = 0
    for _ in range(requests):
        item = choices(range(len(weights)), weights=weights)[0]
        place = order.index(item)
        cost += place + 1
        order.insert(0, order.pop(place))
    return cost
