"""The templates that random programs are made of, grouped by the feature that they exercise.

In a template, `<int>` is any expression of that type, `<@int>` a variable of it, `<+int>` a new variable, `<=>` the
variable last named, `<2..5>` a number in that range, `<a|b>` one of those words, and `<block>` or `<loop>` a few
statements. A template is used only if every type in it is switched on, and a feature switches on the type of its name.
"""

Templates = dict[str, dict[str, list[str]]]

# fmt: off
DATA: Templates = {
    "int": {
        "int": [
            "(<int> + <int>)", "(<int> - <int>)", "(<int> * <int> % <5..13>)", "(<int> // <-3|-2|2|3>)",
            "(<int> % <-3|2|3|5>)", "(-<int>)", "abs(<int>)", "min(<int>, <int>)", "max(<int>, <int>, <int>)",
            "(<int> if <bool> else <int>)", "(<int> <&|^> <int>)", "(<int> | <int>)", "(<int> >> <0..2>)",
            "(<int> % 4 << <int> % 3)", "(~<int>)", "int(<bool>)", "(<int> + <bool>)", "(<int> <and|or> <int>)",
            "((<int> % 4) ** 2)", "math.gcd(<int>, <int>)", "math.isqrt(abs(<int>))", "(<int>).bit_length()",
            "((<int> * 6364136223846793005 + 1442695040888963407) % 1000003 % 7)", "pow(<int>, 3, 7)",
        ],
        "bool": [
            "(<int> <==|!=> <int>)", "(<int> < <int>)", "(<int> >= <int>)", "(<int> <= <int> < <int>)",
            "(not <bool>)", "(<bool> <and|or> <bool>)", "bool(<int>)", "(<int> % 2 == 0)", "(<int> in (1, 2, 5))",
            "(<int> in range(<0..2>, <3..6>))",
        ],
        "statement": [
            "<+int> = <int>", "<+bool> = <bool>", "<@int> = <int>", "<@bool> = <bool>", "<@int> <+=|-=> <int>",
            "<@int>, <@int> = <int>, <int>", "total += <int>", "total -= <int>", "total += <bool>",
            "if <bool>:\n<block>", "if <bool>:\n<block>\nelse:\n<block>",
            "if <int>:\n<block>\nelif <bool>:\n<block>\nelse:\n<block>", "if <bool>:\n    return <result>",
            "for _ in range(<1..3>):\n<loop>", "for <+int> in range(<int> % 3):\n<loop>",
            "for <+int> in range(<3..4>, 0, -2):\n<loop>\nelse:\n<block>",
            "<+counter> = 0\nwhile <=> < <2..3>:\n    <=> += 1\n<loop>",
            "<+int>, <+int> = divmod(<int>, <2..4>)", "print(<int>, total)",
            "if (walrus := <int>) > 1:\n    total += walrus",
        ],
    },
    "fraction": {
        "fraction": [
            "(<int> / <2..7>)", "(<fraction> <+|-> <fraction>)", "(<fraction> * <0.5|1.5|-2|0.3>)", "abs(<fraction>)",
            "(<fraction> + <int>)", "(<int> / (abs(<int>) + 1))", "max(<fraction>, <int>)", "(2 ** -<1..3>)",
            "(<fraction> if <bool> else <int>)", "(<fraction> % 1.5)", "Fraction(<int>, <2..5>)",
        ],
        "int": ["<int|round|math.floor|math.ceil>(<fraction>)"],
        "bool": ["(<fraction> < <fraction>)", "(<fraction> == <int>)", "(<fraction> < math.inf)"],
        "statement": ["<+fraction> = <fraction>", "<@fraction> <=|+=> <fraction>", "total += <fraction>"],
    },
    "optional": {
        "optional": ["(<int> if <bool> else None)"],
        "int": ["(<optional> or <int>)", "(<int> if <@optional> is None else <=>)"],
        "bool": ["(<@optional> is <None|not None>)", "(<optional> == <int>)"],
        "statement": [
            "<+optional> = <optional>", "<@optional> = <optional>", "<@optional> = <int>",
            "if <@optional> is not None:\n    total += <=>",
        ],
    },
    "str": {
        "str": [
            "(<str> + <str>)[-3:]", "'HTa'[<int> % 3]", "str(<int>)", "(<str>).<upper|lower|strip>()", "<str>[::-1]",
            "(<str> if <bool> else <str>)", "f'{<@int>}x'", "(<str>).replace('H', 'T')", "''.join(sorted(<str>))",
        ],
        "int": ["len(<str>)", "(<str>).<count|find>(<'H'|'a'|'HT'>)", "ord((<str> + 'z')[0]) % 5"],
        "bool": ["(<str> <==|!=|in> <str>)", "(<str> < <str>)", "(<str>).<startswith|endswith>(<str>)"],
        "statement": [
            "<+str> = <str>", "<@str> = <str>", "<@str> += <'H'|'T'>", "for <+str> in <str>[:2]:\n<loop>",
        ],
    },
    "pair": {
        "pair": ["(<int>, <int>)", "<pair>[::-1]", "<min|max>(<pair>, <pair>)", "(<pair> if <bool> else <pair>)"],
        "int": ["<pair>[<0|1|-1>]", "<pair>[<int> % 2]", "<sum|max>(<pair>)", "(<pair> + <pair>)[<int> % 4]"],
        "bool": ["(<pair> == <pair>)", "(<pair> < <pair>)", "(<int> in <pair>)"],
        "statement": [
            "<+pair> = <pair>", "<@pair> = <pair>", "<+int>, <+int> = <pair>", "for <+int> in <pair>:\n<loop>",
            "match <pair>:\n    case (0, _):\n        total += 1\n    case (a, b) if a < b:\n        total += b",
        ],
    },
    "list": {
        "list": [
            "[<int>, <int>, <int>]", "([<int>] * <1..3>)", "(<list> + <list>)[:4]", "<list>[::<-1|2>]",
            "sorted(<list>)", "sorted(<list>, key=lambda v: v % 3, reverse=<bool>)", "list(range(<int> % 3 + 1))",
            "[v + <@int> for v in <list>]", "([v for v in <list> if v % 2] or [0])", "(<list> if <bool> else <list>)",
            "[a - b for a, b in zip(<list>, <list>)]", "list(itertools.accumulate(<list>))", "(<list>).copy()",
        ],
        "int": [
            "<len|sum|min|max>(<list>)", "<list>[<0|-1>]", "<@list>[<@int> % len(<=>)]", "(<list>).count(<int>)",
            "sum(i * v for i, v in enumerate(<list>))", "<@list>.index(max(<=>))", "max(<list>, key=abs)",
            "sum(a * b % 5 for a, b in itertools.combinations(<list>, 2))", "TABLE[<int> % 4]",
        ],
        "bool": ["(<int> in <list>)", "(<list> == <list>)", "(<list> < <list>)", "<any|all>(v > 1 for v in <list>)"],
        "statement": [
            "<+list> = <list>", "<+list> = <@list>", "<@list> = <list>", "<@list>[<0|-1>] <=|+=> <int>",
            "<@list>.append(<int>)", "<@list>.insert(<int>, <int>)", "<@list>.<sort|reverse>()", "<@list> += [<int>]",
            "if len(<@list>) > 1:\n    total += <=>.pop(<0|-1>)", "if len(<@list>) > 1:\n    <=>.remove(min(<=>))",
            "<@list>[0], <=>[-1] = <=>[-1], <=>[0]", "<@list>[1:] = [<int>]", "for <+int> in <list>[:2]:\n<loop>",
            "<+int>, *_ = <list>", "total += <list>[<1..2>]",
        ],
    },
    "grid": {
        "grid": ["([<list>] * 2)", "[<list>, <list>]", "[list(row) for row in <grid>]", "copy.<copy|deepcopy>(<grid>)"],
        "list": ["<grid>[<int> % 2]"],
        "int": ["sum(map(sum, <grid>))", "<grid>[<0..1>][0]"],
        "statement": ["<+grid> = <grid>", "<@grid>[<int> % 2][0] += <int>", "<@grid>[<0..1>] = <list>"],
    },
    "set": {
        "set": ["{<int>, <int>}", "(<set> <&|-|^> <set>)", "(<set> | <set>)", "set(<list>)", "{v % 3 for v in <set>}"],
        "int": ["<len|sum>(<set>)", "max(<set>, default=0)", "sum(i * v for i, v in enumerate(<set>))"],
        "bool": ["(<int> <in|not in> <set>)", "(<set> == <set>)", "(<set> <= <set>)"],
        "statement": ["<+set> = <set>", "<@set>.<add|add|discard>(<int>)", "<@set> |= <set>"],
    },
    "dict": {
        "dict": ["{<int>: <int>, <int>: <int>}", "dict(<dict>)", "{k % 2: v for k, v in (<dict>).items()}"],
        "int": [
            "len(<dict>)", "(<dict>).get(<int>, <int>)", "sum((<dict>).values())", "next(iter(<dict>), 0)",
            "sum(i * k for i, k in enumerate(<dict>))", "Counter(<list>).most_common(1)[0][<0..1>]",
        ],
        "optional": ["(<dict>).get(<int>)"],
        "bool": ["(<int> in <dict>)", "(<dict> == <dict>)"],
        "statement": [
            "<+dict> = <dict>", "<@dict>[<int>] = <int>", "<@dict>.pop(<int>, None)", "<@dict>.setdefault(<int>, 1)",
            "<+dict> = defaultdict(int)\n<=>[<int> % 3] += 1", "<@dict>[1] = <=>.get(1, 0) + 1",
        ],
    },
    "object": {
        "object": ["Box(<int>)", "Crate(<int>, <int>)", "(<object> if <bool> else <object>)", "copy.copy(<object>)"],
        "int": ["(<object>).<size|twice|weight()>", "(<object>).grow(<int>)"],
        "bool": ["(<@object> is <@object>)", "isinstance(<object>, Crate)"],
        "statement": ["<+object> = <object>", "<@object>.size <=|+=> <int>", "<@object>.grow(<int>)"],
    },
    "function": {
        "function": ["(lambda v: v + <@int>)", "adder(<int>)", "(<function> if <bool> else <function>)"],
        "int": [
            "(<function>)(<int>)", "sum(map(<function>, range(2)))", "len(list(zip(filter(<function>, (1, 2)))))",
        ],
        "statement": [
            "<+function> = <function>",
            "def <+function>(v):\n    nonlocal total\n    total += v\n    return v % 3",
        ],
    },
    "generator": {
        "int": ["sum(steps(<int> % 4))", "next(steps(<int> % 3), -1)", "sum(v for v in range(<int> % 4) if v != 1)"],
        "statement": ["for <+int> in steps(<int> % 3):\n<loop>"],
    },
    "exception": {
        "statement": [
            "try:\n    total += 12 // (<int> % 3)\nexcept ZeroDivisionError:\n<block>",
            "try:\n<block>\n    total += checked(<int>)\nexcept (KeyError, ValueError):\n<block>\nelse:\n<block>",
            "try:\n<block>\nfinally:\n    total += 1", "assert <int> != 7",
        ],
    },
    "array": {
        "array": [
            "np.array([<int>, <int>, <int>])", "(<array> <+|-> <array>)", "(<array> * <int> % 7)", "np.sort(<array>)",
            "np.where(<array> > <int>, <array>, <int>)", "np.cumsum(<array>)", "(<array>).copy()", "np.abs(<array>)",
        ],
        "int": [
            "int((<array>).<sum|max|min|argmax>())", "int(<array>[<0|1|-1>])", "len(np.unique(<array>))",
            "int(np.sum(<array> == <int>))", "int(<@array>[<=> > <int>].sum())", "int(np.isin(<array>, <list>).sum())",
        ],
        "bool": ["bool(np.<all|any>(<array> >= <array>))"],
        "statement": ["<+array> = <array>", "<+array> = <@array>", "<@array>[<0|-1>] = <int>", "<@array> += <int>"],
    },
    "deque": {
        "deque": ["deque(<list>)", "deque([<int>, <int>], maxlen=<2..3>)"],
        "int": ["<len|sum|max>(<deque>)", "<deque>[<0|-1>]"],
        "statement": [
            "<+deque> = <deque>", "<@deque>.<append|appendleft|rotate>(<int>)",
            "if len(<@deque>) > 1:\n    total += <=>.<pop|popleft>()",
        ],
    },
    "record": {
        "record": ["Point(<int>, <int>)", "(<record>)._replace(y=<int>)", "<min|max>(<record>, <record>)"],
        "int": [
            "(<record>).<x|y>", "sum(<record>)", "Suit(<int> % 2 + 1).value", "len(list(Suit)[<int> % 2].name)",
            "Purse(<int>).spend(<int>)",
        ],
        "bool": ["(<record> == <record>)", "(Purse(<int>) == Purse(<int>))", "(Suit(<int> % 2 + 1) is Suit.RED)"],
        "statement": ["<+record> = <record>", "<@record> = <record>", "<+int>, <+int> = <record>"],
    },
    "recursion": {"int": ["fibonacci(<int> % 5)"]},
    "global": {"int": ["LIMIT", "DERIVED", "tick(<int>)"]},
    "helper": {"int": ["helper(<int>, <int>)", "helper(b=<int>, a=<int>)", "helper(<int>)"]},
}

