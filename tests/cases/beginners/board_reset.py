import random
board = [[0] * 3 for _ in range(3)]
def reset():
    for r in range(3):
        for c in range(3):
            board[r][c] = 0
def drop():
    board[random.randrange(3)][random.randrange(3)] = 1
full = 0
for t in range(50000):
    reset()
    for k in range(5):
        drop()
    if any(sum(row) == 3 for row in board):
        full += 1
print(full / 50000)
