import random
def flip():
    if random.random() > 0.5:
        return "heads"
    return "tails"
yes = 0
no = 0
for count in range(1, 20001):
    a = flip(); b = flip(); c = flip()
    if a == b and b == c:
        yes += 1
    else:
        no += 1
    print("trial", count, ":", a, b, c) if count < 3 else None
print(f"all same: {yes / count}")
