import random
board = {3: 11, 6: 17, 9: 18, 10: 12, 14: 4, 19: 8, 22: 20, 24: 16}
position = 0
turns = 0
total_turns = 0
games = 0
while games < 20000:
    while position < 25:
        position += random.randint(1, 6)
        if position in board.keys():
            position = board[position]
        turns += 1
    total_turns += turns
    games += 1
    position = 0
    turns = 0
print("Average turns: " + str(total_turns / games))
