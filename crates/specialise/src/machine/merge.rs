//! Where paths meet. States of one shape are joined; a few different shapes go on side by side.
//!
//! Merges are left in the order of the code, so that most paths have arrived by then. One that comes later, as round a
//! loop, must fit what was assumed. If it doesn't, the machine notes what differs and goes back in time.

use std::collections::BTreeSet;

use foregone_lang::bytecode::{Op, Operand, Pc};
use foregone_runtime::Tags;
use rustc_hash::FxHashMap;

use super::shape::{Difference, Token, difference, same_shape};
use super::{Flow, Machine, Stop};
use crate::Lesson;
use crate::ir::{BlockId, End};
use crate::lessons::Origin;
use crate::state::{Extra, Frame, State, Val};

/// The most shapes that go on from one merge.
const MOST_VERSIONS: usize = 8;

/// One shape at one merge.
struct Version {
    key: Origin,
    /// Its place in the order of the code.
    order: Vec<Pc>,
    first: State,
    arrivals: Vec<(BlockId, Vec<Token>)>,
    created: usize,
    left: Option<Departure>,
}

struct Departure {
    time: usize,
    block: BlockId,
    assumed: Vec<Token>,
}

enum Event {
    Arrived(usize),
    Left(usize),
}

/// The sizes of things at one time.
struct Moment {
    events: usize,
    blocks: usize,
    vars: usize,
    work: usize,
}

#[derive(Default)]
pub(super) struct Merges {
    versions: Vec<Version>,
    by_key: FxHashMap<Origin, Vec<usize>>,
    waiting: BTreeSet<(Vec<Pc>, usize)>,
    events: Vec<Event>,
    /// Time `t` begins at `moments[t - 1]`, when a merge is left.
    moments: Vec<Moment>,
    /// For each merge and shape, the leaves that are known to differ. They outlast going back.
    hints: FxHashMap<Origin, Vec<Vec<Token>>>,
}

impl Merges {
    pub(super) fn time(&self) -> usize {
        self.moments.len()
    }

    pub(super) fn is_finished(&self) -> bool {
        self.waiting.is_empty()
    }

    pub(super) fn restart(&mut self) {
        *self = Self { hints: std::mem::take(&mut self.hints), ..Self::default() };
    }
}

