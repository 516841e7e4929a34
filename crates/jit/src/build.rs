//! Everything that the compiler makes of a model before native code.

use std::borrow::Cow;
use std::sync::Arc;

use foregone_lang::{Datum, Fault, Kind, Model, Span};
use foregone_reduce::{Code, Machine, reduce};
use foregone_runtime::{Arena, Pool, Snapshots, Value};
use foregone_solve::Budget;
use foregone_specialise::ir::{Operand, Var};
use foregone_specialise::{Form, Kinds, Lesson, Lessons, Origin, View, specialise};
use rustc_hash::FxHashMap;

use crate::layout::Layout;
use crate::{Error, Purpose, Request, Results, sums};

/// Past this size of all code, the options of a node share one copy of theirs.
const LARGEST_UNROLLED: usize = 12_000;

/// The instructions that unrolling may add to the code of a large model.
const MOST_UNROLLED: usize = 3000;

pub(crate) struct Build {
    pub(crate) model: Arc<Model>,
    pub(crate) budget: Budget,
    pub(crate) pool: Pool,
    pub(crate) machine: Machine,
    pub(crate) faults: Vec<Fault>,
    pub(crate) labels: Vec<(Span, View)>,
    form: Form,
    kinds: Kinds,
}

impl Build {
    pub(crate) fn new(
        request: &Request,
        cases: &[&[Datum]],
        lessons: &mut Lessons,
        simulating: bool,
    ) -> Result<Self, Error> {
        // Which cards are alike depends on the code, so it is found anew with each lesson.
        let build = Self::with_cards(request, cases, lessons, simulating, &FxHashMap::default())?;
        if build.machine.boolean && !build.machine.returns && !simulating && lessons.learn(Lesson::NoReturn) {
            return Self::new(request, cases, lessons, simulating);
        }
        if build.machine.alike.is_empty() {
            return Ok(build);
        }
        let mut merged = Self::with_cards(request, cases, lessons, simulating, &build.machine.alike)?;
        merged
            .machine
            .reductions
            .push(("a shuffled list".into(), "counts as one the cards that the model never tells apart".into()));
        Ok(merged)
    }

    fn with_cards(
        request: &Request,
        cases: &[&[Datum]],
        lessons: &mut Lessons,
        simulating: bool,
        alike: &FxHashMap<Origin, Vec<usize>>,
    ) -> Result<Self, Error> {
        let (model, pool) = (&request.model, Pool::default());
        if request.purpose == Purpose::Labels {
            lessons.learn(Lesson::Result(Form::Label));
        }
        let (kind, without) = (model.kind, &request.without[..]);
        let (program, main, stop) = (&model.program, request.main, &**request.budget.flag());
        let is_plain = kind == Kind::Chance && !model.require && model.trial.is_none() && request.enables("tallies");
        let separable = is_plain && request.purpose == Purpose::Mean && !simulating;
        let settings = foregone_specialise::Settings {
            program,
            main,
            cases,
            simulating,
            kind,
            separable,
            alike,
            without,
            pool: &pool,
            stop,
        };
        let mut play = specialise(settings, lessons).map_err(|error| match error {
            foregone_specialise::Error::Fault(fault) => Error::Fault(fault),
            foregone_specialise::Error::Stopped => Error::Budget,
        })?;
        let labelled = request.purpose == Purpose::Strategy;
        let machine = reduce(&mut play, foregone_reduce::Settings { kind, labelled, without, lessons, pool: &pool });
        if !machine.refuted.is_empty() {
            machine.refuted.iter().for_each(|&origin| _ = lessons.learn(Lesson::Refuted(origin)));
            return Self::with_cards(request, cases, lessons, simulating, alike);
        }
        if machine.code.iter().map(Code::size).sum::<usize>() > LARGEST_UNROLLED && lessons.learn(Lesson::RolledOptions)
        {
            return Self::with_cards(request, cases, lessons, simulating, alike);
        }
        let (faults, labels) = (std::mem::take(&mut play.faults), std::mem::take(&mut play.labels));
        let (form, kinds, budget) = (play.form, play.kinds().clone(), request.budget.clone());
        drop(play);
        Ok(Self { model: model.clone(), budget, pool, machine, faults, labels, form, kinds })
    }

    /// The start, then each site's.
    pub(crate) fn code(&self) -> impl Iterator<Item = &Code> {
        [&self.machine.start].into_iter().chain(&self.machine.code)
    }

    /// [`Build::code`] for the keys of `layout`.
    pub(crate) fn code_for(&self, layout: &Layout) -> Vec<Cow<'_, Code>> {
        let fit = |(index, code): (usize, &Code)| {
            let mut code = code.clone();
            code.unroll(MOST_UNROLLED / self.machine.sites.len().max(1), &self.pool);
            sums::rewrite(&mut code.graph, index.checked_sub(1), &layout.sums, self.machine.columns);
            Cow::Owned(code)
        };
        if layout.is_packed {
            self.code().enumerate().map(fit).collect()
        } else {
            self.code().map(Cow::Borrowed).collect()
        }
    }

    pub(crate) fn results(&self) -> Results {
        match self.form {
            Form::Number if self.machine.boolean => Results::Bool,
            Form::Tuple(1..) => Results::Tuple,
            Form::Label => Results::Labels,
            _ => Results::Number,
        }
    }

    /// # Safety
    /// Every object that `value` leads to is of this build, and live throughout.
    pub(crate) unsafe fn datum(&self, view: &View, value: &dyn Fn(Var) -> Value) -> Datum {
        // SAFETY: the views' own constants are frozen in the pool.
        unsafe { self.kinds.datum(view, value, &self.pool, &self.model.program) }
    }

    /// The result whose snapshot has this number.
    pub(crate) fn label(&self, snapshot: u64) -> Datum {
        let (mut arena, mut root) = (Arena::default(), [Value::UNBOUND]);
        Snapshots::default().restore(snapshot, &mut root, &self.pool, &mut arena);
        // SAFETY: the root's objects are in `arena`, or frozen.
        unsafe { self.datum(&View::Leaf(Operand::Const(root[0])), &|_| Value::UNBOUND) }
    }
}