ATOMS = {
    "int": ["<-2..6>"], "bool": ["<True|False>"], "fraction": ["<0.5|0.25|1.2|(1 / 3)>"], "optional": ["None", "2"],
    "str": ["<'H'|'T'|'HT'|'ab'|''>"], "pair": ["(<0..3>, <0..3>)"], "list": ["[<0..3>, <0..5>, <-1..2>]"],
    "grid": ["[[1, 2], [0]]"], "set": ["set()", "{1, 3}"], "dict": ["{}", "{2: 1, 0: 3}"], "object": ["Box(<0..3>)"],
    "function": ["abs", "(lambda v: v % 3)"], "array": ["np.arange(3)", "np.zeros(3, dtype=int)"],
    "deque": ["deque([1, 2])"], "record": ["Point(<0..2>, <0..2>)"], "mixed": ["None", "1", "True", "'a'", "(1, 1)"],
}

# An integer that depends on all of a variable, so that a wrong one shows in the result.
DIGESTS = {
    "int": "{}", "bool": "{}", "fraction": "int({} * 12)", "optional": "({} or 9)", "str": "sum(map(ord, {})) % 7",
    "pair": "{0}[0] - 2 * {0}[1]", "list": "{0}[0] + sum({0})", "grid": "{0}[0][0] + 2 * sum({0}[1])",
    "set": "len({0}) + sum({0})", "dict": "sum({0}) + sum({0}.values())", "object": "{}.size", "function": "{}(2)",
    "array": "int({0}[0] + {0}.sum())", "deque": "{0}[0] + sum({0})", "record": "{0}.x - 2 * {0}.y",
    "mixed": "classify({})",
}

