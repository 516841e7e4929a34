import random
grid, total = [[0, 0], [0, 0]], 0
for _ in range(10000):
    row = random.choice(grid)
    row[0] = 1 - row[0]
    total += grid[0][0]
print(total / 10000)
