"""Builds one random program from the templates."""

import functools
import re
import textwrap
from collections import defaultdict
from dataclasses import dataclass
from random import Random

from . import grammar, rarities
from .grammar import ATOMS, CHANCE_STATEMENTS, DIGESTS, DRAWS, IMPORTS, LOOPS, OPTIONS
from .shapes import HELPER, SHAPES, STEPS, shaped

DATA = grammar.DATA | rarities.DATA
DEFINITIONS = grammar.DEFINITIONS | rarities.DEFINITIONS
# How often each kind of program is made.
KINDS = {
    "chance": 16, "duel": 6, "score": 6, "count": 6, "impartial": 1, "shaped": 8, "script": 5,
    "cyclic": 3, "contest": 3, "descent": 3,
}  # fmt: skip
# In these the generated function is one round of a longer play.
ROUNDS = ("cyclic", "contest", "descent")
# These take the longest to compile.
COSTLY = ("array", "arrays")
FEATURES = (*(feature for feature in DATA if feature != "int"), "require", "sweep")
HOLE = re.compile(r"<(=|[@+]?[a-z]+|-?\d+\.\.\d+|[^\s<>|][^<>|]*(?:\|[^<>|]+)+)>")
DEPTH = 2


@dataclass(frozen=True)
class Program:
    source: str
    kind: str
    sweep: dict[str, range]
    options: tuple[str, ...]
    without: tuple[str, ...]
    # What foregone gets after the source, and CPython does not: a loop around it.
    loop: str = ""

    @property
    def text(self):
        return self.source.replace("def play(", "def trial(") + self.loop if self.loop else self.source


@functools.cache
def needs(template):
    """The types that a template mentions, those of which it needs a variable, and whether it holds statements."""
    holes = HOLE.findall(template)
    sorts = {hole.lstrip("@+") for hole in holes} & (ATOMS.keys() - {"int", "bool"})
    return sorts, {hole[1:] for hole in holes if hole[0] == "@"}, "block" in holes or "loop" in holes


class Writer:
    """Fills templates, keeping track of the variables in scope."""

    def __init__(self, rng, kind, features):
        self.rng, self.kind, self.features = rng, kind, features
        self.templates = defaultdict(list)
        for feature in ("int", *sorted(features & DATA.keys())):
            for sort, templates in DATA[feature].items():
                self.templates[sort] += templates
        self.branches = self.ways_to_branch()
        self.templates["statement"] += ["<+int> = <branch>", "<@int> += <branch>", "total += <branch>"] * 2
        self.templates["statement"] += ["if <branch> % 2:\n<block>"]
        if kind == "chance":
            self.templates["statement"] += CHANCE_STATEMENTS
        if "require" in features and kind in ("chance", "count"):
            self.templates["statement"] += ["require(<bool> or <bool>)"] * 3
        self.scope, self.names, self.nesting, self.in_loop, self.result = [], 0, 0, False, "total"

    def ways_to_branch(self):
        calls = {
            "chance": [],
            "duel": ["choose(<int> % 2, ", "choose(<0..1>, "],
            "score": self.rng.choice([["maximize("], ["minimize("], ["maximize(", "minimize("]]),
            "count": ["each("],
        }[self.kind]
        choices = [f"{call}{options})" for call in calls for options in OPTIONS]
        self.templates["first"] = choices or DRAWS
        with_chance = self.kind == "chance" or (self.kind != "count" and self.rng.random() < 0.6)
        return choices * 2 + (DRAWS if with_chance else [])

    def variables(self, sort):
        return [name for name, its in self.scope if its == sort]

    def usable(self, template):
        sorts, variables, nests = needs(template)
        return sorts <= self.features and all(map(self.variables, variables)) and not (nests and self.nesting >= DEPTH)

    def pick(self, templates, depth):
        while not self.usable(template := self.rng.choice(templates)):
            pass
        return self.fill(template, depth)

    def expression(self, sort, depth):
        if depth > 0 and self.rng.random() < 0.7 and any(map(self.usable, self.templates[sort])):
            return self.pick(self.templates[sort], depth - 1)
        if self.variables(sort) and self.rng.random() < 0.8:
            return self.rng.choice(self.variables(sort))
        return self.pick(ATOMS[sort], 0)

    def block(self, statements, visible=(), loop=False):
        outer, was_in_loop = list(self.scope), self.in_loop
        self.scope += visible
        self.nesting += 1
        self.in_loop |= loop
        lines = [self.pick(self.templates["statement"], DEPTH) for _ in range(statements)]
        if self.in_loop and self.rng.random() < 0.3:
            lines.insert(self.rng.randrange(statements), f"if n % 2:\n    {self.rng.choice(['break', 'continue'])}")
        self.scope, self.in_loop = outer, was_in_loop
        self.nesting -= 1
        return textwrap.indent("\n".join(lines), "    ")

    def fill(self, template, depth):
        """New variables are visible in the body of a loop that binds them, and else after the template."""
        fresh, last = [], None

        def replace(match):
            nonlocal last
            hole = match[1]
            if "|" in hole:
                return self.rng.choice(hole.split("|"))
            if ".." in hole:
                return str(self.rng.randint(*map(int, hole.split(".."))))
            if hole in ("block", "loop"):
                return self.block(self.rng.randint(1, 3), fresh if hole == "loop" else (), hole == "loop")
            if hole == "branch":
                return self.pick(self.branches, 1)
            if hole == "result":
                return self.fill(self.result, 1)
            if hole[0] == "+":
                self.names += 1
                last = f"{hole[1]}{self.names}"
                fresh.append((last, hole[1:]))
            elif hole[0] == "@":
                name = self.rng.choice(self.variables(hole[1:]))
                last = last or name
                return name
            return last if hole[0] in "+=" else self.expression(hole, depth)

        text = HOLE.sub(replace, template)
        if not template.startswith("for"):
            self.scope += fresh
        return text

    def function(self, header, parameters, result, statements):
        self.scope, self.result = [(name, "int") for name in parameters], result
        lines = ["total = 0", *["rest, others = n, m"] * ("others" in result)]
        if header.startswith("play"):
            lines.append(f"first = {self.pick(self.templates['first'], 1)}")
            self.scope.append(("first", "int"))
        lines += [self.fill(f"<+{sort}> = <{sort}>", 1) for sort in ATOMS if sort in self.features]
        lines += [self.pick(self.templates["statement"], DEPTH) for _ in range(statements)]
        shown = [(name, sort) for name, sort in self.scope if sort in DIGESTS and self.rng.random() < 0.6]
        lines += [f"total += {DIGESTS[sort].format(name)}" for name, sort in shown]
        lines.append(f"return {self.fill(result, 2)}")
        return f"def {header}:\n" + textwrap.indent("\n".join(lines), "    ")


