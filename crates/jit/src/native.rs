//! A compiled model as a [`Game`], and how it is built anew when a play breaks one of its assumptions.
//!
//! The first build has a word for each field of a key. If the model turns out not to be small, a pilot looks at the
//! fields, and the second build packs them.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foregone_lang::{Datum, Fault};
use foregone_solve::{Along, Edges, Ending, Game, Halt, Kind, Nimbers, Node, Number, Quantity, Shape, Strand};
use foregone_specialise::Lesson;

use crate::build::Build;
use crate::builder::Builder;
use crate::cases::Cases;
use crate::codegen::Variant;
use crate::context::{self, Context, Status};
use crate::executable::Executable;
use crate::layout::{Layout, ROOMY_BITS, Survey};
use crate::strands::{self, Program};
use crate::{Error, Request, Results, pilot};

/// The words of edges after which packed keys are worth a second build.
const SMALL_MODEL: usize = 200_000;

/// Some cases of a model, compiled. The cases of the [`Game`] are those given to [`Native::compile`].
pub struct Native {
    pub(crate) builder: Builder,
    pub(crate) build: Arc<Build>,
    pub(crate) layout: Layout,
    code: Executable,
    /// Once the keys are packed, the first build, for the pilot.
    wide: Option<(Layout, Executable)>,
    /// The last pilot's.
    survey: Survey,
    /// The wide keys of states that did not fit a packed one.
    landmarks: Vec<Vec<u64>>,
    extras: Extras,
    /// The words of edges that the wide layout has given.
    work: AtomicUsize,
    findings: Mutex<Vec<Finding>>,
}

/// What is made of a build and its layout only once something asks for it.
#[derive(Default)]
struct Extras {
    describing: OnceLock<Result<Executable, Error>>,
    marking: OnceLock<Result<Executable, Error>>,
    ending: OnceLock<Result<Executable, Error>>,
    tracing: OnceLock<Program>,
}

enum Finding {
    Lesson(Lesson),
    /// The fields of a site's state that did not fit.
    Outgrown(usize, Vec<u64>),
    Impossible,
}

impl Native {
    /// `cases` are one of the [`groups`](crate::groups).
    ///
    /// # Safety
    /// Generated code does not check its keys. Each state that any method is given must be one that this game has
    /// made since it was last built, as it is with the solvers of `foregone-solve`.
    pub unsafe fn compile(request: &Request, cases: &[&[Datum]]) -> Result<Self, Error> {
        let mut builder = Builder::new(request, Cases::new(cases));
        let (build, layout, code) = Self::wide(builder.build()?)?;
        let (wide, survey, landmarks, extras, work, findings) = Default::default();
        let mut native = Self { builder, build, layout, code, wide, survey, landmarks, extras, work, findings };
        if !request.enables("wide-keys") {
            native.work = (SMALL_MODEL + 1).into();
            native.rebuild()?;
        }
        Ok(native)
    }

    fn wide(build: Build) -> Result<(Arc<Build>, Layout, Executable), Error> {
        let layout = Layout::wide(&build.machine.sites);
        let code = Executable::new(&build, &layout, Variant::Solving)?;
        Ok((Arc::new(build), layout, code))
    }

