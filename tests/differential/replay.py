"""The oracle: runs every play of a model under CPython, with exact numbers, and combines the results."""

import ast
import builtins
import functools
import math
import operator
from fractions import Fraction
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np

MOST_RUNS = 400
SCORES = {0: 1, 1: 0, None: Fraction(1, 2)}


class TooLargeError(Exception):
    """The model has more plays than are worth replaying."""


class ModelError(Exception):
    """The model has no answer."""


class Discarded(BaseException):
    """Ends a play that fails `require`."""


class Exact(ast.NodeTransformer):
    """Gives decimals, division, powers and set displays the meaning that they have in a model."""

    @staticmethod
    def call(name, *arguments):
        return ast.Call(ast.Name(name, ast.Load()), list(arguments), [])

    def visit_Constant(self, node):
        return self.call("_fraction", ast.Constant(repr(node.value))) if isinstance(node.value, float) else node

    def visit_BinOp(self, node):
        self.generic_visit(node)
        if isinstance(node.op, ast.Div) or (isinstance(node.op, ast.Pow) and isinstance(node.right, ast.UnaryOp)):
            node.left = self.call("_fraction", node.left)
        return node

    def visit_Set(self, node):
        return self.call("set", self.generic_visit(node))

    def visit_SetComp(self, node):
        return self.visit_Set(node)


class SortedSet(set):
    def __iter__(self):
        return iter(sorted(super().__iter__()))


for _name in ("__or__", "__and__", "__sub__", "__xor__"):
    setattr(SortedSet, _name, lambda self, other, name=_name: SortedSet(getattr(set, name)(self, other)))


class Uniform:
    """A real number known only to lie in an interval, which each comparison narrows."""

    def __init__(self, run, low, high):
        self.run, self.low, self.high = run, Fraction(low), Fraction(high)

    def __lt__(self, bound):
        bound = min(max(bound, self.low), self.high)
        below = self.run.pick("chance", [True, False], [bound - self.low, self.high - bound])
        self.low, self.high = (self.low, bound) if below else (bound, self.high)
        return below

    def __gt__(self, bound):
        return not self < bound

    def __mul__(self, factor):
        return Uniform(self.run, self.low * factor, self.high * factor)

    def __int__(self):
        return next(whole for whole in range(math.ceil(self.high)) if self < whole + 1)


class Games(tuple):
    """A sum of impartial games, as the sorted calls that make its parts."""

    def __add__(self, other):
        return Games(sorted((*self, *(other or ())), key=lambda part: part[1]))

    def __rmul__(self, copies):
        return sum([self] * copies, Games())


class Numpy:
    """The real numpy, with other draws."""

    def __init__(self, draws):
        self.random = draws

    def __getattr__(self, name):
        return getattr(np, name)


class Run:
    """A model's module and its plays. A play follows a script of option numbers, then takes first options."""

    def __init__(self, code):
        self.script, self.branches, self.discarded = [], [], False
        modules = self.modules()
        replaced = {
            "__import__": lambda name, *rest: modules.get(name) or __import__(name, *rest),
            "print": lambda *_: None,
            "set": SortedSet,
            "_fraction": Fraction,
        }
        self.module = {"__name__": __name__, "__builtins__": vars(builtins) | replaced}
        exec(code, self.module)
        # The generated programs rebind globals, but change no global object.
        self.globals = dict(self.module)

    def discard(self):
        self.discarded = True
        raise Discarded

    def pick(self, node, options, weights=None):
        if self.discarded:
            raise Discarded  # A `finally` clause branches on the way out.
        options = list(options)
        weights = [1] * len(options) if weights is None else weights
        options = [option for option, weight in zip(options, weights, strict=True) if weight]
        at = len(self.branches)
        self.branches.append((node, [weight for weight in weights if weight]))
        return options[self.script[at] if at < len(self.script) else 0]

    def choice(self, options):
        if not options:
            raise IndexError("no options")
        return self.pick("chance", options)

    def sample(self, population, k):
        left = list(population)
        return [left.pop(self.choice(range(len(left)))) for _ in range(k)]

    def shuffle(self, items):
        items[:] = self.sample(items, len(items))

    def modules(self):
        random = SimpleNamespace(
            choice=self.choice,
            choices=lambda options, weights=None, k=1: [self.pick("chance", options, weights) for _ in range(k)],
            getrandbits=lambda bits: self.choice(range(1 << bits)),
            randint=lambda low, high: self.choice(range(low, high + 1)),
            random=lambda: Uniform(self, 0, 1),
            randrange=lambda *bounds: self.choice(range(*bounds)),
            sample=self.sample,
            shuffle=self.shuffle,
            uniform=lambda low, high: Uniform(self, low, high),
        )
        foregone = SimpleNamespace(
            choose=lambda player, options: self.pick(("max", "min")[player], options),
            each=lambda options: self.pick("each", options),
            impartial=lambda moves: lambda *position: Games([(moves, position)]),
            maximize=lambda options: self.pick("max", options),
            minimize=lambda options: self.pick("min", options),
            require=lambda condition: condition or self.discard(),
        )
        draws = SimpleNamespace(
            choice=lambda options: self.choice(list(options)),
            permutation=lambda items: np.array(self.sample(items, len(items))),
            randint=lambda low, high, size: np.array([self.choice(range(low, high)) for _ in range(size)]),
        )
        secrets = SimpleNamespace(randbelow=random.randrange)
        return {"random": random, "secrets": secrets, "foregone": foregone, "numpy": Numpy(draws)}

    def play(self, script, parameters):
        self.script, self.branches, self.discarded = script, [], False
        self.module.update(self.globals)
        try:
            return self.module["play"](**parameters)
        except Discarded:
            return None
        except (ArithmeticError, AssertionError, LookupError, ValueError) as error:
            if not self.discarded:
                raise ModelError(repr(error)) from error
            return None


