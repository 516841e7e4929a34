//! Makes the builds of one group of cases, each with all that was learnt before it.

use foregone_lang::Kind;
use foregone_reduce::Site;
use foregone_specialise::{Lesson, Lessons};

use crate::build::Build;
use crate::cases::Cases;
use crate::{Error, Request};

/// Up to this many cases that share no states are compiled one by one, with their arguments as constants.
const FEW_CASES: usize = 8;
/// A state with fewer fields than this has no list of counters that is worth sorting.
const SMALLEST_TABLE: usize = 5;

pub(crate) struct Builder {
    request: Request,
    pub(crate) cases: Cases,
    pub(crate) lessons: Lessons,
    /// The last case by itself, to compare a shared build with.
    alone: Option<Build>,
}

impl Builder {
    pub(crate) fn new(request: &Request, cases: Cases) -> Self {
        Self { request: request.clone(), cases, lessons: Lessons::default(), alone: None }
    }

    pub(crate) fn build(&mut self) -> Result<Build, Error> {
        let cases = self.cases.witnesses();
        let build = Build::new(&self.request, &cases, &mut self.lessons, false);
        if cases.len() == 1 {
            return build;
        }
        match build.and_then(|build| Ok(self.is_worth_sharing(&build)?.then_some(build))) {
            Ok(None) | Err(Error::Fault(_)) => Err(Error::Unshared),
            Ok(Some(build)) => Ok(build),
            Err(error) => Err(error),
        }
    }

    /// Not knowing the arguments may cost more than sharing gains, or even make a finite model infinite.
    fn is_worth_sharing(&mut self, shared: &Build) -> Result<bool, Error> {
        if shared.machine.keeps_inputs && self.cases.count <= FEW_CASES {
            return Ok(false);
        }
        let alone = match &mut self.alone {
            Some(alone) => alone,
            none => {
                let last = Vec::from_iter(self.cases.witnesses().pop());
                none.insert(Build::new(&self.request, &last, &mut Lessons::default(), false)?)
            }
        };
        let objects = |build: &Build| build.machine.sites.iter().map(Site::objects).max().unwrap_or(0);
        let refuses = |build: &Build| build.faults.iter().filter(|fault| fault.help.is_some()).count();
        Ok(shared.machine.reduces_all_of(&alone.machine)
            && objects(shared) <= objects(alone)
            && refuses(shared) <= refuses(alone))
    }

    /// Tries what makes a model slower unless it lets a list be reduced. Returns a build that is better than `build`.
    pub(crate) fn venture(&mut self, build: &Build) -> Result<Option<Build>, Error> {
        let has_table = build.machine.sites.iter().any(|site| site.fields.len() >= SMALLEST_TABLE);
        let reduced = |build: &Build| build.machine.sites.iter().map(Site::reduced_lists).max();
        let sorts = |build: &Build| build.machine.sites.iter().any(Site::sorts);
        let has_record = (sorts(build) || !build.machine.obstacles.is_empty()) && build.model.kind == Kind::Chance;
        let ventures = [
            (Lesson::DeferredDraws, has_record && self.request.enables("histories")),
            (Lesson::TablesInMemory, has_table && self.request.enables("multisets")),
        ];
        // A list that forgets its items as they are drawn holds less than any that is sorted.
        let is_better = |other: &Build| match sorts(build) && !sorts(other) && reduced(other) > Some(0) {
            true => other.machine.tallies.len() >= build.machine.tallies.len() && other.machine.obstacles.is_empty(),
            false => other.machine.reduces_all_of(&build.machine) && reduced(other) > reduced(build),
        };
        for (lesson, may_help) in ventures {
            let mut tried = self.lessons.clone();
            if !may_help || !tried.learn(lesson) {
                continue;
            }
            match Build::new(&self.request, &self.cases.witnesses(), &mut tried, false) {
                Ok(other) if is_better(&other) => {
                    self.lessons = tried;
                    return Ok(Some(other));
                }
                Err(Error::Budget) => return Err(Error::Budget),
                _ => {}
            }
        }
        Ok(None)
    }
}