    /// Builds the game anew after a solver's `Error::Rebuild`. Keys and [`Native::results`] may change.
    pub fn rebuild(&mut self) -> Result<(), Error> {
        self.extras = Extras::default();
        let is_large = self.wide.is_some() || *self.work.get_mut() > SMALL_MODEL;
        let packed = self.wide.take().map(|(layout, code)| {
            self.code = code;
            std::mem::replace(&mut self.layout, layout)
        });
        let (mut learnt, mut repeated) = (false, false);
        for finding in std::mem::take(self.findings.get_mut().unwrap_or_else(PoisonError::into_inner)) {
            match (finding, &packed) {
                (Finding::Lesson(lesson), _) if self.builder.lessons.learn(lesson) => learnt = true,
                (Finding::Outgrown(site, mut fields), Some(packed)) => {
                    for ((&slot, place), &field) in packed.slots[site].iter().zip(&packed.placements[site]).zip(&fields)
                    {
                        self.survey.ranges[slot].growth |= u32::from(!place.fits(field as i64));
                    }
                    packed.sums[site].iter().for_each(|sum| sum.undo(&mut fields));
                    self.landmarks.push(self.layout.key(site, &fields));
                }
                _ => repeated = true,
            }
        }
        if repeated && !learnt {
            let message = "the compiler cannot build this model; this is a bug in foregone";
            return Err(Error::Fault(Box::new(Fault::new(message, self.build.model.span))));
        }
        let better = match (learnt, is_large && packed.is_none()) {
            (true, _) => Some(self.builder.build()?),
            (false, true) => self.builder.venture(&self.build)?,
            (false, false) => None,
        };
        if let Some(build) = better {
            (self.build, self.layout, self.code) = Self::wide(build)?;
            (self.survey, self.landmarks) = Default::default();
        }
        if is_large { self.pack() } else { Ok(()) }
    }

    pub(crate) fn pack(&mut self) -> Result<(), Error> {
        let survey = match pilot::survey(self, &self.landmarks, &self.survey) {
            Ok(survey) => survey,
            Err(Halt::Rebuild) => return self.rebuild(),
            Err(Halt::Budget) => return Err(Error::Budget),
        };
        let layout = self.layout.packed(&survey, self.build.model.kind == foregone_lang::Kind::Impartial);
        let code = Executable::new(&self.build, &layout, Variant::Solving)?;
        self.survey = survey;
        self.wide = Some((std::mem::replace(&mut self.layout, layout), std::mem::replace(&mut self.code, code)));
        Ok(())
    }

    /// The code that describes, marks or ends.
    #[inline]
    pub(crate) fn variant(&self, variant: Variant) -> &Result<Executable, Error> {
        let code = match variant {
            Variant::Marking => &self.extras.marking,
            Variant::Ending => &self.extras.ending,
            _ => &self.extras.describing,
        };
        code.get_or_init(|| Executable::new(&self.build, &self.layout, variant))
    }

    pub fn results(&self) -> Results {
        self.build.results()
    }

    #[inline]
    fn run(
        &self,
        code: &Executable,
        function: usize,
        context: &mut Context,
        input: &[u64],
        out: &mut Vec<u64>,
    ) -> Status {
        assert!(Arc::ptr_eq(&context.build, &self.build), "the scratch is from another build");
        // SAFETY: the context is of this build, and by the promise to `compile`, so is the key.
        unsafe { code.run(function, context, input, out) }
    }

    /// Runs a short cut, which writes no edges, on `state`.
    #[inline(always)]
    fn short_cut(&self, code: &Executable, context: &mut Context, state: &[u64]) -> Status {
        assert!(Arc::ptr_eq(&context.build, &self.build), "the scratch is from another build");
        // SAFETY: as in `run`.
        unsafe { code.call(1 + self.layout.site(state), context, &state[..self.layout.words]) }
    }

    #[inline(always)]
    pub(crate) fn run_site(&self, context: &mut Context, state: &[u64], out: &mut Edges) -> Result<Node, Halt> {
        let status =
            self.run(&self.code, 1 + self.layout.site(state), context, &state[..self.layout.words], out.buffer());
        status.node().ok_or_else(|| self.halt(status, context))
    }

    #[cold]
    fn halt(&self, status: Status, context: &Context) -> Halt {
        let finding = match self.code.lesson(status, context) {
            Some(lesson) => Finding::Lesson(lesson),
            None if status == Status::OUTGROWN => {
                Finding::Outgrown(context.detail as usize, context.buffer.iter().map(|field| field.bits).collect())
            }
            None if status == Status::BUDGET => return Halt::Budget,
            None => Finding::Impossible,
        };
        self.findings.lock().unwrap_or_else(PoisonError::into_inner).push(finding);
        Halt::Rebuild
    }
}

