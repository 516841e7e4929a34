import random
hand = []
deck = list(range(13)) * 4
pairs = 0
T = 40000
for t in range(T):
    hand.clear()
    random.shuffle(deck)
    hand.append(deck[0])
    hand.append(deck[1])
    if hand[0] == hand[1]:
        pairs += 1
print(pairs / T)
