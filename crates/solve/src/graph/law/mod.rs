//! The law of the result.
//!
//! Each state is paired with the rewards collected on the way to it, and the expected visits of each pair are solved for,
//! forwards. If cycles pay, there are infinitely many pairs. They are then met in the order of the least result that
//! they can still lead to, so that every result up to some bound has all its plays, and its exact probability.
//!
//! A result that is unbounded both ways has no such order, and as a rule has irrational probabilities. Its pairs are met
//! from zero outwards, and the weight of the plays that get past them is added to the upper bound of each probability.

mod pairs;
mod potential;

use foregone_exact::Var;
use pairs::Pairs;
use potential::Potential;

use super::chain::{Equations, Fate, Moments};
use super::measures::{Measure, evaluate};
use super::{Arc, Id};
use crate::{Distribution, Error, Numbers, Quantity, Value};

/// An unbounded law is listed until the rest is below 1e-9, with room for rounding.
const REST: f64 = 0.99e-9;
/// A law with fewer pairs than this is listed in full.
const FIRST_PAIRS: usize = 1 << 12;
/// Doubles tell when the pairs of a two-sided law are enough.
const MOST_TWO_SIDED_DIGITS: u32 = 150;

const TWO_SIDED: Error = Error::Unsupported(
    "the result is unbounded both ways, so its probabilities can be irrational: ask for its distribution with `--float`, \
     to at most 150 digits",
);

/// The law of each case, whose mean has been found.
pub(super) fn laws(moments: &mut Moments, numbers: &Numbers) -> Result<Vec<Distribution>, Error> {
    moments.require_whole_plays()?;
    let graph = moments.chain.graph;
    let mut infinities = Vec::new();
    for (infinity, fate) in [(Quantity::NegativeInfinity, Fate::DOWN), (Quantity::Infinity, Fate::UP)] {
        if !graph.roots.iter().any(|&root| moments.fates.iter().any(|fates| fates.of(root).has(fate))) {
            continue;
        }
        if graph.shape.columns > 1 {
            return Err(Error::Unsupported("a tuple that can be infinite has no distribution"));
        }
        let ends = |arc: Arc| graph.labels.columns(graph.labels.reward(arc.label))[0] == infinity;
        let chances = moments.probabilities(ends, |class| class.has(fate))?;
        infinities.push((infinity, chances));
    }
    let potential = Potential::new(moments)?;
    let mut numbers = numbers.clone();
    match &mut numbers {
        _ if !potential.is_two_sided => {}
        Numbers::Float { digits: digits @ ..=MOST_TWO_SIDED_DIGITS } => *digits += 1,
        _ => return Err(TWO_SIDED),
    }
    let (mut results, mut measures) = (Vec::new(), Vec::new());
    for (case, &root) in graph.roots.iter().enumerate() {
        let Listing { mut outcomes, rest, escaped } = list(moments, &potential, root, &numbers)?;
        let infinite = infinities.iter().map(|(infinity, chances)| (vec![infinity.clone()], chances[root as usize]));
        outcomes.extend(infinite.filter(|outcome| outcome.1 != Var::ZERO));
        outcomes.sort_unstable();
        let (mass, listed) = (moments.mass(root), Vec::from_iter(outcomes.iter().map(|outcome| outcome.1)));
        let rest = rest.unwrap_or_else(|| moments.equations.combine(&[mass], &listed));
        measures.extend([escaped, rest].into_iter().chain(listed).map(|sum| (case, Measure::Ratio { sum, mass })));
        results.push(outcomes);
    }
    let mut values = evaluate(&moments.equations.system, measures, &numbers, graph.budget)?.into_iter();
    let law = |outcomes: Vec<(Vec<Quantity>, Var)>| {
        let [escaped, rest] = [(); 2].map(|()| values.next().expect("each law has both"));
        let mut law =
            Distribution { outcomes: outcomes.into_iter().map(|outcome| outcome.0).zip(&mut values).collect(), rest };
        if let (Value::Bounds { high: escaped, .. }, Value::Bounds { low, .. }) = (escaped, &mut law.rest) {
            *low -= &escaped;
            for (result, chance) in &mut law.outcomes {
                if let (Quantity::Finite(_), Value::Bounds { high, .. }) = (&result[0], chance) {
                    *high += &escaped;
                }
            }
        }
        law
    };
    Ok(results.into_iter().map(law).collect())
}

/// Whether every play from `root` that passes has a finite result.
fn is_finite(moments: &Moments, root: Id) -> bool {
    let unscored = if moments.endless.is_some() { Fate::UNSETTLED } else { Fate::UNSETTLED | Fate::SETTLED };
    moments.fates.iter().all(|fates| !fates.of(root).has(Fate::UP | Fate::DOWN | unscored))
}

/// The finite results that a law lists, with the weight of their plays.
struct Listing {
    outcomes: Vec<(Vec<Quantity>, Var)>,
    /// The weight of the other plays, unless that is to be found by subtraction.
    rest: Option<Var>,
    /// At least the weight of the plays that are counted among the rest, though their result is listed.
    escaped: Var,
}

