//! Bipartite graphs with exactly a given number of perfect matchings.
//!
//! ```
//! use foregone_classics::matchings::{self, Construction};
//!
//! let matrix = matchings::build(&3u8.into(), Construction::Euclid, &Default::default()).unwrap();
//! assert_eq!(matrix.rows().collect::<Vec<_>>(), [[1, 1, 0], [1, 1, 1], [0, 1, 1]]);
//! ```

mod partner;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use dashu_base::BitTest;
use dashu_int::UBig;
use partner::best_partner;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Construction {
    /// A tridiagonal matrix, from Euclid's algorithm on N and a number whose quotients are nearly all small.
    ///
    /// The search for that number aims at a side of 1.5 log_φ N + 4. Good numbers thin out as N grows, so
    /// a large N is first split into factors, one block for each. If a factor still has more than about 65 digits, its
    /// side is the least that a bounded search finds.
    Euclid,
    /// A staircase under a row of N's bits. The side is one more than their number.
    Binary,
}

/// A square matrix of zeros and ones, whose rows and columns are the two sides of a graph. It takes linear space.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Matrix {
    construction: Construction,
    /// The diagonal, or the first row: the only entries that depend on N.
    free: Vec<bool>,
    /// The first row of each block of a tridiagonal matrix, in rising order.
    blocks: Vec<usize>,
}

