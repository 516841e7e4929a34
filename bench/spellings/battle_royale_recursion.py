"""battle_royale as a recursion, with `randrange` and comparisons."""

from random import randrange


def finish(n, done, waiting):
    if waiting == 0:
        return play(done)
    target = randrange(n - 1)
    if target < done:
        return finish(n, done, waiting - 1)
    if target < done + waiting - 1:
        return finish(n, done + 1, waiting - 2)
    return finish(n, done + 1, waiting - 1)


def play(n=100):
    return 0 if n == 1 else 1 + finish(n, 0, n)
