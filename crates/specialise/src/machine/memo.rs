//! The results of cached functions during a play. They are kept outside the state, and only if they are scalars.

use foregone_runtime::Tags;

use super::{Flow, Machine};
use crate::ir::Op;
use crate::kinds::LIST;
use crate::lessons::Origin;
use crate::regions::Type;
use crate::state::Val;

impl Machine<'_> {
    pub(super) fn on_memo(&mut self, name: &str, arguments: &[Val]) -> Flow<Option<Val>> {
        Ok(Some(match (name, arguments) {
            ("_memo_key", [call]) => {
                // Anything that can change could make the same call give another result.
                let mut is_fixed = self.state.globals.is_empty();
                call.leaves(&mut |leaf| is_fixed &= leaf.constant().is_some() || self.tags(leaf).within(Tags::SCALAR));
                if is_fixed { self.compute(Op::Snapshot, &[call], Tags::INT)? } else { Val::NONE }
            }
            ("_recall", [function, key, default]) => {
                let results = self.results_of(function);
                let tags = self.regions.read(results, None, self.merges.time()).tags;
                if tags.is_empty() {
                    return Ok(Some(default.clone()));
                }
                let known = self.compute(Op::Recall, &[key], tags | Tags::UNBOUND)?;
                let (&Val::Dyn(var, _), is_known) = (&known, self.compute(Op::Is(tags), &[&known], Tags::BOOL)?) else {
                    return Ok(None);
                };
                self.select(&is_known, &Self::dynamic(var, tags.into()), default)?.unwrap_or(default.clone())
            }
            ("_remember", [function, key, result]) if self.tags(result).within(Tags::SCALAR) => {
                let results = self.results_of(function);
                self.record(results, None, self.tags(result).into())?;
                self.perform(Op::Remember, &[key, result]).map(|()| Val::NONE)?
            }
            ("_remember", _) => Val::NONE,
            _ => return Ok(None),
        }))
    }

    /// A region that stands for the function's remembered results.
    fn results_of(&mut self, function: &Val) -> Type {
        let region =
            self.regions.id(Origin::default().then(self.kind(function).unwrap_or_default().into()), LIST, None);
        self.regions.get(region).alone
    }
}
