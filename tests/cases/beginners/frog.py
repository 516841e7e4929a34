import random, math
pads = 10
jumps_list = []
trial = 1
while trial <= 20000:
    pos = 0; jumps = 0
    while pos < pads:
        pos = pos + math.ceil(random.random() * (pads - pos))
        jumps += 1
    jumps_list += [jumps]
    trial += 1
total = 0
for j in jumps_list:
    total = total + j
print("Expected jumps: ", total / len(jumps_list))
