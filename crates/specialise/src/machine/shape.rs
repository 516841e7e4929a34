//! The live part of a state as a flat list, so that states can be compared and joined.

use std::rc::Rc;

use super::Machine;
use crate::kinds::{KindId, LIST};
use crate::lessons::Origin;
use crate::regions::Type;
use crate::state::{EXTRAS, Frame, State, Unrolling, Val, Virtual, Wait};

#[derive(Clone, Debug)]
pub(super) enum Token {
    Leaf(Val),
    /// A leaf that differs between the paths into a merge.
    Parameter(Type),
    /// Its items follow, as do an object's.
    Tuple(usize),
    Object {
        kind: KindId,
        origin: Origin,
        len: usize,
        unrolling: Option<Unrolling>,
    },
    /// An object met before, by the order of meeting.
    Seen {
        number: usize,
        origin: Origin,
    },
}

impl Token {
    fn len(&self) -> usize {
        match *self {
            Self::Tuple(len) | Self::Object { len, .. } => len,
            _ => 0,
        }
    }

    fn origin(&self) -> Option<Origin> {
        match *self {
            Self::Object { origin, .. } | Self::Seen { origin, .. } => Some(origin),
            _ => None,
        }
    }

    fn matches(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Leaf(_) | Self::Parameter(_), Self::Leaf(_) | Self::Parameter(_)) => true,
            (Self::Tuple(a), Self::Tuple(b)) => a == b,
            (Self::Object { kind: a, len: m, .. }, Self::Object { kind: b, len: n, .. }) => a == b && m == n,
            (Self::Seen { number: a, .. }, Self::Seen { number: b, .. }) => a == b,
            _ => false,
        }
    }
}

/// The first place where two shapes differ.
pub(super) struct Difference {
    /// The virtual objects that would have to be in memory.
    pub(super) origins: Vec<Origin>,
    /// If there are none, the root whose tuples would have to be.
    pub(super) root: usize,
    /// It is the length of a list.
    pub(super) length: bool,
}

pub(super) fn same_shape(a: &[Token], b: &[Token]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.matches(b))
}

pub(super) fn difference(a: &[Token], b: &[Token]) -> Option<Difference> {
    // The tokens that enclose the current one, each with the number of its items still to come.
    let mut open: Vec<(usize, usize)> = Vec::new();
    let mut root = 0;
    for (index, pair) in a.iter().zip(b).enumerate() {
        if !pair.0.matches(pair.1) {
            let origins =
                |index: usize| [&a[index], &b[index]].into_iter().filter_map(Token::origin).collect::<Vec<_>>();
            let enclosing = open.iter().rev().map(|&(index, _)| index);
            let origins = [index].into_iter().chain(enclosing).map(origins).find(|origins| !origins.is_empty());
            let length = matches!(pair, (Token::Object { kind: LIST, .. }, Token::Object { kind: LIST, .. }));
            return Some(Difference { origins: origins.unwrap_or_default(), root, length });
        }
        if let Some((_, left)) = open.last_mut() {
            *left -= 1;
        }
        open.push((index, pair.0.len()));
        while open.pop_if(|(_, left)| *left == 0).is_some() {}
        root += usize::from(open.is_empty());
    }
    None
}

impl Machine<'_> {
    /// Whether a frame may still read a register.
    pub(super) fn is_live(&self, frame: &Frame, register: usize) -> bool {
        if register >= frame.registers.len() - EXTRAS {
            return true;
        }
        let code = self.code(frame.function);
        let (Wait::Result(to) | Wait::Instance(to)) = frame.wait else { return code.is_live(frame.pc, register) };
        let handler = self.function(frame.function).code[frame.pc as usize].handler;
        code.is_live(frame.pc + 1, register) && to.is_none_or(|to| to.0 as usize != register)
            || handler.is_some_and(|(pc, to)| code.is_live(pc, register) && to.0 as usize != register)
    }

    /// The live registers and the globals, in a fixed order.
    pub(super) fn roots<'s>(&'s self, state: &'s State) -> impl Iterator<Item = &'s Val> {
        let registers = state.frames.iter().flat_map(move |frame| {
            frame.registers.iter().enumerate().filter(move |&(index, _)| self.is_live(frame, index)).map(|(_, val)| val)
        });
        registers.chain(state.globals.iter())
    }

    /// `state` with other roots, and with no objects yet.
    pub(super) fn with_roots(&self, state: &State, mut root: impl FnMut(&Val) -> Val) -> State {
        let frames = state.frames.iter().map(|frame| {
            let registers = frame.registers.iter().enumerate();
            let registers =
                registers.map(|(index, val)| if self.is_live(frame, index) { root(val) } else { Val::UNBOUND });
            Rc::new(Frame { registers: registers.collect(), ..**frame })
        });
        let frames = frames.collect();
        State { frames, objects: Vec::new(), globals: Rc::new(state.globals.iter().map(root).collect()), ..*state }
    }

    pub(super) fn flatten(&self) -> Vec<Token> {
        let mut numbers = vec![usize::MAX; self.state.objects.len()];
        let (mut tokens, mut met, mut stack) = (Vec::new(), 0, Vec::new());
        for root in self.roots(&self.state) {
            stack.push(root);
            while let Some(val) = stack.pop() {
                tokens.push(match val {
                    Val::Tuple(items) => {
                        stack.extend(items.iter().rev());
                        Token::Tuple(items.len())
                    }
                    &Val::Virtual(id) => {
                        let Virtual { kind, origin, ref items, unrolling } = *self.state.objects[id];
                        if numbers[id] == usize::MAX {
                            (numbers[id], met) = (met, met + 1);
                            stack.extend(items.iter().rev());
                            Token::Object { kind, origin, len: items.len(), unrolling }
                        } else {
                            Token::Seen { number: numbers[id], origin }
                        }
                    }
                    _ => Token::Leaf(val.clone()),
                });
            }
        }
        tokens
    }

    /// The state with the frames of `like` and the values of `tokens`, which has no parameters.
    pub(super) fn unflatten(&self, like: &State, tokens: impl IntoIterator<Item = Token>) -> State {
        fn read(tokens: &mut impl Iterator<Item = Token>, objects: &mut Vec<Virtual>) -> Val {
            match tokens.next() {
                Some(Token::Leaf(val)) => val,
                Some(Token::Tuple(len)) => Val::Tuple((0..len).map(|_| read(tokens, objects)).collect()),
                Some(Token::Seen { number, .. }) => Val::Virtual(number),
                Some(Token::Object { kind, origin, len, unrolling }) => {
                    let id = objects.len();
                    objects.push(Virtual { kind, origin, items: Vec::new(), unrolling });
                    objects[id].items = (0..len).map(|_| read(tokens, objects)).collect();
                    Val::Virtual(id)
                }
                Some(Token::Parameter(_)) | None => Val::UNBOUND,
            }
        }
        let (mut tokens, mut objects) = (tokens.into_iter(), Vec::new());
        let state = self.with_roots(like, |_| read(&mut tokens, &mut objects));
        State { objects: objects.into_iter().map(Rc::new).collect(), ..state }
    }
}
