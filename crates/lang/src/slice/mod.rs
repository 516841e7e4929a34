//! Removing what the entry does not need.

mod output;
mod prune;

use std::collections::BTreeSet;

use crate::flow::{Effects, Place};
use crate::study::Study;
use crate::tree::{Kind, Node, Var};
pub use prune::{Needs, Policy};

impl Study {
    /// The statements that build what `user` reads, in order. Those that are `unwanted` are never taken.
    pub fn slice(&self, statements: &[Node], user: &Effects, unwanted: impl Fn(&Node, &Effects) -> bool) -> Vec<Node> {
        let mut variables = user.exposure.exposed.clone();
        let mut places: BTreeSet<_> = user.reads.iter().map(Place::coarse).collect();
        let mut kept = Vec::new();
        for statement in statements.iter().rev() {
            let (effects, mut held) = (self.effects(statement), None);
            // A sampling loop that looks things up does not build the table.
            let touched = effects.touched.iter().filter(|_| !effects.draws).map(|&object| Place::Items(object));
            let needed = effects.writes.iter().cloned().chain(touched).any(|place| match (&place, place.object()) {
                (Place::Variable(var), _) => variables.contains(var),
                (_, object) => {
                    places.contains(&place.coarse())
                        && object
                            .is_some_and(|it| held.get_or_insert_with(|| self.flow.reachable(&variables)).contains(&it))
                }
            });
            if needed && !unwanted(statement, &effects) {
                effects.exposure.bound.iter().for_each(|var| _ = variables.remove(var));
                variables.extend(effects.exposure.exposed);
                places.extend(effects.reads.iter().map(Place::coarse));
                kept.push(statement.clone());
            }
        }
        kept.reverse();
        kept
    }

    /// Gives the arguments to the variables that these statements assign and that `settable` allows.
    pub fn set_constants(&mut self, statements: &mut Vec<Node>, settable: &impl Fn(&Self, Var) -> bool) {
        for mut statement in std::mem::take(statements) {
            let mut after = Vec::new();
            match statement.kind {
                Kind::Assign => {
                    for var in statement.binds() {
                        // `n = n + 1` derives from the constant.
                        let plain = settable(self, var) && !statement.parts[1].mentions(var);
                        match plain.then(|| self.take_argument(var, statement.parts[1].span)).flatten() {
                            Some(value) if statement.parts[0].variable().is_some() => statement.parts[1] = value,
                            value => after.extend(value.map(|value| var.assign(value))),
                        }
                    }
                }
                Kind::If | Kind::Try(_) | Kind::Finally | Kind::While => {
                    let blocks = statement.parts.iter_mut().filter(|part| part.kind == Kind::Block);
                    blocks.for_each(|block| self.set_constants(&mut block.parts, settable));
                }
                _ => {}
            }
            statements.push(statement);
            statements.extend(after);
        }
    }
}
