//! Shuffled lists, whose cards are dealt only when something looks at them.
//!
//! Players see what has been dealt. So with players, a loop over such a list must be one that deals, with a choice in
//! it: any other would show them the order of the rest.

use foregone_lang::bytecode::{Op, Pc};
use foregone_lang::{Fault, Kind, Span};
use foregone_runtime::Value;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Flow, Machine, Specialised};
use crate::ir::{BlockId, Exit, Operand, Place};
use crate::lessons::Origin;
use crate::state::{Frame, Val, Wait};

/// The library's functions that take cards out one by one, and no more than they are asked for.
const DEALERS: &[&str] = &["__getitem__", "_shuffled", "choice", "next", "pop", "popleft"];

#[derive(Default)]
pub(super) struct Scans {
    /// The loops and calls that go through a shuffled list.
    through_decks: FxHashMap<Origin, (BlockId, Span)>,
    with_choices: FxHashSet<Origin>,
}

impl Specialised<'_> {
    /// The different cards of each deck that set-up shuffles, and where the graph reads them.
    pub fn decks(&self) -> Vec<(Origin, Place, &[Value])> {
        let machine = &self.machine;
        let decks = machine.decks.iter().filter_map(|(&origin, lists)| {
            let &[list] = &lists[..] else { return None };
            Some((origin, machine.place(machine.constant_type(list), None), machine.frozen(list)?.items()))
        });
        decks.collect()
    }
}

impl Machine<'_> {
    /// For a list of the different cards of a deck, the place of the card that stands for each, or `None`.
    pub(super) fn alike(&mut self, cards: &Val) -> Flow<Val> {
        let (&[origin], true) = (&self.origins(cards)[..], self.setting_up) else { return Ok(Val::NONE) };
        self.decks.entry(origin).or_default();
        match self.settings.alike.get(&origin).filter(|places| self.fixed_len(cards) == Some(places.len())) {
            Some(places) => self.tuple(places.iter().map(|&place| Val::int(place as i64)).collect()),
            None => Ok(Val::NONE),
        }
    }

    /// Delivers an item of a list. One that is still undealt is dealt first.
    pub(super) fn look_at(&mut self, item: Val, wait: Wait) -> Flow {
        if !self.may_be(&item, "_Undealt") {
            self.state.deliver(wait, item);
            return Ok(());
        }
        if matches!(self.settings.kind, Kind::Duel | Kind::Score) && !self.setting_up {
            self.note_scan();
        }
        self.call_runtime("_rt_look", vec![item], wait)
    }

    fn note_scan(&mut self) {
        let frames = &self.state.frames;
        let own = frames.iter().rposition(|frame| !self.function(frame.function).library).unwrap_or(0);
        let deals = frames[own + 1..].iter().any(|frame| DEALERS.contains(&&*self.function(frame.function).name));
        let frame = &frames[own];
        let is_loop = matches!(self.function(frame.function).code[frame.pc as usize].op, Op::Next { .. });
        if !deals && (is_loop || own + 1 < frames.len()) {
            let place = frame.context.then((frame.pc - Pc::from(is_loop)).into());
            self.scans.through_decks.insert(place, (self.block, self.span()));
        }
    }

    /// Notes that the loops which are running have a choice in them.
    pub(super) fn note_choice(&mut self) {
        let loops = |frame: &Frame| {
            let code = self.function(frame.function).code[..frame.pc as usize].iter().enumerate();
            let open = code.filter(|(_, each)| matches!(each.op, Op::Loop { latch, .. } if latch >= frame.pc));
            open.map(|(pc, _)| frame.context.then(pc as u64)).collect::<Vec<_>>()
        };
        let running: Vec<_> = self.state.frames.iter().flat_map(|frame| loops(frame)).collect();
        self.scans.with_choices.extend(running);
    }

    /// Refuses a model in which a player could choose after seeing the order of a whole list.
    pub(super) fn check_scans(&self) -> Flow {
        let blocks = &self.graph.blocks;
        let mut scans: Vec<_> =
            self.scans.through_decks.iter().filter(|(place, _)| !self.scans.with_choices.contains(place)).collect();
        scans.sort_by_key(|(_, (_, span))| (span.file, span.start));
        let mut seen = vec![false; blocks.len()];
        for (_, &(start, span)) in scans {
            let mut stack = vec![start];
            while let Some(block) = stack.pop() {
                if block >= blocks.len() || std::mem::replace(&mut seen[block], true) {
                    continue;
                }
                let end = &blocks[block].end;
                if end.exit == Exit::Node && end.operands[0] != Operand::int(super::play::CHANCE) {
                    let fault = Fault::new("this would show the players the order of a shuffled list", span);
                    return Err(Self::fail(
                        fault.with_help("deal with `deck.pop()`, and count with `deck.count(card)`"),
                    ));
                }
                stack.extend(end.successors());
            }
        }
        Ok(())
    }

    pub(super) fn may_hold_undealt(&mut self, list: &Val) -> bool {
        let of = match *list {
            Val::Virtual(id) => return self.state.objects[id].items.iter().any(|item| self.may_be(item, "_Undealt")),
            Val::Const(value) => self.constant_type(value),
            Val::Dyn(_, of) => of,
            _ => return false,
        };
        let item = self.regions.read(of, None, self.merges.time());
        self.regions.members(item).any(|region| self.kinds.is_library(region.kind, "_Undealt"))
    }
}
