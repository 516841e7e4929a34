"""Each way to build a record, read in each way. Some can be reduced, and many only look as if they could."""

from fractions import Fraction

import pytest

from .command import answers
from .differential.replay import law

# Each leaves a list `xs` of seven small numbers.
BUILDERS = [
    "xs = [random.randint(0, 1) for _ in range(7)]",
    "xs = [2]\nwhile len(xs) < 7:\n    xs.append(random.choice([0, 3]))",
    "xs = [0, 0, 1, 3]\nrandom.shuffle(xs)\nxs = [1] + xs + [2, 0]",
    "xs = [0] * 7\nfor _ in range(2):\n    xs[random.randrange(7)] += 1",
    "xs = [0, 1, 0, 0, 1, 2, 3, 1, 0]\nfor _ in range(2):\n    xs.pop(random.randrange(len(xs)))",
    "xs = [2, 1]\nwhile len(xs) < 7:\n    xs.append(random.choice([1, 3]))",
    "xs = [0, 1, 0, 0, 1, 2, 3, 1, 0]\nfor _ in range(2):\n    xs.remove(random.choice(xs))",
]
READERS = [
    "return sum(xs) ** 2 + max(xs) * min(xs) + xs.count(1)",
    "return xs[-1] + 2 * xs[-2] + 4 * xs[0]",
    "return sum(sorted(xs)[-3:]) * sorted(xs, reverse=True)[1]",
    "ys = sorted(xs)\nxs.append(9)\nreturn ys[-1] + 10 * len(xs)",
    "return xs.index(max(xs))",
    "return sum(i * x for i, x in enumerate(xs))",
    "return sum(a != b for a, b in zip(xs, xs[1:]))",
    "return sum(xs[i] > xs[i - 1] for i in range(len(xs)))",
    "return sum(xs[i] > xs[i - 2] for i in range(2, 7)) * xs[0]",
    "t = 0\nfor x in xs:\n    t = x - t\nreturn t * t",
    "t = 1\nfor x in xs:\n    t = t + 1 if x else t * 2\nreturn t",
    "t = 0\nfor x in xs:\n    if t < 2:\n        t += x\nreturn t",
    "t = 0\nfor x in xs:\n    if x == 0:\n        break\n    t += x\nreturn t",
    "last = 5\nfor x in xs:\n    if x:\n        last = x\nreturn last",
    "flag = 0\nfor x in xs:\n    flag = 1 if x else 2\nreturn flag",
    "a, b = 0, 0\nfor x in xs:\n    a, b = b, a + x\nreturn a * a",
    "a = b = 0\nfor x in xs:\n    a += x\n    b += a\nreturn b",
    "for x in xs:\n    if x == 0:\n        return 1\n    if x == 1:\n        return 2\nreturn 3",
    "for x in xs:\n    if x:\n        return x\nreturn 7",
    "ys = [x for x in xs if x < 3]\nreturn ys[1] if len(ys) > 1 else 0",
    "ys = []\nfor x in xs:\n    if x not in ys:\n        ys.append(x)\nreturn ys[0] + len(ys)",
    "t = 0\nfor x in xs:\n    t += x\nfor x in xs:\n    t = 2 * t + x\nreturn t",
    "i = random.randrange(len(xs))\nreturn i * xs[i]",
    "i = random.randrange(len(xs) - 1)\nreturn xs[i]",
    "i = random.randrange(len(xs))\nxs.append(5)\nxs.pop(0)\nreturn xs[i]",
    "i = random.randrange(len(xs))\nxs.append(0)\nxs.sort()\nreturn xs[i]",
    "i = random.randrange(len(xs))\nxs[i] += xs[random.randrange(len(xs))]\nreturn max(xs) + xs[i]",
    "try:\n    return any(6 // (x - 2) < 0 for x in xs)\nexcept ZeroDivisionError:\n    return 7",
    "try:\n    return all([1, 0][x] for x in xs)\nexcept IndexError:\n    return 7",
    "ys = [random.randint(0, 1) if x == 3 else x for x in xs]\nreturn ys.count(1) + 10 * ys[0]",
    "ys = [random.randint(0, 1) if x == 3 else x for x in xs]\nreturn ys.count(1) ** 2",
    "for i, x in enumerate(xs):\n    if x == 3:\n        xs[i] = random.randint(0, 1)\nreturn sum(xs) ** 2",
    "for i, x in enumerate(xs):\n    if x == 3:\n        xs[i] = random.randint(0, 1) + xs.count(3)\nreturn max(xs)",
    "for i in range(len(xs)):\n    xs[i] += max(xs)\nreturn sum(xs)",
    "t = 0\nfor x in xs:\n    if x == 3 and random.random() < 0.5:\n        break\n    t += x\nreturn t",
    "return xs[random.randrange(7)] * len(set(xs))",
    "xs.sort()\nreturn xs[2] + xs[-2] * xs[3]",
    "ys = xs\nys.reverse()\nreturn xs[0] * 3 + xs[1]",
    "s = ''\nfor x in xs:\n    s += 'ab'[x % 2] * (1 + x // 2)\nreturn len(s) * ('aab' in s)",
    "s = ''\nfor x in xs:\n    s += 'ab'[x % 2] * (1 + x // 2)\nreturn s.count('b') * s.endswith('ba')",
    "s = ''\nfor x in xs:\n    s = 'ab'[x % 2] + s\nreturn 2 * ('abb' in s) + (s[-2:] == 'ab')",
    "a = b = 0\nfor x in xs:\n    a, b = a + (x > 0), b + (x == 0)\n    if a - b == 2:\n        a = 0\nreturn a > b",
    "n = 0\nfor x in xs:\n    n += 2 * x - 1\nreturn (n // 2 > 0) + 2 * (n % 3 == 1) + 4 * (-3 * n <= 4)",
]


@pytest.mark.parametrize("builder", BUILDERS)
@pytest.mark.parametrize("reader", READERS)
def test_the_answer_is_that_of_every_play(tmp_path, builder, reader):
    body = "".join(f"    {line}\n" for line in f"{builder}\n{reader}".splitlines())
    source = f"import random\n\n\ndef play():\n{body}"
    (tmp_path / "model.py").write_text(source)
    [answer] = answers("solve model.py", cwd=tmp_path)
    assert Fraction(answer["value"]) == sum(
        result * chance for result, chance in law(source, {}, "chance", most_runs=10_000).items()
    )