# Each way to branch, as expressions that pick an integer.
DRAWS = [
    "random.randint(<0..1>, <2..3>)", "random.randrange(<2..3>)", "random.randrange(1, 6, 2)",
    "random.randint(0, <int> % 3)", "random.choice([<int>, <int>])", "random.choice(<list>[:3])",
    "random.choices([<int>, <int>, 4], weights=[<0..2>, <int> % 3, 1])[0]", "random.getrandbits(1)",
    "random.choices((0, 1), [0.3, 0.7])[0]", "sum(random.choices(range(2), k=2))", "int(random.random() * <2..3>)",
    "int(random.random() < <0.3|0.5|1 / 3>)", "int(random.uniform(0, 4) > <int> % 5)", "random.sample(range(3), 2)[1]",
    "sum(random.randint(0, 1) for _ in range(2))", "random.choice(<pair>)", "ord(random.choice('ab')) % 3",
    "int(np.random.choice(<array>))", "int((np.random.randint(0, 2, size=3) * <array>).sum())",
    "secrets.randbelow(2)", "random.choice([*<set>, 0][:3])", "random.choice([*(<dict>).values(), 0][:3])",
    "random.choice([Box(1), <object>]).size", "len(random.choice([<str>, 'H']))",
    "int(np.random.permutation(<array>)[0])",
]
OPTIONS = ["range(<2..3>)", "[<int>, <int>]", "<list>[:3]", "<pair>", "range(<int> % 3 + 1)", "(v * v for v in (1, 2))"]
# What only a model without players or counts may do.
CHANCE_STATEMENTS = [
    "<+list> = <list>[:3]\nrandom.shuffle(<=>)", "<+list> = [1, 1, 2, 3]\nrandom.shuffle(<=>)\ntotal += <=>.pop()",
    "<+uniform> = random.random()\nif <=> < 0.2:\n    total += 1\nelif <=> < 0.7:\n<block>",
    "total += wander(<int> % 3)", "total += split(<int> % 4)",
]
# fmt: on

