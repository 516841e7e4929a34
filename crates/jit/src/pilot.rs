//! A few plays, to see how large the fields of a key get and how they change.

use foregone_solve::{Edges, Game, Halt, Kind, Step};
use rustc_hash::FxHashSet;

use crate::layout::{Layout, Range, Survey};
use crate::{Native, sums};

const MOST_STATES: usize = 6000;
const MOST_EDGES: usize = 40_000;
/// The most edges of one state whose changes are recorded.
const EDGES_PER_STATE: usize = 4;
const MOST_STEPS: usize = 2500;
const MOST_CASES: usize = 500;
/// The slots that are tried as the lowest, and the fewest values that make it worth it.
const MOST_ROWS: usize = 3;
const SHORTEST_ROW: i64 = 12;

/// The value of each slot that the state has.
type Slots = Vec<Option<i64>>;
/// The two ends of an edge.
pub(crate) type Change = (Slots, Slots);

fn slots(layout: &Layout, key: &[u64]) -> Slots {
    let (site, mut slots) = (layout.site(key), vec![None; layout.opaque.len()]);
    slots[0] = Some(site as i64);
    layout.slots[site].iter().zip(layout.fields(site, key)).for_each(|(&slot, value)| slots[slot] = Some(value as i64));
    slots
}

fn targets(edges: &Edges) -> Vec<&[u64]> {
    edges.iter().filter(|edge| matches!(edge.step(), Step::Goto | Step::Part)).map(|edge| edge.key()).collect()
}

/// What the plays have met.
#[derive(Default)]
struct Log {
    states: Vec<Slots>,
    changes: Vec<Change>,
}

/// `game` has the wide layout. Some plays begin at `landmarks`. The sums and ranges of an `earlier` survey are kept.
pub(crate) fn survey(game: &Native, landmarks: &[Vec<u64>], earlier: &Survey) -> Result<Survey, Halt> {
    let (Log { mut states, mut changes }, layout) = (play(game, landmarks)?, &game.layout);
    let Survey { mut sums, mut ranges, .. } = earlier.clone();
    // The other solvers hash their keys.
    if ranges.is_empty() && (game.shape().chance || game.shape().kind == Kind::Count) {
        sums = sums::find((1..layout.opaque.len()).filter(|&slot| !layout.opaque[slot]).collect(), &changes);
    }
    ranges.resize(layout.opaque.len(), Range::EMPTY);
    ranges[0] = Range { min: 0, max: layout.slots.len().saturating_sub(1) as i64, growth: 0 };
    for slots in states.iter_mut().chain(changes.iter_mut().flat_map(|(from, to)| [from, to])) {
        sums.iter().for_each(|sum| sum.enter(slots));
        ranges.iter_mut().zip(slots).for_each(|(range, value)| value.iter().for_each(|&value| range.include(value)));
    }
    let changes = Vec::from_iter(changes.iter().filter(|(from, to)| from != to));
    let (mut order, descending) = arrange(changes.clone(), layout, None);
    // If the keys descend without the lowest slot, no state leads to a neighbour, and neighbours run in vector lanes.
    let is_long =
        |&slot: &usize| !layout.opaque[slot] && ranges[slot].max.saturating_sub(ranges[slot].min) >= SHORTEST_ROW;
    let rows = order.iter().rev().map(|&(slot, _)| slot).filter(is_long).take(if descending { MOST_ROWS } else { 0 });
    if let Some((lanes, _)) = rows.map(|row| arrange(changes.clone(), layout, Some(row))).find(|&(_, works)| works) {
        order = lanes;
    }
    Ok(Survey { sums, ranges, order, descending })
}

