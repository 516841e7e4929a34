//! The optimistic assumptions that a model has been seen to break.

use foregone_lang::Datum;
use foregone_lang::bytecode::FunctionId;
use rustc_hash::{FxHashMap, FxHashSet};

/// A stand-in that has to keep more than this is not worth it.
const MOST_NEEDS: usize = 14;

/// A place in the bytecode, with or without the calls that lead to it, as a hash that is the same in every build.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Origin(u64);

impl Origin {
    /// A place within this one.
    pub(crate) fn then(self, step: u64) -> Self {
        let mut mixed = (self.0 ^ step).wrapping_add(0x9e37_79b9_7f4a_7c15).wrapping_add(self.0 << 32);
        mixed = (mixed ^ mixed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        Self(mixed ^ mixed >> 31)
    }
}

/// The shape of a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Form {
    Number,
    /// Of that many numbers.
    Tuple(u32),
    /// Anything else.
    Label,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lesson {
    /// An index can be out of range, a divisor zero, and so on.
    Exceptions,
    NegativeIndices,
    /// Integers of this line outgrow a word.
    BigIntegers(Origin),
    /// A sum that the compiler has added to the model, such as that of an edge's tallies, outgrows a word.
    BigAdditions,
    /// A path that the library marks as unlikely is taken.
    Likely(Origin),
    /// A loop without a branch may be endless.
    LongLoop(Origin),
    Result(Form),
    /// The stand-in for objects made here is asked what it cannot answer.
    Refuted(Origin),

    // The compiler finds the rest by itself.
    /// Objects that set-up made here are changed by the play.
    Mutable(Origin),
    /// A global, by its slot, is changed by the play.
    MutableGlobal(u32),
    /// Set-up runs out of steps in the loop that starts here.
    LongSetUp(Origin),
    /// Objects made here need memory.
    Heap(Origin),
    /// At this merge, the tuples in one variable have no fixed shape.
    Boxed(Origin, u32),
    /// The loop over an iterator made here is too large to unroll.
    Rolled(Origin),
    /// Options are too large to compile one by one.
    RolledOptions,
    /// This function calls itself, so that its start is the head of a loop.
    Recursive(FunctionId),
    /// No play seems to return. What an endless one scores depends on the returns that fixed tests rule out.
    NoReturn,
    /// The results of a recursive function are not all numbers.
    NotAdditive(Origin),
    /// A stand-in may do for objects made here.
    StandIn(Origin),
    HistoriesTried,
    /// Uniform draws may only ever be members of a set.
    LazyDraws,

    // These are tried on a large model, and kept if they lead to a reduction.
    /// A draw that goes straight into a list is made when the list is read.
    DeferredDraws,
    /// A list that is changed at places which are not known is kept in memory, where it can be sorted.
    TablesInMemory,
}

#[derive(Clone, Debug, Default)]
pub struct Lessons {
    learnt: FxHashSet<Lesson>,
    /// What is read of the lists that have a stand-in.
    needs: FxHashMap<Origin, Vec<Datum>>,
    has_stand_ins: bool,
}

impl Lessons {
    pub fn has(&self, lesson: Lesson) -> bool {
        self.learnt.contains(&lesson)
    }

    /// Returns whether it is new.
    pub fn learn(&mut self, lesson: Lesson) -> bool {
        self.learnt.insert(lesson)
    }

    /// Returns whether that is new. The stand-in may need no memory where the real object did.
    pub(crate) fn try_stand_in(&mut self, origin: Origin) -> bool {
        let new = self.learn(Lesson::StandIn(origin));
        if new {
            self.has_stand_ins = true;
            self.learnt.retain(|lesson| !matches!(lesson, Lesson::Heap(_)));
        }
        new
    }

    pub(crate) fn has_stand_ins(&self) -> bool {
        self.has_stand_ins || self.has(Lesson::DeferredDraws)
    }

    pub(crate) fn needs(&self, origin: Origin) -> &[Datum] {
        self.needs.get(&origin).map_or(&[], Vec::as_slice)
    }

    /// The place of `need` among those of `origin`, or `None` if it is new.
    pub(crate) fn need(&mut self, origin: Origin, need: Datum) -> Option<usize> {
        let needs = self.needs.entry(origin).or_default();
        let place = needs.iter().position(|known| *known == need);
        if place.is_none() {
            needs.push(need);
        }
        if needs.len() > MOST_NEEDS {
            self.learnt.insert(Lesson::Refuted(origin));
        }
        place
    }

    /// The form of the results, if any has been seen. Results of two forms are labels.
    pub fn form(&self) -> Option<Form> {
        let forms =
            self.learnt.iter().filter_map(|lesson| if let Lesson::Result(form) = lesson { Some(*form) } else { None });
        forms.reduce(|_, _| Form::Label)
    }
}
