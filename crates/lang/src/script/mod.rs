//! Monte Carlo scripts.
use crate::entry::Play;
use crate::study::Study;
use crate::tree::{FunctionRef, Node};
use crate::{Error, Trial};
pub struct TrialLoop {
    pub node: Node,
    pub function: Option<FunctionRef>,
}
pub fn play(_: &mut Study, _: TrialLoop) -> Result<(Play, Trial), Error> {
    Err(Error::usage("trial loops are not built yet", "name a function"))
}
impl Trial {
    pub(crate) fn with_mains(self, _: &[crate::bytecode::FunctionId]) -> Self {
        self
    }
}
impl Study {
    pub fn trial_loops(&self) -> Vec<TrialLoop> {
        Vec::new()
    }
    pub fn averaging_loop(&self, _: FunctionRef) -> Option<TrialLoop> {
        None
    }
    pub fn loop_at(&self, _: Option<u32>, _: u32) -> Option<TrialLoop> {
        None
    }
}
