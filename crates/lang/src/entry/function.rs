//! A function as the entry.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::{Play, constants};
use crate::Error;
use crate::bytecode::Passing;
use crate::flow::{Effects, Place};
use crate::script::TrialLoop;
use crate::slice::Policy;
use crate::study::Study;
use crate::syntax::{Tree, is_main_guard};
use crate::tree::{FunctionRef, Home, Kind, Node, Var};

impl Study {
    /// The functions that the main file binds to names, by a definition or an import, in order.
    pub(super) fn top_level_functions(&self) -> Vec<(Var, FunctionRef)> {
        let own = self.tree.statements.iter().filter(|statement| statement.span.file == Tree::MAIN.0);
        let mut found = Vec::new();
        for assign in own.flat_map(Node::all).filter(|node| node.kind == Kind::Assign) {
            let Some(var) = assign.parts[0].variable().filter(|&var| self.tree[var].home == Home::Module(Tree::MAIN))
            else {
                continue;
            };
            let written = assign.parts[1].all().filter_map(Node::function);
            let imported = self.flow.functions(self.flow.values(&assign.parts[1]));
            found.extend(
                written.chain(imported).find(|&id| &*self.tree[id].name == self.tree.name(var)).map(|id| (var, id)),
            );
        }
        found
    }

    fn impartial_functions(&self) -> Vec<FunctionRef> {
        let calls = self.tree.statements.iter().flat_map(Node::all).filter_map(|node| self.tree.library_call(node));
        let arguments = calls.filter(|(name, _)| *name == "impartial").flat_map(|(_, arguments)| arguments);
        arguments.flat_map(Node::all).filter_map(Node::function).collect()
    }

    /// The functions that branch and that no other such function calls.
    pub(super) fn outermost_branching(&self) -> Vec<FunctionRef> {
        let all = self.top_level_functions();
        let latest: FxHashMap<Var, FunctionRef> = all.iter().copied().collect();
        let own = all.iter().filter(|(var, function)| latest[var] == *function).map(|&(_, function)| function);
        let own = own.filter(|&function| self.tree[function].span.file == Tree::MAIN.0);
        let mut found: Vec<(FunctionRef, Effects)> =
            own.map(|function| (function, self.effects(&self.tree[function].body))).collect();
        let impartial = self.impartial_functions();
        found.retain(|(function, effects)| {
            self.branches(effects) || impartial.iter().any(|it| it == function || effects.functions.contains(it))
        });
        // A `main` that only prints is not the model.
        let gives = |function: FunctionRef| self.gives_result(function);
        if found.iter().any(|(function, _)| gives(*function)) {
            found.retain(|(function, _)| gives(*function));
        }
        let inner = |(function, effects): &(FunctionRef, Effects)| {
            found.iter().any(|(other, above)| above.functions.contains(function) && !effects.functions.contains(other))
        };
        found.iter().filter(|candidate| !inner(candidate)).map(|(function, _)| *function).collect()
    }

    pub(super) fn has_all_values(&self, function: FunctionRef) -> bool {
        self.tree[function].parameters.iter().all(|(parameter, _)| {
            parameter.has_default
                || matches!(parameter.passing, Passing::Rest | Passing::Keywords)
                || self.given.iter().any(|(name, _)| *name == parameter.name)
        })
    }

    /// A `play` that returns nothing is only a step of a script.
    pub(super) fn is_whole_play(&self, function: FunctionRef) -> bool {
        self.gives_result(function) || self.trial_loops().is_empty()
    }

    pub(super) fn is_called_in(&self, function: FunctionRef, loops: &[TrialLoop]) -> bool {
        loops.iter().any(|found| self.effects(&found.node).functions.contains(&function))
    }

