import random
values = {'J': 11, 'Q': 12, 'K': 13, 'A': 14}
def value(card):
    try:
        return int(card[:-1])
    except ValueError:
        return values[card[:-1]]
def new_deck():
    return [str(r) + s for r in list(range(2, 11)) + list('JQKA') for s in 'cdhs']
p1 = p2 = tie = 0
deck = new_deck()
random.shuffle(deck)
for n in range(50000):
    a = value(deck.pop(0))
    b = value(deck.pop(0))
    if a > b: p1 += 1
    elif b > a: p2 += 1
    else: tie += 1
    deck = new_deck()
    random.shuffle(deck)
print("ties: ", tie / (p1 + p2 + tie))
