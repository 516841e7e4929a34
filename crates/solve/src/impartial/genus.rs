//! Misère play where it needs no search.
//!
//! A position has a nimber under normal play, and a misère nimber: the same least missing number, but 1 for a position
//! without options. It is *tame* if the pair is (0, 1), (1, 0) or (n, n), and the same holds for all that can follow it.
//! A sum of tame games is tame and behaves like Nim: its two nimbers differ only if they do in every part (Conway).

use super::known::Known;
use super::nimbers::mex;
use super::walk::{Rule, Term};
use crate::{Budget, Error};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Genus {
    /// Tame. If `fickle`, the nimber is 0 or 1 and the misère nimber is the other one.
    Tame { nimber: u32, fickle: bool },
    /// Who wins it alone is known if no sum with a wild part had to be judged.
    Wild { mover_wins: Option<bool> },
}

impl Genus {
    const FINISHED: Self = Self::Tame { nimber: 0, fickle: true };

    pub(super) fn of_sum(sum: &[Term]) -> Self {
        let mut parts = sum.iter().filter(|term| term.copies > 0);
        if let (Some(&Term { value, copies: 1, .. }), None) = (parts.next(), parts.next()) {
            return Self::unpack(value);
        }
        sum.iter().filter(|term| term.copies > 0).fold(Self::FINISHED, |sum, term| {
            match (sum, Self::unpack(term.value)) {
                (Self::Tame { nimber, fickle }, Self::Tame { nimber: added, fickle: also }) => {
                    Self::Tame { nimber: nimber ^ (added * (term.copies & 1) as u32), fickle: fickle && also }
                }
                _ => Self::Wild { mover_wins: None },
            }
        })
    }

    pub(super) fn mover_wins(self) -> Option<bool> {
        match self {
            Self::Tame { nimber, fickle } => Some(nimber != u32::from(fickle)),
            Self::Wild { mover_wins } => mover_wins,
        }
    }

    fn pack(self) -> u32 {
        match self {
            Self::Wild { mover_wins } => mover_wins.map_or(2, u32::from),
            Self::Tame { nimber, fickle: true } => 3 + nimber,
            Self::Tame { nimber, fickle: false } => 5 + nimber,
        }
    }

    fn unpack(value: u32) -> Self {
        match value {
            0..3 => Self::Wild { mover_wins: (value < 2).then_some(value == 1) },
            3..5 => Self::Tame { nimber: value - 3, fickle: true },
            _ => Self::Tame { nimber: value - 5, fickle: false },
        }
    }
}

pub(super) struct Genera<'a> {
    known: Known<'a>,
    /// The nimbers of the last position's tame options, under normal and misère play.
    nimbers: [Vec<u32>; 2],
    seen: Vec<u8>,
}

impl<'a> Genera<'a> {
    pub(super) fn new(width: usize, budget: &'a Budget) -> Self {
        Self { known: Known::new(width, budget), nimbers: Default::default(), seen: Vec::new() }
    }

    pub(super) fn positions(&self) -> u64 {
        self.known.len()
    }
}

impl<'a> Rule<'a> for Genera<'a> {
    fn known(&mut self) -> &mut Known<'a> {
        &mut self.known
    }

    fn same_as(&mut self, sum: &[Term]) -> Result<u32, Error> {
        Ok(Genus::of_sum(sum).pack())
    }

    fn with_options<'t>(&mut self, options: impl Iterator<Item = &'t [Term]>) -> Result<u32, Error> {
        self.nimbers.iter_mut().for_each(Vec::clear);
        let (mut tame, mut can_win, mut open) = (true, false, false);
        for option in options.map(Genus::of_sum) {
            can_win |= option.mover_wins() == Some(false);
            open |= option.mover_wins().is_none();
            match option {
                Genus::Tame { nimber, fickle } => {
                    self.nimbers[0].push(nimber);
                    self.nimbers[1].push(nimber ^ u32::from(fickle));
                }
                Genus::Wild { .. } => tame = false,
            }
        }
        let [nimber, misere] = self.nimbers.each_ref().map(|nimbers| mex(nimbers, &mut self.seen));
        let genus = if tame && self.nimbers[0].is_empty() {
            Genus::FINISHED
        } else if tame && (nimber == misere || nimber + misere == 1) {
            Genus::Tame { nimber, fickle: nimber != misere }
        } else {
            Genus::Wild { mover_wins: (can_win || !open).then_some(can_win) }
        };
        Ok(genus.pack())
    }
}