    pub(super) fn function_play(&mut self, function: FunctionRef) -> Result<Play, Error> {
        let (name, span) = (self.tree[function].name.clone(), self.tree[function].span);
        let callee =
            self.top_level_functions().into_iter().find(|(_, it)| *it == function).map(|(var, _)| var.at(span));
        let (mut arguments, mut settings) = (Vec::new(), Vec::new());
        for (parameter, var) in self.tree[function].parameters.clone() {
            if matches!(parameter.passing, Passing::Rest | Passing::Keywords) {
                continue;
            }
            let value = match self.take_argument(var, span) {
                Some(value) => value,
                None => {
                    let (passed, default) = (self.only_argument(function, var), self.default(function, var).cloned());
                    let passed = passed.filter(|_| {
                        &*name != "play" || default.is_none() || self.is_called_in(function, &self.trial_loops())
                    });
                    let Some(value) = passed.as_ref().or(default.as_ref()) else {
                        let help = format!("give it one: `{}=VALUE`", parameter.name);
                        return Err(Error::usage(
                            format!("the parameter `{}` of `{name}` has no value", parameter.name),
                            help,
                        ));
                    };
                    settings.push(self.setting(var, value));
                    match passed.or(default.filter(|_| parameter.passing == Passing::PositionalOnly)) {
                        Some(value) => value,
                        None => continue,
                    }
                }
            };
            let by_name = parameter.passing != Passing::PositionalOnly;
            arguments.push(if by_name { Kind::Keyword(parameter.name).with([value], span) } else { value });
        }
        let call = callee.unwrap_or_else(|| Kind::Function(function).at(span)).call(arguments);
        self.flow.note_call(&self.tree, &call, function);
        let duel = self.effects(&call).library.iter().any(|&var| self.tree.name(var) == "choose");
        let players = self.tree.global(Tree::MAIN, "PLAYERS").filter(|_| duel).map(|var| var.at(span));
        let mut code = Node::block([Kind::Return.with([call], span)], span);

        let mut statements = self.tree.statements.clone();
        let parameters = self.matched.clone();
        self.set_constants(&mut statements, &|study, var| {
            matches!(study.tree[var].home, Home::Module(_)) && !parameters.contains(study.tree.name(var))
        });
        let mut functions = self.effects(&code).functions;
        let mut setup =
            self.setup_of(function, &statements, &Node::block(players.iter().cloned().chain([code.clone()]), span));
        functions.extend(self.effects(&Node::block(setup.clone(), span)).functions);
        let policy = Policy { variables: false, ..Policy::default() };
        let mut all = Node::block(setup.iter().cloned().chain(players.clone()).chain([code.clone()]), span);
        let needs = self.needs(&all, &functions, &policy);
        self.prune(&mut all, &functions, &policy, needs);
        code = all.parts.pop().unwrap_or(code);
        setup = self.setup_of(function, &all.parts, &Node::block(players.into_iter().chain([code.clone()]), span));
        let mut all = constants(self, &setup);
        all.retain(|constant| settings.iter().all(|parameter| parameter.name != constant.name));
        settings.extend(all);
        Ok(Play { name: name.to_string(), span, setup, code, outputs: None, settings })
    }

    /// What the function's only call passes, if that call is in top-level code and passes something fixed.
    fn only_argument(&self, function: FunctionRef, parameter: Var) -> Option<Node> {
        let calls = self.calls_of(function);
        let optional = self.default(function, parameter).is_some();
        let [site] = &calls[..] else { return None };
        let argument = self.argument(&site.call, parameter)?;
        let effects = self.effects(argument);
        let steady = |var: &Var| {
            let mut nodes = self.tree.statements.iter().flat_map(Node::all);
            matches!(self.tree[*var].home, Home::Module(_))
                && !nodes.any(|node| node.kind == Kind::For && node.binds().contains(var))
        };
        let script = site.caller.is_none_or(|caller| !optional || &*self.tree[caller].name == "main");
        (script && !effects.draws && !self.is_foreign(argument) && effects.exposure.exposed.iter().all(steady))
            .then(|| argument.clone())
    }

    /// The statements that build what `user` reads. They include those under `if __name__ == "__main__":` only
    /// for variables that are bound nowhere else.
    fn setup_of(&self, entry: FunctionRef, statements: &[Node], user: &Node) -> Vec<Node> {
        let outside = statements.iter().filter(|statement| !is_main_guard(statement));
        let bound: BTreeSet<_> = outside.flat_map(Node::all).flat_map(Node::binds).collect();
        let user = self.effects(user);
        let mut spliced = Vec::new();
        for statement in statements {
            if !is_main_guard(statement) {
                spliced.push(statement.clone());
                continue;
            }
            let older = self.flow.reachable(&bound);
            let new = |place: &Place| match (place, place.object()) {
                (Place::Variable(var), _) => !bound.contains(var),
                (_, object) => object.is_some_and(|object| !older.contains(&object)),
            };
            spliced.extend(
                statement.parts[1].parts.iter().filter(|inner| self.effects(inner).writes.iter().any(new)).cloned(),
            );
        }
        let loops = std::cell::LazyCell::new(|| self.trial_loops());
        self.slice(&spliced, &user, |statement, effects| {
            let samples = |found: &TrialLoop| {
                found.function.is_some_and(|it| effects.functions.contains(&it))
                    || statement.running().any(|node| node.id == found.node.id)
            };
            let plays = effects.functions.contains(&entry);
            let defines = statement.kind == Kind::Assign
                && statement.parts[1].all().any(|node| matches!(node.kind, Kind::Function(_)));
            !defines && (plays || (effects.draws && loops.iter().any(samples)))
        })
    }
}