impl Matrix {
    pub fn size(&self) -> usize {
        self.free.len()
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = Vec<u8>> {
        (0..self.size()).map(|row| (0..self.size()).map(|column| self.entry(row, column).into()).collect())
    }

    fn entry(&self, row: usize, column: usize) -> bool {
        match self.construction {
            Construction::Euclid if row == column => self.free[row],
            Construction::Euclid => row.abs_diff(column) == 1 && self.blocks.binary_search(&row.max(column)).is_err(),
            Construction::Binary if row == 0 => self.free[column],
            Construction::Binary => column <= row,
        }
    }
}

/// A matrix whose permanent is `count`, or `None` if `stop` was set first.
pub fn build(count: &UBig, construction: Construction, stop: &AtomicBool) -> Option<Matrix> {
    let mut blocks = Vec::new();
    let free = match construction {
        // Matching row 0 with column i + 1 leaves two choices for each of the next i rows, and one for the rest.
        Construction::Binary => [false].into_iter().chain((0..count.bit_len()).map(|bit| count.bit(bit))).collect(),
        Construction::Euclid if *count <= UBig::ONE => vec![count.is_one()],
        Construction::Euclid => {
            // The blocks share the four spare rows, and each leaves what it saves to the next.
            let (mut free, mut allowed) = (Vec::new(), 4.0);
            for factor in factors(count.clone(), stop)? {
                allowed += 1.5 * log_phi(&factor);
                let goal = (allowed as usize).saturating_sub(free.len());
                blocks.push(free.len());
                free.extend(diagonal(&factor, &best_partner(&factor, goal, stop)?));
            }
            free
        }
    };
    Some(Matrix { construction, free, blocks })
}

fn log_phi(number: &UBig) -> f64 {
    let dropped = number.bit_len().saturating_sub(64);
    ((number >> dropped).to_f64().value().log2() + dropped as f64) / 1.618_033_988_749_895_f64.log2()
}

/// Factors of `count` in rising order, none of them 1: products of its small primes, and what is left.
fn factors(mut count: UBig, stop: &AtomicBool) -> Option<Vec<UBig>> {
    let mut factors = Vec::new();
    let mut factor = 1u64;
    for divisor in 2..1u64 << 16 {
        while count.bit_len() > 64 && &count % divisor == 0 && !stop.load(Relaxed) {
            count /= divisor;
            factor *= divisor;
            if factor >= 1 << 40 {
                factors.push(std::mem::replace(&mut factor, 1).into());
            }
        }
        if stop.load(Relaxed) {
            return None;
        }
    }
    factors.extend([factor.into(), count].into_iter().filter(|factor| !factor.is_one()));
    factors.sort_unstable();
    Some(factors)
}

/// The diagonal that gives `count` matchings, and `partner` without its first row and column. They are coprime.
///
/// A 1 in front of a diagonal with counts (a, b) gives (a + b, a), and a 0 gives (b, a). This undoes those steps.
fn diagonal(count: &UBig, partner: &UBig) -> Vec<bool> {
    let (mut whole, mut rest) = (count.clone(), partner.clone());
    let mut diagonal = Vec::new();
    while !rest.is_zero() {
        let joined = whole >= rest;
        if joined {
            whole -= &rest;
        }
        diagonal.push(joined);
        (whole, rest) = (rest, whole);
    }
    diagonal
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    /// Matches the rows in turn, keeping the number of ways to use each set of columns.
    fn permanent(matrix: &Matrix) -> UBig {
        let rows: Vec<_> = matrix.rows().collect();
        let mut ways = HashMap::from([(vec![false; rows.len()], UBig::ONE)]);
        for (index, row) in rows.iter().enumerate() {
            let last_chance: Vec<_> =
                (0..rows.len()).filter(|&column| rows[index + 1..].iter().all(|row| row[column] == 0)).collect();
            let mut next = HashMap::<_, UBig>::new();
            for (used, count) in &ways {
                for column in (0..rows.len()).filter(|&column| row[column] == 1 && !used[column]) {
                    let mut used = used.clone();
                    used[column] = true;
                    if last_chance.iter().all(|&column| used[column]) {
                        *next.entry(used).or_default() += count;
                    }
                }
            }
            ways = next;
        }
        ways.into_values().sum()
    }

    fn built(count: &UBig, construction: Construction) -> Matrix {
        build(count, construction, &AtomicBool::new(false)).unwrap()
    }

    #[test]
    fn both_constructions_have_the_count_and_the_promised_side() {
        let mut random = fastrand::Rng::with_seed(2);
        let large = (0..30).map(|_| random.u128(..) >> random.u32(28..120));
        for number in (0..300).chain(large) {
            let count = UBig::from(number);
            let (euclid, binary) = (built(&count, Construction::Euclid), built(&count, Construction::Binary));
            assert_eq!(permanent(&euclid), count);
            assert!(euclid.size() as f64 <= 1.5 * (number.max(1) as f64).log(1.618_034) + 4.0, "{number}");
            assert_eq!(binary.size(), count.bit_len() + 1);
            // The staircase has few sets of used columns only while it is small.
            if number < 1 << 40 {
                assert_eq!(permanent(&binary), count);
            }
        }
    }

    #[test]
    fn a_round_number_of_any_size_has_the_promised_side() {
        let count = UBig::from(10u8).pow(60);
        let matrix = built(&count, Construction::Euclid);
        assert_eq!(permanent(&matrix), count);
        assert!(matrix.size() <= 434);
    }

    #[test]
    fn blocks_share_the_promised_side() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..200 {
            let small: UBig =
                (0..random.usize(1..30)).map(|_| UBig::from(random.u16(2..) >> random.u32(..14) | 2)).product();
            let count = small * random.u64(1..);
            let side = built(&count, Construction::Euclid).size();
            assert!(side as f64 <= 1.5 * count.to_f64().value().log(1.618_034) + 4.0, "{count}");
        }
    }

    #[test]
    fn large_primes_have_the_promised_side() {
        let power = |exponent: usize| UBig::ONE << exponent;
        for count in [power(127) - 1u8, power(192) - power(64) - 1u8] {
            let matrix = built(&count, Construction::Euclid);
            assert_eq!(permanent(&matrix), count);
            assert!(matrix.size() as f64 <= 1.5 * count.to_f64().value().log(1.618_034) + 4.0);
        }
    }

    #[test]
    fn the_search_can_be_stopped() {
        assert_eq!(build(&UBig::from(10u8).pow(500), Construction::Euclid, &AtomicBool::new(true)), None);
    }
}