# `rounds.cycle` follows the same rules.
CYCLES = [
    "import random\n\ndef play():\n    n, m, score = 0, 0, 0\n    while random.randrange(n + 2):\n"
    "        n, m, gain = trial(n, m)\n        score += gain\n    return score + m\n",
    "import random\n\ndef play(n=0, m=0):\n    if random.randrange(n + 2) == 0:\n        return m\n"
    "    after = trial(n, m)\n    return after[2] + play(after[0], after[1])\n",
]
# What runs a generated function, renamed `trial`, over and over.
LOOPS = {
    "script": [
        "wins = 0\nfor _ in range(1000):\n    wins += trial()\nprint(wins / 1000)\n",
        "N = 500\nresults = []\nwhile len(results) < N:\n    results.append(trial())\nprint(sum(results) / N)\n",
        "print(sum(trial() for _ in range(10**4)) / 10**4)\n",
        "def main(runs):\n    i = total = 0\n    while i < runs:\n        got = trial()\n        total = total + got\n"
        "        i += 1\n    return total / runs\n\nif __name__ == '__main__':\n    print(main(int(input())))\n",
    ],
    "cyclic": CYCLES,
    "contest": CYCLES,
    # `rounds.descent` follows the same rules.
    "descent": [
        "def play(n=13, m=9):\n    score = 0\n    while n > 0 and m > 0:\n        n, m, gain = trial(n, m)\n"
        "        score += gain\n    return score + m\n",
        "def play(n=13, m=9):\n    if n <= 0 or m <= 0:\n        return m\n    a, b, gain = trial(n, m)\n"
        "    return gain + play(a, b)\n",
    ],
}

