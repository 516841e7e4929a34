//! The solved graph in Graphviz's DOT language.

use std::collections::VecDeque;
use std::fmt::Write;

use dashu_ratio::RBig;
use foregone_jit::Results;
use foregone_solve::Quantity;
use rustc_hash::FxHashMap;

use super::{Actor, Detail, Guide, Place, Progress, Turn};
use crate::report::{bare, brief_value};
use crate::solving::{Job, Setback};
use crate::{Datum, Error, Kind, Model, Number, Question, Run, Value, number, words};

/// From one state. Any other option goes to what is hidden, unless best play takes it.
const MAX_ARROWS: usize = 24;

impl Model {
    /// The states of the one case and the options between them, from the start, until `most` states are drawn.
    pub fn graph(&self, most: usize, question: &Question, run: &Run) -> Result<String, Error> {
        let case = self.only_case("`graph`")?;
        run.perform(|| {
            let method = self.method_for(question, run)?;
            Job::new(self, question, run).guide(case, method, |guide| {
                let (text, names, open) = (String::new(), FxHashMap::default(), VecDeque::new());
                Drawing { guide, most, text, names, open }.draw()
            })
        })
    }
}

struct Drawing<'g, 'a> {
    guide: &'g mut Guide<'a>,
    most: usize,
    text: String,
    names: FxHashMap<Node, usize>,
    open: VecDeque<(usize, Place)>,
}

/// The options of one state that have the same effect.
struct Arrow {
    target: usize,
    gain: String,
    bold: bool,
    options: Vec<String>,
    probability: RBig,
}

#[derive(PartialEq, Eq, Hash)]
enum Node {
    State(Place),
    /// An end, by its label.
    Leaf(String),
    /// Whatever is not drawn below one state.
    Hidden(usize),
}

impl Drawing<'_, '_> {
    fn draw(mut self) -> Result<String, Setback> {
        self.text += "digraph {\n  graph [fontname=Helvetica];\n  node [fontname=Helvetica];\n";
        self.text += "  edge [fontname=Helvetica, fontsize=11];\n  start [shape=point];\n";
        let (target, gain) = self.target(Progress::at(Place::Start), 0)?;
        self.line(format_args!("start -> {target} [label={}]", label([gain])));
        while let Some((name, place)) = self.open.pop_front() {
            self.state(name, &place)?;
        }
        let cut = self.names.keys().any(|node| matches!(node, Node::Hidden(_)));
        let title = self.guide.job.model.subject(Some(0)) + if cut { ": the top of the graph" } else { "" };
        self.line(format_args!("labelloc=t; label={}", label([title])));
        Ok(self.text + "}\n")
    }

    fn state(&mut self, name: usize, place: &Place) -> Result<(), Setback> {
        let turn = self.guide.turn(place, Detail::Values)?;
        let (wording, probabilities) = (self.guide.wording(place, &turn)?, turn.probabilities());
        let variables = wording.variables.iter().map(|(name, value)| words::brief(&format!("{name} = {value}"), 60));
        let shape = if matches!(turn.actor, Actor::Chance) { "ellipse" } else { "box" };
        let text = label(self.heading(&turn).into_iter().chain(variables).chain(self.verdict(&turn)));
        self.line(format_args!("{name} [shape={shape}, label={text}]"));
        let best = turn.best.filter(|_| turn.actor != Actor::Each);
        let mut arrows: Vec<Arrow> = Vec::new();
        for (index, way) in turn.ways.iter().enumerate() {
            let bold = best == Some(index);
            let (target, gain) = match arrows.len() < MAX_ARROWS || bold {
                true => self.target(Progress::at(Place::Start).after(way), name)?,
                false => (self.node(Node::Hidden(name)), String::new()),
            };
            let same = arrows.iter().position(|arrow| (arrow.target, &arrow.gain, arrow.bold) == (target, &gain, bold));
            let at = same.unwrap_or_else(|| {
                arrows.push(Arrow { target, gain, bold, options: Vec::new(), probability: RBig::ZERO });
                arrows.len() - 1
            });
            arrows[at].options.extend(wording.options.get(index).map(bare));
            arrows[at].probability += probabilities.as_ref().map_or(&RBig::ZERO, |all| &all[index]);
        }
        for Arrow { target, gain, bold, options, probability } in arrows {
            let chance = (!probability.is_zero())
                .then(|| format!("p = {}", brief_value(&Value::Single(Number::Exact(probability)))));
            let text = label([words::brief(&options.join(", "), 40)].into_iter().chain(chance).chain([gain]));
            self.line(format_args!("{name} -> {target} [label={text}{}]", if bold { ", penwidth=3" } else { "" }));
        }
        Ok(())
    }

