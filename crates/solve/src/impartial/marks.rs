//! The nimber of a position whose parts are all solved, without its edges.

use foregone_exact::vectorised;

use crate::strand::Backoff;
use crate::{Along, Game, Halt, Line, Nimbers, Node, Step, Strand};

/// Strands pay if they are this long on average.
const LONG: usize = 16;
/// The options whose nimbers are found at a time.
const CHUNK: usize = 512;

pub(super) fn first_unseen(seen: &[u8]) -> u32 {
    memchr::memchr(0, seen).unwrap_or(seen.len()) as u32
}

#[derive(Clone)]
pub(super) struct Marks {
    /// A power of two of bytes, more than any nimber so far.
    seen: Vec<u8>,
    strands: Vec<Strand>,
    backoff: Backoff,
}

impl Marks {
    pub fn new() -> Self {
        Self { seen: vec![0; 64], strands: Vec::new(), backoff: Backoff::default() }
    }

    pub fn len(&self) -> usize {
        self.seen.len()
    }

    pub fn admit(&mut self, nimber: u32) {
        if nimber as usize >= self.seen.len() {
            self.seen.resize((nimber as usize + 1).next_power_of_two(), 0);
        }
    }

    /// `None` if a part is not among `known`, or the game has no fast way.
    pub fn nimber<G: Game>(
        &mut self,
        game: &G,
        scratch: &mut G::Scratch,
        key: u64,
        known: &[u32],
    ) -> Result<Option<u32>, Halt> {
        self.seen.fill(0);
        let is_marked = if self.backoff.is_due() && self.find_strands(game, scratch, key) {
            let mut options = self.strands.split_inclusive(|strand| strand.step != Step::Part);
            options.all(|parts| {
                vectorised(
                    #[inline(always)]
                    || mark(parts, known, &mut self.seen),
                )
                .is_some()
            })
        } else {
            game.mark_nimbers(scratch, key, Nimbers(known), &mut self.seen)?
        };
        Ok(is_marked.then(|| first_unseen(&self.seen)))
    }

    fn find_strands<G: Game>(&mut self, game: &G, scratch: &mut G::Scratch, key: u64) -> bool {
        let is_plain = |strand: &Strand| strand.weight.slope == 0 && strand.weight.number(0).get().is_ok();
        let pays = game.strands(scratch, key, Along::Options, &mut self.strands) == Some(Node::Mex)
            && self.strands.iter().all(|strand| !matches!(strand.step, Step::Reject | Step::Fault) && is_plain(strand))
            && self.strands.iter().map(|strand| strand.len).sum::<usize>() > LONG * self.strands.len();
        self.backoff.record(pays);
        pays
    }
}

/// Marks the nimbers of the options that `parts` stand for.
#[inline(always)]
fn mark(parts: &[Strand], known: &[u32], seen: &mut [u8]) -> Option<()> {
    let (mut len, parts) = (parts[0].len, parts.split(|part| part.step == Step::Return).next()?);
    // The splits of a heap are the same from either end.
    if let [a, b] = parts
        && a.weight == b.weight
        && a.key == b.key.back_from(len - 1)
    {
        len = len.div_ceil(2);
    }
    let (mut sums, mut low) = ([0; CHUNK], 0_u32);
    for start in (0..len).step_by(CHUNK) {
        let (sums, mut bits) = (&mut sums[..CHUNK.min(len - start)], 0);
        sums.fill(0);
        for part in parts {
            bits |= add_part(sums, part.key.from(start), 0_u32.wrapping_sub(part.weight.first as u32 & 1), known)?;
        }
        if bits < u32::BITS {
            low = sums.iter().fold(low, |low, &sum| low | 1_u32.wrapping_shl(sum));
        } else {
            let seen = seen.get_mut(..=u32::MAX.unbounded_shr(bits.leading_zeros()) as usize)?;
            sums.iter().for_each(|&sum| seen[sum as usize] = 1);
        }
    }
    seen.iter_mut().zip(0..u32::BITS).for_each(|(mark, bit)| *mark |= (low >> bit & 1) as u8);
    Some(())
}

/// Adds the nimbers at `keys`, under `mask`, and returns all their bits. An unknown one sets every bit.
#[inline(always)]
fn add_part(sums: &mut [u32], keys: Line, mask: u32, known: &[u32]) -> Option<u32> {
    let (first, last) = (keys.first as usize, keys.at(sums.len() - 1) as usize);
    let add = |bits: u32, (sum, &nimber): (&mut u32, &u32)| {
        *sum ^= nimber & mask;
        bits | nimber
    };
    match keys.slope {
        1 if first <= last => Some(sums.iter_mut().zip(known.get(first..=last)?).fold(0, add)),
        -1 if last <= first => Some(sums.iter_mut().zip(known.get(last..=first)?.iter().rev()).fold(0, add)),
        _ => (0..)
            .zip(sums)
            .try_fold(0, |bits, (index, sum)| Some(add(bits, (sum, known.get(keys.at(index) as usize)?)))),
    }
}
