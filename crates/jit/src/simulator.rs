//! A chance model compiled to play at random.

use std::sync::{Arc, Mutex, PoisonError};

use foregone_lang::{Datum, Fault};
use foregone_solve::Step;
use foregone_specialise::Lessons;

use crate::build::Build;
use crate::codegen::Variant;
use crate::context::Context;
use crate::executable::Executable;
use crate::layout::Layout;
use crate::{Error, Request, Results};

/// One case of a chance model, compiled to play at random. It also takes continuous draws.
pub struct Simulator {
    request: Request,
    case: Vec<Datum>,
    lessons: Mutex<Lessons>,
    build: Arc<Build>,
    code: Executable,
}

/// Why a [`Simulator`] stopped.
#[derive(Clone, Debug)]
pub enum Interruption {
    /// Call [`Simulator::rebuild`] and start again.
    Rebuild,
    Fault(Box<Fault>),
    Budget,
}

impl Simulator {
    pub fn compile(request: &Request, case: &[Datum]) -> Result<Self, Error> {
        Self::with_lessons(request, case, Lessons::default())
    }

    fn with_lessons(request: &Request, case: &[Datum], mut lessons: Lessons) -> Result<Self, Error> {
        let build = Build::new(request, &[case], &mut lessons, true)?;
        if !build.machine.sites.is_empty() {
            return Err(Error::Fault(Box::new(Fault::new(
                "only a model of chance can play at random",
                build.model.span,
            ))));
        }
        let code = Executable::new(&build, &Layout::wide(&[]), Variant::Simulating)?;
        Ok(Self {
            request: request.clone(),
            case: case.to_vec(),
            lessons: Mutex::new(lessons),
            build: Arc::new(build),
            code,
        })
    }

    pub fn rebuild(&mut self) -> Result<(), Error> {
        let lessons = self.lessons.get_mut().unwrap_or_else(PoisonError::into_inner).clone();
        *self = Self::with_lessons(&self.request, &self.case, lessons)?;
        Ok(())
    }

    pub fn results(&self) -> Results {
        self.build.results()
    }

    pub fn columns(&self) -> usize {
        self.build.machine.columns
    }

    pub fn label(&self, result: f64) -> Datum {
        self.build.label(result as u64)
    }

    /// Plays `trials` times, and appends the columns of each play that passes its requirements. The same seed gives
    /// the same plays. Many threads may call it at once.
    pub fn run(&self, seed: u64, trials: usize, out: &mut Vec<f64>) -> Result<(), Interruption> {
        let (mut context, mut edge) = (Context::new(&self.build), Vec::new());
        // Scrambled, so that nearby seeds start far apart.
        context.random = fastrand::Rng::with_seed(seed).u64(..);
        for _ in 0..trials {
            edge.clear();
            // SAFETY: the code and the context are of one build, and its one case has no inputs.
            let status = unsafe { self.code.run(0, &mut context, &[], &mut edge) };
            if let Some(lesson) = self.code.lesson(status, &context) {
                self.lessons.lock().unwrap_or_else(PoisonError::into_inner).learn(lesson);
                return Err(Interruption::Rebuild);
            }
            match edge[..] {
                [step, _, ref columns @ .., _] if step == Step::Return as u64 => {
                    out.extend(columns.iter().map(|&bits| f64::from_bits(bits)))
                }
                [step, .., fault] if step == Step::Fault as u64 => {
                    return Err(Interruption::Fault(Box::new(self.build.faults[fault as usize].clone())));
                }
                [_, ..] => {}
                [] => return Err(Interruption::Budget),
            }
        }
        Ok(())
    }
}
