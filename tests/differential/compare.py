"""Compares foregone's answer to a program with the oracle's, and shrinks a program on which they differ."""

import ast
import itertools
import json
import re
from dataclasses import replace
from fractions import Fraction
from random import Random

from . import replay, rounds
from .generate import FEATURES, KINDS, ROUNDS, Program, generate

SECONDS = 30


def encode(value, modulus=None):
    """A number or a tuple of them, as it stands in a JSON answer."""
    if isinstance(value, list | tuple):
        return [encode(item, modulus) for item in value]
    value = Fraction(value)
    return str(value.numerator * pow(value.denominator, -1, modulus) % modulus if modulus else value)


def variance(law):
    if isinstance(first := next(iter(law)), tuple):
        return [variance_of([(result[at], mass) for result, mass in law.items()]) for at in range(len(first))]
    return variance_of(law.items())


def variance_of(outcomes):
    return sum(result**2 * mass for result, mass in outcomes) - sum(result * mass for result, mass in outcomes) ** 2


def agrees(found, wanted, approximately):
    if isinstance(wanted, list) and isinstance(found, list) and len(found) == len(wanted):
        return all(agrees(*pair, approximately) for pair in zip(found, wanted, strict=True))
    if approximately and found != wanted and isinstance(found, str) and re.fullmatch(r"-?[\d/]+", str(wanted)):
        return "inf" not in found and abs(Fraction(found) - Fraction(wanted)) <= abs(Fraction(wanted)) / 10**9
    return found == wanted


def expected_line(program, arguments):
    if program.kind == "impartial":
        misere = "--misere" in program.options
        found = replay.impartial(program.source, arguments, misere)
        return {"winner": "first" if found else "second"} | ({} if misere else {"value": str(found)})
    modulus = int(program.options[1]) if "--mod" in program.options else None
    if program.kind in ROUNDS:
        oracle = rounds.descent if program.kind == "descent" else rounds.cycle
        return {"value": encode(oracle(program.source), modulus)}
    law = replay.law(program.source, arguments, program.kind)
    words = any(isinstance(result, str) for result in law)
    line = {} if words else {"value": encode(replay.weighted_sum(law), modulus)}
    if "--variance" in program.options:
        if words:
            raise replay.TooLargeError
        line["variance"] = encode(variance(law))
    if words or "--distribution" in program.options:
        line["distribution"] = [
            [result if isinstance(result, str | bool) else encode(result), encode(mass, modulus)]
            for result, mass in sorted(law.items())
        ]
    return line


def expected(program):
    """The keys of each line of the answer, or the fault."""
    cases = [dict(zip(program.sweep, values, strict=True)) for values in itertools.product(*program.sweep.values())]
    try:
        return [expected_line(program, arguments) for arguments in cases]
    except replay.ModelError as fault:
        return fault


def program_for(seed, kinds=KINDS, features=FEATURES):
    """The first program of this seed that is small enough to replay, and its answer."""
    rng = Random(seed)
    while True:
        program = generate(rng, kinds, features)
        try:
            answer = expected(program)
        except (replay.TooLargeError, RecursionError):
            continue
        if not isinstance(answer, replay.ModelError):
            return program, answer
        if rng.random() < 0.3:
            # Search may rightly skip the play that raises.
            return replace(program, options=("--method", "graph")), answer


def command_line(program):
    sweeps = [f"{name}={values[0]}..{values[-1]}" for name, values in program.sweep.items()]
    return [*sweeps, *program.options, *(["--without", ",".join(program.without)] if program.without else [])]


def difference(batch, program, answer):
    """How foregone departs from `answer`, with the kind of departure on the first line; or None."""
    limits = ["--max-memory", "1G", "--max-time", f"{SECONDS}s"]
    status, output = batch.run(program.text, ["solve", "model.py", *command_line(program), "--format", "json", *limits])
    if isinstance(answer, replay.ModelError):
        return None if status == 1 else f"status {status} for a fault\n{answer}\n{output}"
    if status:
        return f"status {status}: {output.strip()}"
    lines = [json.loads(line) for line in output.splitlines()]
    for line, wanted in itertools.zip_longest(lines, answer, fillvalue={}):
        if not wanted or not all(
            agrees(line.get(key), value, "--float" in program.options) for key, value in wanted.items()
        ):
            return f"wrong answer\nforegone: {line}\nCPython:  {wanted}"
    return None


def smaller(source):
    """The source with one statement removed or replaced by its body, or one expression replaced by a part of it."""
    tree = ast.parse(source)
    for node in list(ast.walk(tree)):
        for field, child in ast.iter_fields(node):
            if isinstance(child, ast.expr):
                variants = [part for part in ast.iter_child_nodes(child) if isinstance(part, ast.expr)]
            elif isinstance(child, list) and child and isinstance(child[0], ast.stmt):
                variants = [
                    child[:index] + body + child[index + 1 :]
                    for index, statement in reversed(list(enumerate(child)))
                    for body in ([], getattr(statement, "body", None))
                    if body is not None
                ]
            else:
                continue
            for variant in variants if not isinstance(node, ast.While) else ():
                setattr(node, field, variant)
                yield ast.unparse(tree) + "\n"
            setattr(node, field, child)


def shrink(batch, program: Program, why):
    """A smaller program that fails in the same way, and how it fails."""
    tried = 0
    while True:
        for source in itertools.islice(smaller(program.source), tried, None):
            candidate = replace(program, source=source)
            try:
                found = difference(batch, candidate, expected(candidate)) if same_kind(program, source) else None
            except Exception:  # The edit broke the program for CPython too.
                found = None
            if found and found.splitlines()[0] == why.splitlines()[0]:
                program, why = candidate, found
                break
            tried += 1
        else:
            return program, why


def same_kind(program, source):
    calls = {"duel": ["choose("], "score": ["maximize(", "minimize("], "count": ["each("]}.get(program.kind, [""])
    return any(call in source.partition("def play")[2] for call in calls)
