"""Expected rounds until one of n players is left.

In a round each player still standing, in turn, eliminates one of the round's other players at random.
"""

from random import choices


def play(n=100):
    rounds = 0
    while n > 1:
        rounds += 1
        done, waiting = 0, n
        while waiting > 0:
            gone = n - done - waiting
            target = choices(["done", "waiting", "gone"], weights=[done, waiting - 1, gone])[0]
            done, waiting = done + 1, waiting - 1
            if target == "done":
                done -= 1
            elif target == "waiting":
                waiting -= 1
        n = done
    return rounds
