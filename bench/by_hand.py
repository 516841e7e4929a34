"""What a strong Python programmer writes for each model (pip install python-flint).

by_hand.py battle-exact N | walk-exact R
"""

import sys
from collections import defaultdict
from fractions import Fraction


def battle_exact(players: int) -> Fraction:
    """Count each round's outcomes in whole numbers, so that fractions meet only once a round."""
    rounds = {1: Fraction(0)}
    for n in range(2, players + 1):
        ways = [defaultdict(int) for _ in range(n + 1)]  # ways[waiting][done], over (n - 1)**(n - waiting)
        ways[n][0] = 1
        for waiting in range(n, 0, -1):
            for done, count in ways[waiting].items():
                if done:
                    ways[waiting - 1][done] += count * done
                if waiting > 1:
                    ways[waiting - 2][done + 1] += count * (waiting - 1) * (n - 1)
                if n > done + waiting:
                    ways[waiting - 1][done + 1] += count * (n - done - waiting)
        rounds[n] = 1 + sum(count * rounds[done] for done, count in ways[0].items()) / (n - 1) ** n
    return rounds[players]


def walk_exact(r: int) -> object:
    """Fold the square by its eight symmetries, then solve with FLINT."""
    from flint import fmpz_mat

    index = {cell: i for i, cell in enumerate((x, y) for x in range(r) for y in range(x + 1))}
    system = fmpz_mat(len(index), len(index))
    for (x, y), row in index.items():
        system[row, row] += 4
        for a, b in (x + 1, y), (abs(x - 1), y), (x, y + 1), (x, abs(y - 1)):
            if (folded := (max(a, b), min(a, b))) in index:
                system[row, index[folded]] -= 1
    return system.solve(fmpz_mat(len(index), 1, [4] * len(index)))[0, 0]


if __name__ == "__main__":
    sys.set_int_max_str_digits(0)
    solver = {"battle-exact": battle_exact, "walk-exact": walk_exact}[sys.argv[1]]
    print(solver(int(sys.argv[2])))