# Module-level code, included if a program mentions its name.
DEFINITIONS = {
    "LIMIT|DERIVED": "LIMIT = 2\nDERIVED = LIMIT * 3 - 1",
    "TABLE": "TABLE = [v * v - 3 for v in range(4)]",
    "tick": "ticks = 0\n\ndef tick(step):\n    global ticks\n    ticks += step % 3\n    return ticks",
    "fibonacci": "def fibonacci(k):\n    return k if k < 2 else fibonacci(k - 1) + fibonacci(k - 2)",
    "wander": "def wander(k):\n    return 0 if k <= 0 else 1 + wander(k - random.randint(1, 2))",
    "split": "def split(k):\n    if k < 2:\n        return 0\n    cut = random.randrange(k)\n"
    "    return k + split(cut) + split(k - 1 - cut)",
    "adder": "def adder(step):\n    def add(v):\n        nonlocal step\n        step += 1\n        return v + step\n"
    "    return add",
    "steps": "def steps(k):\n    while k > 0:\n        yield k\n        k -= 1",
    "checked": "def checked(v):\n    if v % 3 == 0:\n        raise ValueError(v)\n    return v",
    "Point": "Point = namedtuple('Point', 'x y')",
    "Suit": "class Suit(enum.Enum):\n    RED = 1\n    BLACK = 2",
    "Purse": "@dataclasses.dataclass\nclass Purse:\n    coins: int\n    spent: int = 0\n\n    def spend(self, price):\n"
    "        self.spent += min(price, self.coins)\n        return self.coins - self.spent",
    "Box|Crate": """class Box:
    def __init__(self, size):
        self.size = size

    @property
    def twice(self):
        return 2 * self.size

    def weight(self):
        return self.size % 3

    def grow(self, step):
        self.size += step % 3
        return self.size

class Crate(Box):
    def __init__(self, size, lid):
        super().__init__(size)
        self.lid = lid

    def weight(self):
        return super().weight() + self.lid""",
}
MODULES = (
    "abc bisect copy dataclasses enum functools heapq itertools math operator random secrets statistics "
    "string sys typing"
)
IMPORTS = {
    **{module: f"import {module}" for module in MODULES.split()},
    "np": "import numpy as np",
    **{
        name: f"from collections import {name}"
        for name in ["Counter", "OrderedDict", "defaultdict", "deque", "namedtuple"]
    },
    "Fraction": "from fractions import Fraction",
    "choose|each|impartial|maximize|minimize|require": (
        "from foregone import choose, each, impartial, maximize, minimize, require"
    ),
}
