//! A model with players, as the Markov chain that their solved strategies make of it.

use fastrand::Rng;
use foregone_solve::{Budget, Quantity};
use rustc_hash::FxHashMap;

use crate::solving::Setback;
use crate::strategy::{Actor, Detail, Guide, Place};
use crate::{Error, Kind};

/// The state in which every play ends.
const END: usize = 0;
const START: usize = 1;

pub struct Chain {
    /// The steps from each state.
    states: Vec<Vec<Step>>,
}

struct Step {
    /// The probability of this step and those before it.
    cumulative: f64,
    reward: f64,
    to: usize,
}

impl Chain {
    pub fn new(guide: &mut Guide) -> Result<Self, Setback> {
        let mut places = vec![Place::End, Place::Start];
        let mut numbers: FxHashMap<_, _> = places.iter().cloned().zip(0..).collect();
        let mut states = vec![Vec::new()];
        while let Some(place) = places.get(states.len()) {
            let turn = guide.turn(place, Detail::Best)?;
            let (probabilities, mut cumulative, mut steps) = (turn.probabilities(), 0.0, Vec::new());
            for index in turn.followed() {
                let way = &turn.ways[index];
                cumulative += probabilities.as_ref().map_or(1.0, |all| all[index].to_f64().value());
                let place = if way.to.is_final() { &Place::End } else { &way.to };
                let to = *numbers.entry(place.clone()).or_insert_with(|| {
                    places.push(place.clone());
                    places.len() - 1
                });
                steps.push(Step { cumulative, reward: way.rewards.first().map_or(0.0, to_f64), to });
            }
            if steps.is_empty() {
                let reward = match &turn.actor {
                    Actor::Player(player) => f64::from(*player != guide.job.model.rules.players[0]),
                    Actor::Maximizer => f64::NEG_INFINITY,
                    _ => f64::INFINITY,
                };
                steps.push(Step { cumulative: 1.0, reward, to: END });
            }
            states.push(steps);
        }
        let mut chain = Self { states };
        chain.end_endless_plays(guide)?;
        chain.skip_certain_steps();
        Ok(chain)
    }

    /// A state from which no play ends is given the score of endless play at once.
    fn end_endless_plays(&mut self, guide: &Guide) -> Result<(), Error> {
        let mut sources = vec![Vec::new(); self.states.len()];
        for (state, steps) in self.states.iter().enumerate() {
            steps.iter().for_each(|step| sources[step.to].push(state));
        }
        let (mut ends, mut open) = (vec![false; self.states.len()], vec![END]);
        while let Some(state) = open.pop() {
            if !std::mem::replace(&mut ends[state], true) {
                open.append(&mut sources[state]);
            }
        }
        for (steps, _) in self.states.iter_mut().zip(ends).filter(|(_, ends)| !ends) {
            let reward = match &guide.job.question.options.endless {
                _ if guide.job.model.kind() == Kind::Duel => 0.5,
                _ if guide.game.results() == foregone_jit::Results::Bool => 0.0,
                Some(score) if steps.iter().all(|step| step.reward == 0.0) => score.to_f64().value(),
                _ => {
                    return Err(Error::usage("best play can go on for ever, so it cannot be simulated")
                        .help("`foregone solve` gives its value"));
                }
            };
            *steps = vec![Step { cumulative: 1.0, reward, to: END }];
        }
        Ok(())
    }

    /// Makes each step go on to the next draw, past choices and forced steps. No loop is made of those alone any more.
    fn skip_certain_steps(&mut self) {
        // Successors mostly come later, so going backwards finds them already shortened.
        for state in (0..self.states.len()).rev() {
            for index in 0..self.states[state].len() {
                while let [Step { reward, to, .. }] = self.states[self.states[state][index].to][..] {
                    let step = &mut self.states[state][index];
                    (step.reward, step.to) = (step.reward + reward, to);
                }
            }
        }
    }

    /// Appends the result of each trial. It ends early if `budget` runs out.
    pub fn run(&self, seed: u64, trials: usize, budget: &Budget, out: &mut Vec<f64>) {
        let mut dice = Rng::with_seed(seed);
        for _ in 0..trials {
            let (mut state, mut result) = (START, 0.0);
            while state != END && !budget.is_stopped() {
                let (steps, roll) = (&self.states[state], dice.f64());
                let step = &steps[steps[..steps.len() - 1].partition_point(|step| step.cumulative <= roll)];
                (state, result) = (step.to, result + step.reward);
            }
            out.push(result);
        }
    }
}

fn to_f64(quantity: &Quantity) -> f64 {
    match quantity {
        Quantity::NegativeInfinity => f64::NEG_INFINITY,
        Quantity::Finite(value) => value.to_f64().value(),
        Quantity::Infinity => f64::INFINITY,
    }
}