impl Game for Native {
    type Scratch = Box<Context>;

    fn shape(&self) -> Shape {
        let machine = &self.build.machine;
        Shape {
            kind: match self.build.model.kind {
                foregone_lang::Kind::Chance => Kind::Chance,
                foregone_lang::Kind::Duel => Kind::Duel,
                foregone_lang::Kind::Score => Kind::Score,
                foregone_lang::Kind::Count => Kind::Count,
                foregone_lang::Kind::Impartial => Kind::Impartial,
            },
            width: self.layout.words,
            columns: machine.columns,
            boolean: machine.boolean,
            rejects: machine.rejects,
            chance: machine.chance,
            descending: self.layout.descending,
        }
    }

    fn scratch(&self) -> Box<Context> {
        Box::new(Context::new(&self.build))
    }

    fn start(&self, context: &mut Box<Context>, case: usize, out: &mut Edges) -> Result<(), Halt> {
        let mut inputs = std::mem::take(&mut context.inputs);
        self.builder.cases.write_inputs(case, &self.build.pool, &mut inputs);
        let status = self.run(&self.code, 0, context, &inputs, out.buffer());
        context.inputs = inputs;
        status.node().map(drop).ok_or_else(|| self.halt(status, context))
    }

    #[inline(always)]
    fn expand(&self, context: &mut Box<Context>, state: &[u64], out: &mut Edges) -> Result<Node, Halt> {
        if self.wide.is_some() {
            return self.run_site(context, state, out);
        }
        let before = out.buffer().len();
        let node = self.run_site(context, state, out)?;
        if self.work.fetch_add(out.buffer().len() - before, Relaxed) > SMALL_MODEL {
            Err(Halt::Rebuild)
        } else {
            Ok(node)
        }
    }

    fn resolve(&self, handle: u64) -> Quantity {
        context::resolve(handle, &self.build.pool)
    }

    fn strands(&self, context: &mut Box<Context>, state: u64, along: Along, out: &mut Vec<Strand>) -> Option<Node> {
        if self.wide.is_none() || self.layout.words > 1 || self.build.machine.columns > 1 {
            return None;
        }
        let program = self.extras.tracing.get_or_init(|| Program::new(&self.build, &self.layout));
        strands::trace(program, &self.layout, &mut context.registers, state, along, out)
    }

    #[inline(always)]
    fn best_ending(&self, context: &mut Box<Context>, state: &[u64]) -> Option<Ending> {
        self.wide.as_ref()?;
        let code = self.variant(Variant::Ending);
        let status = self.short_cut(code.as_ref().ok()?, context, state);
        let (score, options) = (context.detail as i64, context.endings);
        let is_choice = [Node::Max, Node::Min].map(|node| Status(node as u64)).contains(&status);
        (is_choice && options > 0 && Number::SMALL.contains(&score)).then_some(Ending { score, options })
    }

    fn mark_nimbers(
        &self,
        context: &mut Box<Context>,
        state: u64,
        known: Nimbers<'_>,
        seen: &mut [u8],
    ) -> Result<bool, Halt> {
        if self.wide.is_none() || self.layout.words > 1 || !seen.len().is_power_of_two() {
            return Ok(false);
        }
        let Ok(code) = self.variant(Variant::Marking) else {
            return Ok(false);
        };
        (context.known, context.known_len) = (known.0.as_ptr(), known.0.len().min(1 << ROOMY_BITS));
        (context.seen, context.detail) = (seen.as_mut_ptr(), seen.len() as u64);
        // Whatever else stopped it, `expand` will meet too.
        Ok(self.short_cut(code, context, &[state]).node() == Some(Node::Mex))
    }
}