fn list(moments: &mut Moments, potential: &Potential, root: Id, numbers: &Numbers) -> Result<Listing, Error> {
    let graph = moments.chain.graph;
    let mut pairs = Pairs::new(moments, potential, root)?;
    pairs.explore(moments, potential, FIRST_PAIRS)?;
    let digits = if let Numbers::Float { digits } = numbers { Some(*digits) } else { None };
    let listed = match pairs.waiting()[..] {
        [] => pairs.ends.len(),
        _ => explore_enough(moments, potential, root, &mut pairs, digits.unwrap_or(0))?,
    };
    // Rounded numbers lose their digits in a subtraction. Where all plays pass, the rest is a sum instead.
    let waiting = pairs.waiting();
    let adds_up = is_finite(moments, root) && (waiting.is_empty() || digits.is_some() && !graph.shape.rejects);
    let mut targets = [&pairs.ends[..], &waiting].concat();
    if !adds_up && !potential.is_two_sided {
        targets.truncate(listed);
    }
    let mut equations = std::mem::replace(&mut moments.equations, Equations::new(graph));
    let weights = pairs.weights(moments, &mut equations, &targets);
    moments.equations = equations;
    let weights = weights?;
    let mut sum_from = |first: usize| moments.equations.combine(&weights[first..], &[]);
    Ok(Listing {
        rest: adds_up.then(|| sum_from(listed)),
        escaped: if potential.is_two_sided { sum_from(pairs.ends.len()) } else { Var::ZERO },
        outcomes: pairs.ends[..listed].iter().map(|&end| pairs.result(end)).zip(weights).collect(),
    })
}

/// Explores until some first ends leave little enough unlisted, and returns how many those are.
fn explore_enough(
    moments: &mut Moments,
    potential: &Potential,
    root: Id,
    pairs: &mut Pairs,
    digits: u32,
) -> Result<usize, Error> {
    let (graph, (finite, mass)) = (moments.chain.graph, finite_mass(moments, root)?);
    loop {
        let (mut trial, waiting) = (Equations::new(graph), pairs.waiting());
        if waiting.is_empty() {
            return Ok(pairs.ends.len());
        }
        let escaping = if potential.is_two_sided { &waiting[..] } else { &[] };
        let weights = pairs.weights(moments, &mut trial, &[&pairs.ends[..], escaping].concat())?;
        let (weights, escaping) = weights.split_at(pairs.ends.len());
        let vars = [weights, &[trial.combine(escaping, &[])]].concat();
        let mut weights = roughly(&trial, &vars, graph.budget)?;
        let escaped = weights.pop().unwrap_or_default();
        if potential.is_two_sided {
            let mut ends = Vec::from_iter(weights.into_iter().zip(pairs.ends.drain(..)));
            ends.sort_by(|a, b| b.0.total_cmp(&a.0));
            (weights, pairs.ends) = ends.into_iter().unzip();
        }
        let mut rest = finite;
        let is_enough = |weight: &f64| {
            rest -= weight;
            rest < REST * mass
        };
        // The next weight is no more than the rest, or than any that is listed.
        let is_sharp =
            |listed: &usize| escaped <= weights.get(*listed).map_or(0.0, |next| next * 0.1_f64.powi(digits as i32));
        if let Some(listed) = weights.iter().position(is_enough).map(|last| last + 1).filter(is_sharp) {
            return Ok(listed);
        }
        pairs.explore(moments, potential, pairs.len() * 3 / 2)?;
    }
}

/// The weight of the plays from `root` that have a finite result, and of all that pass.
fn finite_mass(moments: &mut Moments, root: Id) -> Result<(f64, f64), Error> {
    let graph = moments.chain.graph;
    let (mass, is_scored) = (moments.mass(root), moments.endless.is_some());
    let mut lost = Var::ZERO;
    if !is_finite(moments, root) {
        let ends = |arc: Arc| !matches!(graph.labels.columns(graph.labels.reward(arc.label))[0], Quantity::Finite(_));
        lost = moments.probabilities(ends, |class| !(is_scored && class.has(Fate::SETTLED)))?[root as usize];
    }
    let values = roughly(&moments.equations, &[mass, lost], graph.budget)?;
    if values[0] < 1e-280 {
        return Err(Error::Unsupported("too few plays pass for an unbounded distribution to be listed"));
    }
    Ok((values[0] - values[1], values[0]))
}

/// Each within 2^-40 of its value, or next to nothing.
fn roughly(equations: &Equations, vars: &[Var], budget: &crate::Budget) -> Result<Vec<f64>, Error> {
    let intervals = equations.system.intervals(vars, budget)?;
    if intervals.iter().all(|bounds| bounds.high - bounds.low <= bounds.low * 1e-9 + 1e-200) {
        return Ok(intervals.iter().map(|bounds| bounds.low / 2.0 + bounds.high / 2.0).collect());
    }
    Ok(equations.system.bounds(vars, 40, budget)?.iter().map(|bounds| bounds.low.to_f64().value()).collect())
}