impl Machine<'_> {
    /// Stops the path if it has come from instruction `from` to a merge that others may reach.
    pub(super) fn arrive(&mut self, from: Pc) -> Flow {
        let frame = self.state.top();
        let op = &self.function(frame.function).code[frame.pc as usize].op;
        // The path comes from beyond the code when it enters or leaves a recursive call.
        let recurs = from == Pc::MAX;
        let repeats = recurs || matches!(op, Op::Loop { .. }) && !self.is_unrolled();
        if !(repeats
            || self.code(frame.function).merges[frame.pc as usize] && self.state.shared == self.state.frames.len())
        {
            return Ok(());
        }
        let mut order: Vec<Pc> = self.state.frames.iter().map(|frame| 2 * frame.pc).collect();
        if !recurs && from > frame.pc {
            order[self.state.frames.len() - 1] = 2 * from + 1;
        }
        // Whether these registers are in use is never left to run time.
        let unused = |frame: &Frame| [Extra::Spare, Extra::Sum].map(|extra| u64::from(frame.extra(extra).is_unbound()));
        let mut place = self.state.frames.iter().flat_map(|frame| unused(frame)).fold(self.origin(), Origin::then);
        // The caller will most likely branch on such a result, which is free while it stays a constant.
        if let Op::Return(Operand::Register(register)) = op
            && let Some(result) = frame.registers[register.0 as usize].constant()
            && Tags::of(result.tag()).within(Tags::BOOL | Tags::NONE)
        {
            place = place.then(result.tag << 1 | result.bits);
        }
        self.box_roots(place)?;
        let tokens = self.flatten();
        self.steps += tokens.len() / 2;
        let pins =
            tokens.iter().filter_map(|token| if let Token::Leaf(Val::Pinned(pin)) = token { Some(*pin) } else { None });
        let key = pins.fold(place, |key, pin| key.then(pin as u64));
        match self.find_version(place, key, &tokens)? {
            Some(index) if self.merges.versions[index].left.is_some() => return self.arrive_late(index, &tokens),
            Some(index) => self.merges.events.push(Event::Arrived(index)),
            None => {
                let (index, created) = (self.merges.versions.len(), self.merges.time());
                self.merges.waiting.insert((order.clone(), index));
                self.merges.by_key.entry(key).or_default().push(index);
                self.merges.events.push(Event::Arrived(index));
                let first = self.state.clone();
                self.merges.versions.push(Version { key, order, first, arrivals: Vec::new(), created, left: None });
            }
        }
        if let Some(&Event::Arrived(index)) = self.merges.events.last() {
            let version = &mut self.merges.versions[index];
            version.first.shared = version.first.shared.max(self.state.shared);
            version.arrivals.push((self.block, tokens));
        }
        Err(Stop::Ended)
    }

    fn box_roots(&mut self, place: Origin) -> Flow {
        let is_boxed = |(index, val): (usize, &Val)| {
            matches!(val, Val::Tuple(_)) && self.lessons.has(Lesson::Boxed(place, index as u32))
        };
        let boxed: Vec<bool> = self.roots(&self.state).enumerate().map(is_boxed).collect();
        if !boxed.contains(&true) {
            return Ok(());
        }
        let mut roots: Vec<Val> = self.roots(&self.state).cloned().collect();
        for (root, _) in roots.iter_mut().zip(boxed).filter(|&(_, boxed)| boxed) {
            *root = self.boxed(root)?;
        }
        let mut roots = roots.into_iter();
        let objects = std::mem::take(&mut self.state.objects);
        self.state = State { objects, ..self.with_roots(&self.state, |_| roots.next().unwrap_or(Val::UNBOUND)) };
        Ok(())
    }

    /// The version with the shape of `tokens`, or `None` if there is room for a new one.
    fn find_version(&mut self, place: Origin, key: Origin, tokens: &[Token]) -> Flow<Option<usize>> {
        let Some(indices) = self.merges.by_key.get(&key) else { return Ok(None) };
        let versions = indices.iter().map(|&index| (index, &self.merges.versions[index]));
        if let Some((index, _)) = versions.clone().find(|(_, version)| same_shape(&version.arrivals[0].1, tokens)) {
            return Ok(Some(index));
        }
        let since = versions.clone().map(|(_, version)| version.created).min().unwrap_or(0);
        let differences = versions.filter_map(|(_, version)| difference(&version.arrivals[0].1, tokens));
        let chosen = differences.max_by_key(|difference| (difference.length, difference.origins.is_empty()));
        match chosen.filter(|difference| difference.length || indices.len() >= MOST_VERSIONS) {
            None => Ok(None),
            Some(Difference { origins, root, .. }) if origins.is_empty() => {
                Err(self.learn(Lesson::Boxed(place, root as u32), since))
            }
            Some(Difference { origins, .. }) => {
                let times = origins.into_iter().map(|origin| match self.learn_of(Lesson::Heap, origin) {
                    Stop::Back(time) => time,
                    _ => 0,
                });
                Err(Stop::Back(times.min().unwrap_or(0)))
            }
        }
    }

    /// Makes `assumed` hold for `token` too. Returns whether it had to change.
    fn widen(&mut self, assumed: &mut Token, token: &Token) -> bool {
        let of = |machine: &Self, token: &Token| match token {
            Token::Parameter(of) | Token::Leaf(Val::Dyn(_, of)) => Some(*of),
            Token::Leaf(val) => val.constant().map(|value| machine.constant_type(value)),
            _ => None,
        };
        let (Some(old), Some(new)) = (of(self, assumed), of(self, token)) else { return false };
        let joined = self.regions.join(old, new);
        let fits = match (&*assumed, token) {
            (Token::Leaf(Val::Dyn(a, _)), Token::Leaf(Val::Dyn(b, _))) => a == b && joined == old,
            (Token::Leaf(a), Token::Leaf(b)) => a == b,
            (Token::Parameter(_), _) => joined == old,
            _ => false,
        };
        if !fits {
            *assumed = Token::Parameter(joined);
        }
        !fits
    }

    fn arrive_late(&mut self, index: usize, tokens: &[Token]) -> Flow {
        let Version { key, left: Some(Departure { time, block, ref assumed }), .. } = self.merges.versions[index]
        else {
            return Err(Stop::Ended);
        };
        let mut assumed = assumed.clone();
        let changes =
            assumed.iter_mut().zip(tokens).filter_map(|(assumed, token)| self.widen(assumed, token).then_some(()));
        if changes.count() == 0 {
            self.connect(self.block, tokens, block, &assumed)?;
            return Err(Stop::Ended);
        }
        let hints = self.merges.hints.entry(key).or_default();
        hints.retain(|hint| !same_shape(hint, &assumed));
        hints.push(assumed);
        Err(Stop::Back(time))
    }

    fn connect(&mut self, from: BlockId, tokens: &[Token], to: BlockId, assumed: &[Token]) -> Flow {
        let mut arguments = Vec::new();
        for pair in assumed.iter().zip(tokens) {
            if let (Token::Parameter(_), Token::Leaf(val)) = pair {
                arguments.push(self.in_memory(val)?.0);
            }
        }
        self.graph.blocks[from].end = End::jump(to, arguments);
        Ok(())
    }

    /// Goes on from the first merge in the order of the code.
    pub(super) fn leave_merge(&mut self) -> Flow {
        let (_, index) = self.merges.waiting.pop_first().ok_or(Stop::Ended)?;
        let (blocks, vars) = (self.graph.blocks.len(), self.graph.tags.len());
        self.merges.moments.push(Moment { events: self.merges.events.len(), blocks, vars, work: self.work });
        self.merges.events.push(Event::Left(index));

        let version = &mut self.merges.versions[index];
        let (key, arrivals) = (version.key, std::mem::take(&mut version.arrivals));
        let mut assumed = arrivals[0].1.clone();
        let hint = self.merges.hints.get(&key).and_then(|hints| hints.iter().find(|hint| same_shape(hint, &assumed)));
        let hinted = hint.into_iter().flatten().cloned().enumerate();
        for (place, token) in hinted.filter(|(_, token)| matches!(token, Token::Parameter(_))).collect::<Vec<_>>() {
            if !matches!(assumed[place], Token::Leaf(Val::Pinned(_))) {
                self.widen(&mut assumed[place], &token);
            }
        }
        for (_, tokens) in &arrivals[1..] {
            for (assumed, token) in assumed.iter_mut().zip(tokens) {
                self.widen(assumed, token);
            }
        }

        let block = self.new_block(None);
        let mut tokens = assumed.clone();
        for token in &mut tokens {
            if let Token::Parameter(of) = *token {
                let var = self.graph.var(of.tags);
                self.graph.blocks[block].parameters.push(var);
                *token = Token::Leaf(self.declare(var, of));
            }
        }
        for (from, tokens) in &arrivals {
            self.connect(*from, tokens, block, &assumed)?;
        }
        self.state = self.unflatten(&self.merges.versions[index].first, tokens);
        self.block = block;
        self.scenes[block] = Some(self.state.clone());
        let time = self.merges.time();
        let version = &mut self.merges.versions[index];
        (version.arrivals, version.left) = (arrivals, Some(Departure { time, block, assumed }));
        Ok(())
    }

    /// Takes back everything since the start of `time`, which is not 0.
    pub(super) fn go_back(&mut self, time: usize) {
        let merges = &mut self.merges;
        let Some(moment) = merges.moments.drain(time - 1..).next() else { return };
        for event in merges.events.drain(moment.events..).rev() {
            let (Event::Arrived(index) | Event::Left(index)) = event;
            let version = &mut merges.versions[index];
            if let Event::Left(_) = event {
                version.left = None;
                merges.waiting.insert((version.order.clone(), index));
                continue;
            }
            version.arrivals.pop();
            if version.arrivals.is_empty() {
                merges.waiting.remove(&(std::mem::take(&mut version.order), index));
                merges.by_key.entry(version.key).or_default().pop();
                merges.versions.pop();
            }
        }
        self.graph.blocks.truncate(moment.blocks);
        self.graph.tags.truncate(moment.vars);
        self.work = moment.work;
        self.paths.clear();
    }
}
