import random
mom = "Aa"
dad = "Aa"
AA = Aa = aa = 0
offspring = 20000
with open("/dev/null", "w") as out:
    for i in range(offspring):
        child = "".join(sorted(random.choice(mom) + random.choice(dad)))
        out.write(child + "\n")
        if child == "AA":
            AA += 1
        elif child == "Aa":
            Aa += 1
        else:
            aa += 1
for label, count in (("AA", AA), ("Aa", Aa), ("aa", aa)):
    print(label, count / offspring)
