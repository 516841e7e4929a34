//! Games given as a function from a key to its options. They are of one type, so the solvers are compiled once for all.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::{Along, Edges, Game, Halt, Kind, Line, Method, Node, Numbers, Options, Shape, Step, Strand};

/// An option: its weight, its reward, and the next key unless the play ends.
pub type Move = (u64, i32, Option<u64>);

pub const CHANCE: Shape =
    Shape { kind: Kind::Chance, width: 1, columns: 1, boolean: false, rejects: false, chance: true, descending: false };
pub const FLOAT: Options = Options {
    numbers: Numbers::Float { digits: 9 },
    method: Method::Graph,
    distribution: false,
    variance: false,
    endless: None,
    misere: false,
};

pub struct Rules {
    pub shape: Shape,
    pub starts: Vec<u64>,
    pub moves: Box<dyn Fn(u64) -> (Node, Vec<Move>) + Sync>,
    /// A key at which the game asks to be built anew.
    pub outgrown: Option<u64>,
    /// Whether it has strands, along the lowest byte of a key. `moves` must then take every such byte.
    pub has_strands: bool,
    pub expansions: AtomicUsize,
}

impl Rules {
    pub fn new(shape: Shape, starts: &[u64], moves: impl Fn(u64) -> (Node, Vec<Move>) + Sync + 'static) -> Self {
        let (outgrown, has_strands, expansions) = Default::default();
        Self { shape, starts: starts.to_vec(), moves: Box::new(moves), outgrown, has_strands, expansions }
    }

    /// Each option's step, and its weight, reward and key.
    fn options(&self, key: u64) -> (Node, Vec<(Step, [i64; 3])>) {
        let (kind, moves) = (self.moves)(key);
        let option = |(weight, reward, next): Move| {
            (next.map_or(Step::Return, |_| Step::Goto), [weight as i64, reward.into(), next.unwrap_or(0) as i64])
        };
        (kind, moves.into_iter().filter(|option| option.0 > 0).map(option).collect())
    }
}

impl Game for Rules {
    type Scratch = ();

    fn shape(&self) -> Shape {
        self.shape
    }

    fn scratch(&self) {}

    fn start(&self, (): &mut (), case: usize, out: &mut Edges) -> Result<(), Halt> {
        out.push(Step::Goto, 1.into(), &[], &[self.starts[case]]);
        Ok(())
    }

    fn expand(&self, (): &mut (), state: &[u64], out: &mut Edges) -> Result<Node, Halt> {
        if self.outgrown == Some(state[0]) {
            return Err(Halt::Rebuild);
        }
        self.expansions.fetch_add(1, Relaxed);
        let (kind, options) = self.options(state[0]);
        for (step, [weight, reward, key]) in options {
            out.push(step, (weight as i32).into(), &[(reward as i32).into()], &[key as u64]);
        }
        Ok(kind)
    }

    /// Draws lines through the options of the first two states, and sees how far they hold.
    fn strands(&self, (): &mut (), state: u64, along: Along, out: &mut Vec<Strand>) -> Option<Node> {
        let (step, room) = match along {
            Along::States if self.has_strands => (-1, state as u8),
            Along::RisingStates if self.has_strands => (1, !state as u8),
            _ => return None,
        };
        let at = |index: u8| self.options(state.wrapping_add_signed(step * i64::from(index)));
        let ((kind, first), (_, second)) = (at(0), at(room.min(1)));
        let line = |(index, &(step, own)): (usize, &(Step, [i64; 3]))| {
            let next = second.get(index).map_or(own, |option| option.1);
            (step, [0, 1, 2].map(|part| Line { first: own[part], slope: next[part] - own[part] }))
        };
        let lines: Vec<_> = first.iter().enumerate().map(line).collect();
        let holds = |&index: &u8| {
            at(index)
                == (kind, lines.iter().map(|(step, lines)| (*step, lines.map(|line| line.at(index.into())))).collect())
        };
        let len = (0..=room).take_while(holds).count();
        *out =
            lines.into_iter().map(|(step, [weight, reward, key])| Strand { step, weight, reward, key, len }).collect();
        Some(kind)
    }
}
