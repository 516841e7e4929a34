//! Everything that the compiler makes of a model before native code.

use std::sync::Arc;

use foregone_lang::{Datum, Fault, Model, Span};
use foregone_reduce::{Code, Machine, reduce};
use foregone_runtime::{Arena, Pool, Snapshots, Value};
use foregone_solve::Budget;
use foregone_specialise::ir::{Operand, Var};
use foregone_specialise::{Form, Kinds, Lesson, Lessons, View, specialise};

use crate::{Error, Purpose, Request, Results};

/// Past this size of all code, the options of a node share one copy of theirs.
const LARGEST_UNROLLED: usize = 12_000;

pub(crate) struct Build {
    pub(crate) model: Arc<Model>,
    pub(crate) budget: Budget,
    pub(crate) pool: Pool,
    pub(crate) machine: Machine,
    pub(crate) faults: Vec<Fault>,
    pub(crate) labels: Vec<(Span, View)>,
    pub(crate) cases: usize,
    /// The words of each case's inputs, one case after another.
    inputs: Vec<u64>,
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
        let (model, pool) = (&request.model, Pool::default());
        if request.purpose == Purpose::Labels {
            lessons.learn(Lesson::Result(Form::Label));
        }
        let (kind, without) = (model.kind, &request.without[..]);
        let (program, main, stop) = (&model.program, request.main, &**request.budget.flag());
        let settings =
            foregone_specialise::Settings { program, main, cases, simulating, kind, without, pool: &pool, stop };
        let mut play = specialise(settings, lessons).map_err(|error| match error {
            foregone_specialise::Error::Fault(fault) => Error::Fault(fault),
            foregone_specialise::Error::Stopped => Error::Budget,
        })?;
        let labelled = request.purpose == Purpose::Strategy;
        if std::env::var_os("FOREGONE_DUMP").is_some() {
            eprintln!("{}", play.graph);
        }
        let machine = reduce(&mut play, foregone_reduce::Settings { kind, labelled, without, lessons, pool: &pool });
        if std::env::var_os("FOREGONE_DUMP").is_some() {
            eprintln!("START\n{}", machine.start.graph);
            for (site, code) in machine.sites.iter().zip(&machine.code) {
                eprintln!("SITE {:?}\n{}", site.fields, code.graph);
            }
        }
        if machine.code.iter().map(Code::size).sum::<usize>() > LARGEST_UNROLLED && lessons.learn(Lesson::RolledOptions)
        {
            return Self::new(request, cases, lessons, simulating);
        }
        let inputs = play.inputs.iter().flat_map(|value| [value.tag, value.bits]).collect();
        let (faults, labels) = (std::mem::take(&mut play.faults), std::mem::take(&mut play.labels));
        let (form, kinds, budget) = (play.form, play.kinds().clone(), request.budget.clone());
        drop(play);
        Ok(Self {
            model: model.clone(),
            budget,
            pool,
            machine,
            faults,
            labels,
            cases: cases.len(),
            inputs,
            form,
            kinds,
        })
    }

    /// The start, then each site's.
    pub(crate) fn code(&self) -> impl Iterator<Item = &Code> {
        [&self.machine.start].into_iter().chain(&self.machine.code)
    }

    pub(crate) fn inputs(&self, case: usize) -> &[u64] {
        let words = self.inputs.len() / self.cases;
        &self.inputs[case * words..][..words]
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