@functools.lru_cache(2)
def start(source, constants):
    """The model with these module constants replaced."""
    tree, constants = Exact().visit(ast.parse(source)), dict(constants)
    for statement in tree.body:
        if isinstance(statement, ast.Assign) and getattr(statement.targets[0], "id", None) in constants:
            statement.value = ast.Constant(constants[statement.targets[0].id])
    return Run(compile(ast.fix_missing_locations(tree), "model.py", "exec"))


def start_case(source, arguments):
    """The model, and the arguments that are left for its entry. Constants are in capitals."""
    run = start(source, tuple((name, value) for name, value in arguments.items() if name.isupper()))
    return run, {name: value for name, value in arguments.items() if not name.isupper()}


class Branch(NamedTuple):
    node: str
    weights: list
    options: list


def tree(source, arguments, most_runs=MOST_RUNS):
    """Every play: a `Branch`, or at its end a list of its result, which is empty if the play is discarded."""
    run, parameters = start_case(source, arguments)
    runs = 0

    def explore(script):
        nonlocal runs
        runs += 1
        if runs > most_runs:
            raise TooLargeError
        result = run.play(script, parameters)
        branches, below = run.branches, [] if run.discarded else [result]
        for depth in reversed(range(len(script), len(branches))):
            node, weights = branches[depth]
            path = script + [0] * (depth - len(script))
            below = Branch(node, weights, [below, *(explore([*path, at]) for at in range(1, len(weights)))])
        return below

    return explore([])


def outcomes(plays, worth):
    """The weight of each result, where players go by the `worth` of such weights."""
    if not isinstance(plays, Branch):
        return dict.fromkeys(plays, 1)
    options = [outcomes(option, worth) for option in plays.options]
    if plays.node in ("max", "min"):
        return {"max": max, "min": min}[plays.node](options, key=worth)
    merged, total = {}, sum(plays.weights)
    for weight, results in zip(plays.weights, options, strict=True):
        share = Fraction(weight, total) if plays.node == "chance" else 1
        for result, mass in results.items():
            mass = share if type(mass) is int and mass == 1 else mass * share
            merged[result] = merged[result] + mass if result in merged else mass
    return merged


def law(source, arguments, kind, most_runs=MOST_RUNS):
    """The weight of each result under best play."""

    def scored(results):
        return {SCORES[winner]: mass for winner, mass in results.items()} if kind == "duel" else results

    results = scored(outcomes(tree(source, arguments, most_runs), lambda results: weighted_sum(scored(results))))
    if kind == "count":
        return results
    if not results:
        raise ModelError("no play passes `require`")
    passing = sum(results.values())
    return {result: Fraction(mass, passing) for result, mass in results.items()}


def weighted_sum(results):
    if any(isinstance(result, tuple) for result in results):
        return [sum(result[column] * mass for result, mass in results.items()) for column in range(len(min(results)))]
    return sum(result * mass for result, mass in results.items())


def impartial(source, arguments, misere):
    """The nimber, or whether the first player wins under the misere rule."""

    @functools.cache
    def nimber(part):
        seen = {total(option or ()) for option in part[0](*part[1])}
        return min(set(range(len(seen) + 1)) - seen)

    def total(games):
        return functools.reduce(operator.xor, map(nimber, games), 0)

    @functools.cache
    def wins_misere(games):
        rests = [(Games(games[:index] + games[index + 1 :]), part) for index, part in enumerate(games)]
        options = [rest + option for rest, (moves, position) in rests for option in moves(*position)]
        return not options or not all(map(wins_misere, options))

    run, parameters = start_case(source, arguments)
    games = run.play([], parameters)
    return wins_misere(games) if misere else total(games)
