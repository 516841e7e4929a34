//! The best option in every state that a player's best play can meet, whatever the opponent does.

use foregone_solve::Part;
use rustc_hash::FxHashSet;

use super::{Actor, Detail, Guide, Move, Place, Progress};
use crate::solving::Setback;
use crate::{Datum, Kind};

impl Guide<'_> {
    pub(super) fn table(&mut self) -> Result<Vec<Move>, Setback> {
        let sides = match self.job.model.kind() {
            Kind::Impartial if !self.job.question.options.misere => return self.nimbers(),
            Kind::Impartial => {
                let (_, turn) = self.settle(Progress::at(Place::Start), Detail::Best)?;
                turn.and_then(|turn| turn.winner).map(Actor::Player).into_iter().collect()
            }
            _ => self.job.model.sides(),
        };
        let mut table = Vec::new();
        for side in sides {
            let mut rows = self.side(&side)?;
            rows.sort_by(|a, b| (a.place.len(), &a.place, &a.variables).cmp(&(b.place.len(), &b.place, &b.variables)));
            rows.dedup();
            table.append(&mut rows);
        }
        Ok(table)
    }

    fn side(&mut self, side: &Actor) -> Result<Vec<Move>, Setback> {
        let (mut rows, mut open, mut seen) = (Vec::new(), vec![Place::Start], FxHashSet::default());
        while let Some(place) = open.pop() {
            let turn = self.turn(&place, Detail::Best)?;
            let ways = if turn.actor == *side { turn.followed() } else { 0..turn.ways.len() };
            if turn.actor == *side {
                rows.extend(self.moves(&place, &turn, ways.clone())?);
            }
            let next = turn.ways[ways].iter().map(|way| &way.to).filter(|place| !place.is_final());
            open.extend(next.filter(|&place| seen.insert(place.clone())).cloned());
        }
        Ok(rows)
    }

    /// Sums are far too many to list, and need not be: a winning move is one that makes the XOR of the nimbers 0. So
    /// this lists each single game with its nimber, and the move that wins it when it is played alone.
    fn nimbers(&mut self) -> Result<Vec<Move>, Setback> {
        let (start, _) = self.settle(Progress::at(Place::Start), Detail::Best)?;
        let Place::Sum { parts, .. } = start.place else { return Ok(Vec::new()) };
        let mut seen: FxHashSet<_> = parts.into_iter().map(|part| part.state).collect();
        let (mut rows, mut open) = (Vec::new(), seen.iter().cloned().collect::<Vec<_>>());
        while let Some(state) = open.pop() {
            let (variables, alone) = (self.game.variables(&state), [Part { state, copies: 1 }]);
            let mut turn = self.turn(&Place::Sum { parts: alone.to_vec(), first_to_move: true }, Detail::Best)?;
            for part in turn.ways.iter().flat_map(|way| &way.change).flat_map(|(_, leaves)| leaves) {
                if !seen.contains(&part.state) {
                    seen.insert(part.state.clone());
                    open.push(part.state.clone());
                }
            }
            let wins = turn.actor.word().ok() == turn.winner.as_ref();
            let winning = turn.best.filter(|_| wins).and_then(|best| turn.ways[best].change.take());
            let position = self.sum(&alone);
            let row = Move {
                place: self.job.model.place(self.job.model.rules.span),
                actor: turn.actor,
                option: winning.map(|(_, leaves)| Datum::Other(self.sum(&leaves))),
                variables: vec![("position".to_owned(), Datum::Other(position.clone()))],
                probability: None,
                value: turn.value,
                winner: turn.winner,
                best: None,
            };
            rows.push(((position.split('(').next().map(str::to_owned), variables), row));
        }
        rows.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(rows.into_iter().map(|(_, row)| row).collect())
    }
}
