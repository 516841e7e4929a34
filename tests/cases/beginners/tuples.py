import random
def match():
    goals_a = sum(random.random() < 0.2 for _ in range(8))
    goals_b = sum(random.random() < 0.15 for _ in range(8))
    return goals_a, goals_b
games = [match() for _ in range(20000)]
print("A wins", len([1 for a, b in games if a > b]) / len(games))
print("draw", sum(1 for g in games if g[0] == g[1]) / len(games))
