"""Solve one of the PRISM models here with the Storm model checker (pip install stormpy==2.0.0).

    storm.py MODEL N exact|sound|eigen

`sound` is Storm's float mode with guaranteed precision; `eigen` is its fastest on the walk, and guarantees none.
"""

import sys
from pathlib import Path

import stormpy
from stormpy import environments


def solve(name: str, size: str, mode: str) -> str:
    program = stormpy.parse_prism_program(Path(__file__).with_name(f"{name}.prism"))
    program, _ = stormpy.instantiate_constants(program, f"N={size}")
    query = stormpy.parse_property('Rmin=? [F "over"]' if name == "solitaire_pig" else 'R=? [F "over"]', program)
    environment = {"exact": environments.exact, "sound": environments.sound, "eigen": stormpy.Environment}[mode]()
    if mode == "eigen":
        environment.solver().set_linear_equation_solver_type(environments.EquationSolverType.EIGEN)
    model = stormpy.build_model[stormpy.Rational if mode == "exact" else float](program, query)
    result = stormpy.model_checking(model, query, only_initial_states=True, environment=environment)
    return str(result[model.initial_states[0]]).split()[0]


if __name__ == "__main__":
    print(solve(*sys.argv[1:]))
