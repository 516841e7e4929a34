//! The parameters and constants that an answer depends on.

use rustc_hash::FxHashSet;

use crate::study::Study;
use crate::syntax::{Tree, parse};
use crate::tree::{Kind, Node, Var};
use crate::{Datum, Setting, literal};

/// The variables that `setup` assigns plain data to, other than the given ones.
pub fn constants(study: &Study, setup: &[Node]) -> Vec<Setting> {
    let mut found = Vec::new();
    for statement in setup.iter().filter(|statement| statement.kind == Kind::Assign) {
        let (Some(var), value) = (statement.parts[0].variable(), &statement.parts[1]) else { continue };
        let name = study.tree.name(var);
        let data = |node: &Node| {
            !matches!(
                node.kind,
                Kind::Function(_)
                    | Kind::Class(_)
                    | Kind::Module(_)
                    | Kind::Call
                    | Kind::Collect(..)
                    | Kind::Foreign(_)
            ) && node.variable().is_none_or(|var| study.tree[var].name.is_some() && !study.tree.in_library(var))
        };
        let empty = matches!(value.kind, Kind::List | Kind::Dict) && value.parts.is_empty();
        let alias = value.variable().is_some_and(|other| study.tree.name(other) == name);
        if !name.is_empty()
            && !empty
            && !alias
            && value.all().all(data)
            && !study.matched.contains(name)
            && value.span.start < value.span.end
        {
            found.push((var, value));
        }
    }
    let mut names = FxHashSet::default();
    let latest = found.into_iter().rev().filter(|&(var, _)| names.insert(study.tree.name(var)));
    let mut settings: Vec<_> = latest.map(|(var, value)| study.setting(var, value)).collect();
    settings.reverse();
    settings
}

impl Study {
    pub fn setting(&self, var: Var, value: &Node) -> Setting {
        Setting { name: self.tree.name(var).into(), text: self.text(value.span).to_owned(), value: self.literal(value) }
    }

    pub fn literal(&self, value: &Node) -> Option<Datum> {
        let text = format!("({})", self.text(value.span));
        literal::evaluate(&parse::expression(&text)?, &text, false)
    }

    /// For labels alone: a play reads `PLAYERS` itself.
    pub(super) fn players(&self) -> [Datum; 2] {
        let named =
            |node: &Node| node.variable().and_then(|var| self.last_value(var)).and_then(|value| self.literal(value));
        let written = self.tree.global(Tree::MAIN, "PLAYERS").and_then(|var| self.last_value(var));
        let players = written.and_then(|value| match self.literal(value) {
            Some(Datum::Tuple(players) | Datum::List(players)) => Some(players),
            Some(Datum::Str(letters)) => Some(letters.chars().map(|letter| Datum::Str(letter.into())).collect()),
            _ => value.parts.iter().map(|part| self.literal(part).or_else(|| named(part))).collect(),
        });
        players.and_then(|players| players.try_into().ok()).unwrap_or([0, 1].map(|player| Datum::Int(player.into())))
    }

    fn last_value(&self, var: Var) -> Option<&Node> {
        let assigns = |statement: &&Node| statement.kind == Kind::Assign && statement.parts[0].variable() == Some(var);
        self.tree.statements.iter().rfind(assigns).map(|statement| &statement.parts[1])
    }
}
