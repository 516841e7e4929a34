//! A good first strategy for a component that doubles cannot settle. Only speed depends on it.

use foregone_exact::Interval;

use super::narrow::{Estimates, OUTSIDE};
use crate::graph::components::Incoming;
use crate::graph::{Arc, Id};
use crate::{Error, Node};

const MOST_SWEEPS: usize = 256;
/// A change below this share of a value is noise. It moves no choice, so that ties keep heading for an exit.
const NOISE: f64 = 1e-11;

/// Value iteration, in the order of the nodes' distance from an exit.
pub(super) fn guess(estimates: &mut Estimates, nodes: &[Id]) -> Result<(), Error> {
    let graph = estimates.graph;
    let places = &estimates.places;
    let inner = |&node: &Id| {
        graph.arcs(node).iter().map(move |arc| (places[arc.target()], node)).filter(|pair| pair.0 != OUTSIDE)
    };
    let sources = Incoming::new(nodes.len(), || nodes.iter().flat_map(inner), graph.budget)?;
    let mut is_met: Vec<bool> = nodes.iter().map(|node| inner(node).count() < graph.span(*node).len()).collect();
    let mut order: Vec<Id> = nodes.iter().zip(&is_met).filter(|pair| *pair.1).map(|pair| *pair.0).collect();
    let mut next = 0;
    while let Some(&node) = order.get(next) {
        next += 1;
        let sources = sources.of(places[node as usize]).iter();
        order
            .extend(sources.filter(|&&source| !std::mem::replace(&mut is_met[places[source as usize] as usize], true)));
    }
    order.iter().for_each(|&node| estimates.values[node as usize] = Interval::point(f64::NAN));
    for sweep in 0..MOST_SWEEPS {
        let mut has_moved = false;
        for (count, &node) in order.iter().enumerate() {
            graph.poll(count)?;
            let (before, after) = (estimates.values[node as usize].low, update(estimates, node));
            estimates.values[node as usize] = Interval::point(after);
            has_moved |= (after - before).abs() > NOISE * after.abs();
        }
        if sweep > 0 && !has_moved {
            break;
        }
    }
    Ok(())
}

/// The node's value from the options that have one so far.
fn update(estimates: &mut Estimates, node: Id) -> f64 {
    let (graph, values) = (estimates.graph, &estimates.values);
    let value = |arc: &Arc| graph.labels.estimate(arc.label).low + values[arc.target()].low;
    let valued = graph
        .arcs(node)
        .iter()
        .enumerate()
        .map(|(index, arc)| (index, arc, value(arc)))
        .filter(|option| !option.2.is_nan());
    let value = if graph.is_choice(node) {
        let sign = if graph.kind(node) == Node::Max { 1.0 } else { -1.0 };
        let choice = &mut estimates.strategy[node as usize];
        let mut best = value(&graph.arcs(node)[*choice as usize]);
        for (index, _, value) in valued {
            if best.is_nan() || sign * (value - best) > NOISE * value.abs().min(f64::MAX) {
                (*choice, best) = (index as u32, value);
            }
        }
        best
    } else {
        let weighted = valued.map(|(_, arc, value)| (graph.labels.rounded_weight(arc.label), value));
        let (sum, total) =
            weighted.fold((0.0, 0.0), |(sum, total), (weight, value)| (sum + weight * value, total + weight));
        sum / total
    };
    if value.is_nan() { 0.0 } else { value }
}