def result_of(rng, kind, features):
    if kind == "descent":
        return "(rest - 1 - (total + <int>) % 3, others - <int> % 2, total + <int>)"
    if kind in ROUNDS:
        return "((total + <int>) % 3, <int> % 2, total + <int>)"
    if kind == "duel":
        return rng.choice(["int(total + <int>) % 2", "[0, 1, None][int(total + <int>) % 3]"])
    results = ["total", "total + <int>", "2 * total - <int>", "total * total", "total + first"]
    if kind != "count":
        results += ["total > <int>", "total / 3 + <int>"]
    if kind == "chance":
        results += ["(total, <int>, total + <int>)"] + ["<str> + 'H' * (total > 1)"] * ("str" in features)
    return rng.choice(results)


def impartial_game(rng, size):
    moves = []
    for _ in range(rng.randint(1, 3)):
        take = rng.randint(1, 3)
        move = rng.choice(
            [
                f"yield heap(k - {take})",
                "yield 0",
                f"yield {rng.randint(2, 3)} * heap((k - {take}) // 2)",
                f"for left in range(k - {take} + 1):\n            yield heap(left) + heap(k - {take} - left)",
            ]
        )
        moves.append(f"    if k >= {take} and k % {rng.randint(2, 5)} != {rng.randint(0, 4)}:\n        {move}")
    total = rng.choice([f"heap(n + {size})", f"heap(n + {size}) + heap(n)", "3 * heap(n + 2) + heap(4)"])
    return ["@impartial\ndef heap(k):\n" + "\n".join(moves), f"def play(n=2):\n    return {total}"]


def generate(rng: Random, kinds=KINDS, features=FEATURES) -> Program:
    """A program that uses a few of `features`, since a small mix reaches deeper than all at once."""
    kind = rng.choices(list(kinds), [KINDS[kind] for kind in kinds])[0]
    features = {
        feature for feature in features if rng.random() < (0.03 if kind == "descent" or feature in COSTLY else 0.1)
    }
    features = features.union(*(rarities.NEEDS.get(feature, ()) for feature in features))
    if kind in LOOPS:
        # One round must not affect the next.
        features -= {"global", "require", "sweep"}
    if kind in ROUNDS:
        features.discard("fraction")  # The next state must be whole.
    misere = kind == "impartial" and rng.random() < 0.5
    if kind == "impartial":
        parts = impartial_game(rng, 4 if misere else 24)
    elif kind == "descent" and rng.random() < 0.7:
        parts = [f"def play(n=2, m=2):\n{shaped(rng, STEPS)}"]
    elif kind == "shaped":
        parts = [HELPER, f"def play(n=2):\n{shaped(rng, SHAPES)}"]
    else:
        branching = "score" if kind == "contest" else "chance" if kind in LOOPS else kind
        parameters = ["n", "m"] if kind in ROUNDS else ["n"]
        header = f"play({', '.join(f'{name}=2' for name in parameters)})"
        writer = Writer(rng, branching, features)
        length = rng.randint(1, 3) if kind in ROUNDS else rng.randint(1, 5)
        parts = [writer.function(header, parameters, result_of(rng, kind, features), length)]
        if "helper(" in parts[0]:
            inner = Writer(rng, branching, features - {"helper", "fraction"})
            parts.insert(0, inner.function("helper(a, b=1, n=1)", ["a", "b"], "total + <int>", rng.randint(1, 2)))
    for table in (DEFINITIONS, IMPORTS):
        text = "\n".join(parts)
        words = set(re.findall(r"\w+", text))
        parts[:0] = [code for names, code in table.items() if words.intersection(names.split("|"))]
    source = "\n".join(parts) + "\n"
    sweep = {}
    if "sweep" in features:
        sweep = {"n": range(4)} | ({"LIMIT": range(1, 3)} if "LIMIT" in source else {})
    forms = [(), (), ("--mod", "1000000007"), ("--float",)]
    laws = [*forms, ("--distribution",), ("--variance",)]
    options = {"chance": laws, "shaped": laws, "impartial": [("--misere",) * misere]}
    options = rng.choice(options.get(kind, [*forms, ("--method", "graph")]))
    # Without its tally a play of rounds may have infinitely many states.
    without = ("all",) * (kind not in ROUNDS and rng.random() < 0.15) + ("wide-keys",) * (
        rng.random() < (0.9 if kind == "descent" else 0.4)
    )
    without += ("short-lists",) * (rng.random() < 0.3)
    return Program(source, kind, sweep, options, without, rng.choice(LOOPS.get(kind, [""])))
