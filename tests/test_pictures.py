"""`--plot` and `graph`."""

import re
from xml.etree import ElementTree

import pytest

from .command import output, run

SVG = "{http://www.w3.org/2000/svg}"
WORDS = """
from random import choice

def play():
    return choice(['<b>&amp;', 'say "hi"\\\\', 'bell\\a'])

def area(width, height):
    return width * height
"""


@pytest.fixture(autouse=True)
def words(write):
    write("words.py", WORDS)


def plot(command):
    output(f"solve {command} --plot chart.svg")
    chart = ElementTree.parse("chart.svg")
    return chart, [text.text.strip() for text in chart.iter(f"{SVG}text") if text.text]


def test_a_sweep_is_a_line_with_a_point_for_each_case():
    chart, texts = plot("battle_royale n=2..13")
    heights = [float(point.get("cy")) for point in chart.iter(f"{SVG}circle")]
    assert len(heights) == 12
    assert heights[0] == max(heights)
    assert "n" in texts


def test_two_sweeps_are_a_heat_map():
    chart, texts = plot("words.py:area width=1..30 height=1..20")
    assert len(list(chart.iter(f"{SVG}rect"))) > 600
    assert {"width", "height"} <= set(texts)


def test_one_case_is_its_distribution_and_words_stay_words():
    _, texts = plot("words.py")
    assert {"<b>&amp;", "probability"} <= set(texts)


@pytest.mark.parametrize("options", ["--plot chart.png", "--plot none/chart.svg", "--mod 7 --plot chart.svg"])
def test_a_plot_that_cannot_be_made_is_refused_before_solving(options):
    done = run(f"solve battle_royale n=5 {options}")
    assert (done.returncode, done.stdout) == (2, "")


def test_a_graph_shows_states_options_and_best_play():
    dot = output("graph pig goal=4")
    for piece in ("stake = 2", "player 0 to move", "p = 1/6", "penwidth=3", "player 1 wins"):
        assert piece in dot
    declared = set(re.findall(r"^  (\w+) \[shape", dot, re.MULTILINE))
    assert {end for edge in re.findall(r"^  (\w+) -> (\w+)", dot, re.MULTILINE) for end in edge} == declared


def test_a_large_graph_is_cut_to_its_top():
    dot = output("graph battle_royale n=30 --max-states 10")
    assert dot.count("shape=ellipse") == 10
    assert "the top of the graph" in dot


def test_words_stay_words_in_a_graph():
    dot = output("graph words.py")
    assert "&amp;amp;" in dot
    assert "\a" not in dot
    for line in dot.splitlines():
        assert '"' not in re.sub(r'"(?:[^"\\]|\\.)*"', "", line)
