import random

class Deck:
    def __init__(self):
        self.reset()
    def reset(self):
        self.cards = [2,3,4,5,6,7,8,9,10,10,10,10,11] * 4
        random.shuffle(self.cards)
    def deal(self):
        return self.cards.pop()

deck = Deck()
naturals = 0
hands = 200000
for h in range(hands):
    deck.reset()
    if deck.deal() + deck.deal() == 21:
        naturals += 1
print("Blackjack {}% of the time".format(round(naturals * 100 / hands, 2)))
