"""The oracle: runs every play of a model under CPython, with exact numbers, and combines the results."""

import ast
import builtins
import functools
import math
import operator
from collections import Counter
from fractions import Fraction
from types import SimpleNamespace

import numpy as np

from ..chains import total_reward

MOST_RUNS = 1500


class TooLargeError(Exception):
    """The model has more plays than are worth replaying."""


class ModelError(Exception):
    """The model has no answer."""


class Suspend(BaseException):
    """Ends a run at a branch that its script does not decide yet, or at a failed `require`."""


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
    """One play, following a script of option numbers."""

    def __init__(self, script):
        self.script, self.suspended = iter(script), None

    def suspend(self, *why):
        # A `finally` clause may branch again on the way out: the first reason stands.
        self.suspended = self.suspended or why
        raise Suspend

    def pick(self, node, options, weights=None):
        options = list(options)
        taken = next(self.script, None)
        if taken is None:
            self.suspend(node, [1] * len(options) if weights is None else weights)
        return options[taken]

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
            require=lambda condition: condition or self.suspend("each", []),
        )
        draws = SimpleNamespace(
            choice=lambda options: self.choice(list(options)),
            randint=lambda low, high, size: np.array([self.choice(range(low, high)) for _ in range(size)]),
        )
        return {"random": random, "foregone": foregone, "numpy": Numpy(draws)}

    def play(self, code, parameters):
        modules = self.modules()
        replaced = {
            "__import__": lambda name, *rest: modules.get(name) or __import__(name, *rest),
            "print": lambda *_: None,
            "set": SortedSet,
            "_fraction": Fraction,
        }
        module = {"__name__": __name__, "__builtins__": vars(builtins) | replaced}
        try:
            exec(code, module)
            return module["play"](**parameters)
        except Suspend:
            return None
        except (ArithmeticError, AssertionError, LookupError, ValueError) as error:
            if not self.suspended:
                raise ModelError(repr(error)) from error
            return None


def compile_case(source, arguments):
    """The code with its module constants replaced, and the arguments that are left for the entry."""
    tree, parameters = Exact().visit(ast.parse(source)), dict(arguments)
    for statement in tree.body:
        if isinstance(statement, ast.Assign) and statement.targets[0].id in parameters:
            statement.value = ast.Constant(parameters.pop(statement.targets[0].id))
    return compile(ast.fix_missing_locations(tree), "model.py", "exec"), parameters


def law(source, arguments, kind):
    """The weight of each result under best play."""
    code, parameters = compile_case(source, arguments)
    runs = 0

    def explore(script):
        nonlocal runs
        runs += 1
        if runs > MOST_RUNS:
            raise TooLargeError
        run = Run(script)
        result = run.play(code, parameters)
        if not run.suspended:
            return Counter({{0: 1, 1: 0, None: Fraction(1, 2)}[result] if kind == "duel" else result: 1})
        node, weights = run.suspended
        options = [(weight, explore((*script, index))) for index, weight in enumerate(weights) if weight]
        if node in ("max", "min"):
            return {"max": max, "min": min}[node]((results for _, results in options), key=weighted_sum)
        merged, total = Counter(), sum(weights) if node == "chance" else 1
        for weight, results in options:
            merged.update({result: mass * Fraction(weight, total) for result, mass in results.items()})
        return merged

    results = explore(())
    if kind == "count":
        return results
    if not results:
        raise ModelError("no play passes `require`")
    return {result: Fraction(mass, results.total()) for result, mass in results.items()}


def cycle(source):
    """The value of the loops in `LOOPS["cyclic"]`, from the law of one round in each state."""
    chain, todo = {}, [(0, 0)]
    while todo:
        n, m = state = todo.pop()
        if state not in chain:
            stop, rounds = Fraction(1, n + 2), law(source, {"n": n, "m": m}, "chance")
            chain[state] = [(stop, m, None), *(((1 - stop) * p, gain, (a, b)) for (a, b, gain), p in rounds.items())]
            todo += [to for _, _, to in chain[state][1:]]
    return total_reward(chain, (0, 0))


def weighted_sum(results):
    if any(isinstance(result, tuple) for result in results):
        return [sum(result[column] * mass for result, mass in results.items()) for column in range(len(min(results)))]
    return sum(result * mass for result, mass in results.items())


def impartial(source, arguments):
    """The nimber, and whether the first player wins under the misere rule."""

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

    start = Run(()).play(*compile_case(source, arguments))
    return total(start), wins_misere(start)