    fn heading(&self, turn: &Turn) -> Option<String> {
        let chooses = !matches!(turn.actor, Actor::Chance | Actor::Each);
        chooses.then(|| format!("{} to move", turn.actor.name(self.guide.job.model.kind())))
    }

    fn verdict(&self, turn: &Turn) -> Option<String> {
        let winner = turn.winner.clone().or_else(|| self.guide.winner(turn.value.as_ref()?));
        let value = || turn.value.as_ref().map(|value| format!("value {}", brief_value(value)));
        winner.map(|winner| self.guide.job.model.verdict(&winner)).or_else(value)
    }

    /// The node that `progress` leads to, past any forced steps, and what is gained on the way.
    fn target(&mut self, progress: Progress, from: usize) -> Result<(usize, String), Setback> {
        let (progress, turn) = self.guide.settle(progress, Detail::Best)?;
        let gains = progress.rewards.iter().any(|reward| *reward != Quantity::Finite(0.into()));
        let rewards = progress.rewards.iter().map(|reward| number::datum(reward.clone()).to_string());
        let gain = if gains { format!("gain {}", rewards.collect::<Vec<_>>().join(", ")) } else { String::new() };
        let leaf = |text: &str| Node::Leaf(text.to_owned());
        let node = match progress.place {
            Place::End => match self.guide.result(&progress, None) {
                Some(winner) if self.guide.job.model.kind() == Kind::Duel => {
                    return Ok((self.node(Node::Leaf(self.guide.job.model.verdict(&winner))), String::new()));
                }
                Some(Datum::Int(_) | Datum::Ratio(_) | Datum::Infinity { .. }) | None => leaf("end"),
                Some(_) if self.guide.game.results() == Results::Tuple => leaf("end"),
                Some(result) => return Ok((self.node(Node::Leaf(result.to_string())), String::new())),
            },
            Place::Rejected => leaf("rejected"),
            Place::Fault => leaf("fault"),
            _ if turn.is_none() => leaf("endless"),
            place => Node::State(place),
        };
        let hidden = matches!(node, Node::State(_)) && !self.names.contains_key(&node) && self.most == 0;
        Ok((self.node(if hidden { Node::Hidden(from) } else { node }), gain))
    }

    fn node(&mut self, node: Node) -> usize {
        if let Some(&name) = self.names.get(&node) {
            return name;
        }
        let name = self.names.len();
        match &node {
            Node::State(place) => {
                self.most -= 1;
                self.open.push_back((name, place.clone()));
            }
            Node::Leaf(text) => {
                self.line(format_args!("{name} [shape=box, peripheries=2, label={}]", label([text.clone()])))
            }
            Node::Hidden(_) => self.line(format_args!("{name} [shape=none, label=\"…\"]")),
        }
        self.names.insert(node, name);
        name
    }

    fn line(&mut self, statement: std::fmt::Arguments) {
        writeln!(self.text, "  {statement};").expect("a string takes any text");
    }
}

/// A quoted label of these lines. Graphviz also reads HTML entities in it.
fn label(lines: impl IntoIterator<Item = String>) -> String {
    let escape =
        |line: String| words::printable(&line).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    format!("\"{}\"", lines.into_iter().filter(|line| !line.is_empty()).map(escape).collect::<Vec<_>>().join("\\n"))
}
