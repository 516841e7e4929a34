//! One best play to the end: where there is chance, the likeliest.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use dashu_base::EstimatedLog2;
use rustc_hash::FxHashSet;

use super::{Detail, Guide, Move, Place, Progress};
use crate::Datum;
use crate::solving::Setback;

/// A place that has been reached, and how.
struct Visit {
    place: Place,
    /// The visit before it, and the way taken from there.
    from: Option<(usize, usize)>,
}

impl Guide<'_> {
    /// The moves, and the result if the play has one.
    pub(super) fn line(&mut self) -> Result<(Vec<Move>, Option<Datum>), Setback> {
        let (mut progress, mut moves) = (Progress::at(Place::Start), Vec::new());
        for way in self.likeliest_ways()? {
            let turn = self.turn(&progress.place, Detail::Best)?;
            if !turn.is_forced() {
                moves.extend(self.moves(&progress.place, &turn, way..way + 1)?);
            }
            progress = progress.after(&turn.ways[way]);
        }
        let last = if progress.place.is_final() { None } else { Some(self.turn(&progress.place, Detail::Best)?) };
        let result = self.result(&progress, last.as_ref().filter(|turn| turn.ways.is_empty()));
        Ok((moves, result))
    }

    /// Dijkstra's search, in which a way costs minus the logarithm of its probability. If no play ends, it gives the
    /// first that comes back to a place.
    fn likeliest_ways(&mut self) -> Result<Vec<usize>, Setback> {
        let mut visits = vec![Visit { place: Place::Start, from: None }];
        let (mut queue, mut settled, mut last) = (BinaryHeap::from([Reverse((0, 0))]), FxHashSet::default(), None);
        while let Some(Reverse((cost, visit))) = queue.pop() {
            let place = visits[visit].place.clone();
            if matches!(place, Place::Rejected | Place::Fault) {
                continue;
            }
            if !settled.insert(place.clone()) {
                last = last.or(Some(visit));
                continue;
            }
            let turn = if place == Place::End { None } else { Some(self.turn(&place, Detail::Best)?) };
            let Some(turn) = turn.filter(|turn| !turn.ways.is_empty()) else {
                last = Some(visit);
                break;
            };
            let probabilities = turn.probabilities();
            for way in turn.followed() {
                let bits = probabilities.as_ref().map_or(0.0, |all| -all[way].log2_est());
                queue.push(Reverse((cost + (bits * 4096.0) as u64, visits.len())));
                visits.push(Visit { place: turn.ways[way].to.clone(), from: Some((visit, way)) });
            }
        }
        let back = std::iter::successors(last.and_then(|last| visits[last].from), |&(visit, _)| visits[visit].from);
        let mut ways: Vec<_> = back.map(|(_, way)| way).collect();
        ways.reverse();
        Ok(ways)
    }
}
