import random
hero = {"hp": 12, "wins": 0}
def fight():
    hero["hp"] = 12
    goblin = {"hp": 9}
    while hero["hp"] > 0:
        goblin["hp"] -= random.randint(1, 4)
        if goblin["hp"] <= 0:
            hero["wins"] += 1
            return
        hero["hp"] -= random.randint(1, 6)
for x in range(20000):
    fight()
print(hero["wins"] / 20000)