fn play(game: &Native, landmarks: &[Vec<u64>]) -> Result<Log, Halt> {
    let (cases, note) = (game.builder.cases.count, |key: &[u64]| slots(&game.layout, key));
    let (mut context, mut edges, mut random) = (game.scratch(), Edges::new(game.shape()), fastrand::Rng::with_seed(1));
    let mut starts = Vec::new();
    for index in 0..cases.min(MOST_CASES) {
        let case = if cases <= MOST_CASES || index == 0 { cases - 1 - index } else { random.usize(..cases) };
        game.start(&mut context, case, &mut edges)?;
    }
    for key in landmarks.iter().rev().map(Vec::as_slice).chain(targets(&edges)) {
        starts.push((key.to_vec(), note(key)));
    }

    let mut log = Log { states: starts.iter().map(|(_, slots)| slots.clone()).collect(), changes: Vec::new() };
    let (mut states, mut seen) = (0, 0);
    for play in (0..).take_while(|_| !starts.is_empty()) {
        let (mut key, mut from) = starts[if play < 2 { 0 } else { random.usize(..starts.len()) }].clone();
        // Plays that keep to one option find the extremes.
        let (habit, loyalty) = (random.f64(), [0.0, 1.0, 1.0, 0.9][play % 4]);
        let habit = [habit, 0.0, 0.999, habit][play % 4];
        for _ in 0..MOST_STEPS {
            if states > MOST_STATES || seen > MOST_EDGES {
                return Ok(log);
            }
            edges.clear();
            game.run_site(&mut context, &key, &mut edges)?;
            let targets = targets(&edges);
            (states, seen) = (states + 1, seen + edges.iter().len());
            let sample = (0..targets.len()).step_by(targets.len().div_ceil(EDGES_PER_STATE).max(1));
            log.changes
                .extend(sample.chain(targets.len().checked_sub(1)).map(|index| (from.clone(), note(targets[index]))));
            let share = if random.f64() < loyalty { habit } else { random.f64() };
            let Some(next) = targets.get((share * targets.len() as f64) as usize) else { break };
            (key, from) = (next.to_vec(), note(next));
            log.states.push(from.clone());
        }
    }
    Ok(log)
}

/// Puts first the slots that never go back, so that the keys descend if they can. Otherwise, the less often a slot
/// changes, the higher it goes, so that neighbours share a page. `lowest` takes no part, and comes last.
fn arrange(mut changes: Vec<&Change>, layout: &Layout, lowest: Option<usize>) -> (Vec<(usize, bool)>, bool) {
    let mut left: Vec<usize> = (0..layout.opaque.len()).filter(|&slot| Some(slot) != lowest).collect();
    left.sort_by_cached_key(|&slot| {
        (layout.opaque[slot], changes.iter().filter(|(from, to)| from[slot] != to[slot]).count())
    });
    // A slot that a state lacks is as low as can be.
    let rises = |(from, to): &Change, slot: usize, flipped: bool| match (from[slot], to[slot]) {
        (Some(from), Some(to)) if flipped => to < from,
        (from, to) => to > from,
    };
    let mut order = Vec::new();
    loop {
        let ways = left.iter().filter(|&&slot| !layout.opaque[slot]).flat_map(|&slot| [(slot, false), (slot, true)]);
        let mut ways = ways.filter(|&(slot, flipped)| !changes.iter().any(|change| rises(change, slot, flipped)));
        let Some((slot, flipped)) = ways.next() else { break };
        left.retain(|&other| other != slot);
        changes.retain(|(from, to)| from[slot] == to[slot]);
        order.push((slot, flipped));
    }
    // States that differ in just one slot are the closest neighbours, so the slot that takes most values alone is lowest.
    let changes_alone = |slot: usize| {
        let is_alone = |(from, to): &&&Change| {
            let differs = |other: usize| from[other].zip(to[other]).is_some_and(|(from, to)| from != to);
            (1..from.len()).all(|other| differs(other) == (other == slot))
        };
        changes.iter().filter(is_alone).map(|(_, to)| to[slot]).collect::<FxHashSet<_>>().len()
    };
    left.sort_by_cached_key(|&slot| (layout.opaque[slot], if slot == 0 { 0 } else { changes_alone(slot) }));
    order.extend(left.into_iter().chain(lowest).map(|slot| (slot, false)));
    (order, changes.is_empty())
}
