//! Systems of linear equations, built one row at a time.

use std::ops::Range;

use dashu_int::IBig;
use dashu_ratio::RBig;

/// An unknown of a [`System`]. Each is defined by one row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Var(pub(crate) u32);

impl Var {
    pub const ZERO: Self = Self(0);
    pub const ONE: Self = Self(1);
}

/// An integer of any size, as its [`System`] stores it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Coefficient(i32);

impl Coefficient {
    pub const ONE: Self = Self(1);
    pub const MINUS_ONE: Self = Self(!0);

    /// The integer itself, if it is from 0 to 2^31 - 1.
    #[inline]
    pub(crate) fn small(self) -> Option<u32> {
        u32::try_from(self.0).ok()
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Term {
    pub coefficient: Coefficient,
    pub var: Var,
}

#[derive(Clone, Copy)]
struct Row {
    end: usize,
    total: Coefficient,
}

/// Equations `total * x = sum of coefficient * y`, one for each unknown `x`, with a positive `total`.
///
/// A row reads earlier unknowns and those of its own block, if it is in one.
///
/// ```
/// use foregone_exact::{Coefficient, System, Var};
///
/// // The rolls until a six: 6x = 6 + 5x.
/// let mut system = System::default();
/// let (five, six, rolls) = (system.natural(5), system.natural(6), system.upcoming(0));
/// system.add(six, Var::ONE);
/// system.add(five, rolls);
/// system.end_row(six);
/// system.end_block(rolls);
/// assert_eq!(system.fractions(&[rolls], &()).unwrap(), [6.into()]);
/// ```
#[derive(Clone)]
pub struct System {
    rows: Vec<Row>,
    terms: Vec<Term>,
    integers: Vec<IBig>,
    pub(crate) blocks: Vec<Range<usize>>,
}

impl Default for System {
    fn default() -> Self {
        let constant = Row { end: 0, total: Coefficient::ONE };
        Self { rows: vec![constant; 2], terms: Vec::new(), integers: vec![IBig::NEG_ONE], blocks: Vec::new() }
    }
}

impl System {
    #[inline]
    pub fn natural(&mut self, value: u64) -> Coefficient {
        i32::try_from(value).map_or_else(|_| self.integer(value.into()), Coefficient)
    }

    pub fn integer(&mut self, value: IBig) -> Coefficient {
        match i32::try_from(&value) {
            Ok(small @ 0..) => Coefficient(small),
            _ => {
                self.integers.push(value);
                Coefficient(!(self.integers.len() as i32 - 1))
            }
        }
    }

    /// Adds a term to the row being built.
    #[inline]
    pub fn add(&mut self, coefficient: Coefficient, var: Var) {
        /// Terms of one unknown are merged if they are this close, since each term costs in every replay.
        const NEAR: usize = 4;
        if var == Var::ZERO {
            return;
        }
        let first = self.rows[self.rows.len() - 1].end.max(self.terms.len().saturating_sub(NEAR));
        if let Some(term) = self.terms[first..].iter_mut().find(|term| term.var == var)
            && let (0.., 0.., Some(sum)) =
                (term.coefficient.0, coefficient.0, term.coefficient.0.checked_add(coefficient.0))
        {
            term.coefficient.0 = sum;
        } else {
            self.terms.push(Term { coefficient, var });
        }
    }

    /// Ends the row being built, and returns its unknown.
    #[inline]
    pub fn end_row(&mut self, total: Coefficient) -> Var {
        self.rows.push(Row { end: self.terms.len(), total });
        Var(self.rows.len() as u32 - 1)
    }

    /// Like [`System::end_row`] outside a block, but a row that is zero or a copy gives no new unknown.
    #[inline]
    pub fn end_plain_row(&mut self, total: Coefficient) -> Var {
        match self.terms[self.rows[self.rows.len() - 1].end..] {
            [] => Var::ZERO,
            [Term { coefficient, var }] if coefficient == total => {
                self.terms.pop();
                var
            }
            _ => self.end_row(total),
        }
    }

    /// The unknown of the row that is `ahead` rows after the one being built.
    #[inline]
    pub fn upcoming(&self, ahead: usize) -> Var {
        Var((self.rows.len() + ahead) as u32)
    }

    /// Makes one block of the rows from `first` on, so that they may read each other.
    ///
    /// Their coefficients for each other must be positive and form a nonsingular M-matrix, as do the transitions among
    /// the transient states of a Markov chain, or their transpose. Rows are best in depth-first postorder.
    pub fn end_block(&mut self, first: Var) {
        self.blocks.push(first.0 as usize..self.rows.len());
    }

    /// An unknown that is `factor` times `var`. No row may be half built.
    pub fn scaled(&mut self, factor: &RBig, var: Var) -> Var {
        if factor.is_zero() {
            return Var::ZERO;
        }
        let numerator = self.integer(factor.numerator().clone());
        let denominator = self.integer(factor.denominator().clone().into());
        self.add(numerator, var);
        self.end_plain_row(denominator)
    }

    /// The memory in use, apart from the digits of large integers.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.rows[..]) + size_of_val(&self.terms[..]) + size_of_val(&self.integers[..])
    }

    /// A system in which this one's coefficients mean the same.
    pub(crate) fn without_rows(&self) -> Self {
        Self { integers: self.integers.clone(), ..Self::default() }
    }

    /// Each block and each row outside one, from the last to the first, and whether it is a block.
    pub(crate) fn parts_backwards(&self) -> impl Iterator<Item = (Range<usize>, bool)> {
        let (mut blocks, mut end) = (self.blocks.iter().rev().peekable(), self.len());
        std::iter::from_fn(move || {
            let block = blocks.next_if(|block| block.end == end);
            let rows = (end > 2).then(|| block.cloned().unwrap_or(end - 1..end))?;
            end = rows.start;
            Some((rows, block.is_some()))
        })
    }

    pub(crate) fn len(&self) -> usize {
        self.rows.len()
    }

    #[inline]
    pub(crate) fn row(&self, index: usize) -> (Coefficient, &[Term]) {
        let Row { end, total } = self.rows[index];
        (total, &self.terms[self.rows[index - 1].end..end])
    }

    pub(crate) fn value(&self, coefficient: Coefficient) -> IBig {
        coefficient.small().map_or_else(|| self.integers[!coefficient.0 as usize].clone(), IBig::from)
    }
}
