import random as r
drawer = ["black"]*4 + ["white"]*6 + ["red"]*2
outcomes = []
for i in range(20000):
    a, b = r.sample(drawer, 2)
    if a == b:
        outcomes.append("pair")
    else:
        outcomes.append("odd")
print(outcomes.count("pair") / len(outcomes))
