import random
def trial_one():
    return 6 in [random.randint(1, 6) for i in range(4)]
def trial_two():
    for i in range(24):
        if (random.randint(1, 6), random.randint(1, 6)) == (6, 6):
            return True
    return False

results = {"one": [], "two": []}
for n in range(20000):
    results["one"].append(trial_one())
    results["two"].append(trial_two())
print("bet 1:", sum(results["one"]) / len(results["one"]))
print("bet 2:", sum(results["two"]) / len(results["two"]))
