"""Each game is kept as a row."""
import random


def game(number):
    rolls = 1
    while random.randint(1, 6) != 6:
        rolls += 1
    return {"number": number, "rolls": rolls, "quick": rolls <= 2, "seat": random.choice(["left", "right"])}


rows = [game(number) for number in range(10_000)]
print(sum(row["rolls"] for row in rows) / len(rows))
print(sum(1 for row in rows if row["quick"]) / len(rows))
