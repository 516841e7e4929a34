//! A model's parts and answers in English.

use foregone_lang::{Setting, Span};

use crate::page::Page;
use crate::words::{self, printable};
use crate::{Actor, Datum, Kind, Model};

impl Model {
    /// `line 12`, with the file or cell if it is not the entry's.
    pub(crate) fn place(&self, span: Span) -> String {
        let page = |span: Span| Page::around(self.sources().file(span), span.start);
        let here = page(span);
        let line = format!("line {}", here.line(self.sources().file(span), span.start));
        if here.name == page(self.rules.span).name { line } else { format!("{}, {line}", printable(&here.name)) }
    }

    /// The source of `span`, on one short line.
    pub(crate) fn quote(&self, span: Span) -> String {
        words::brief(self.sources().text(span), 60)
    }

    /// `n=5` for each argument of a case.
    pub(crate) fn assignments(&self, case: &[Datum]) -> Vec<String> {
        let pairs = self.cases().names().iter().zip(case);
        pairs.map(|(name, value)| format!("{name}={}", words::brief(&value.to_string(), 60))).collect()
    }

    /// The entry with its parameters, for a sentence: those of one case, or those that all cases share.
    pub(crate) fn subject(&self, case: Option<usize>) -> String {
        let mut given = self.assignments(self.cases().get(case.unwrap_or(0)));
        if case.is_none() {
            self.cases().varying().into_iter().for_each(|name| given[name].clone_from(&self.cases().names()[name]));
        }
        // A script's settings were looked for, so all are shown. A function's tables would only be clutter.
        let is_plain =
            |setting: &Setting| setting.value.is_some() && setting.text.len() <= 30 && &*setting.name != "PLAYERS";
        let settings = self.rules.settings.iter().filter(|setting| self.rules.trial.is_some() || is_plain(setting));
        given.extend(settings.map(|setting| format!("{}={}", setting.name, words::brief(&setting.text, 40))));
        match &self.rules.trial {
            None => format!("{}({})", self.rules.entry, given.join(", ")),
            Some(trial) => {
                let with = if given.is_empty() { String::new() } else { format!(", with {}", given.join(", ")) };
                format!("many trials, each {}{with}", words::printable(&trial.description))
            }
        }
    }

    /// A player of a duel, for a sentence: `Alice`, `player 0`.
    pub(crate) fn player_name(player: &Datum) -> String {
        match player {
            Datum::Str(name) => words::printable(name).into_owned(),
            other => format!("player {other}"),
        }
    }

    /// `Alice wins`, `a draw`.
    pub(crate) fn verdict(&self, winner: &Datum) -> String {
        match winner {
            Datum::None => "a draw".to_owned(),
            _ => format!("{} wins", Actor::Player(winner.clone()).name(self.kind())),
        }
    }

    /// What the answer for one case, or for all, stands for.
    pub(crate) fn meaning(&self, case: Option<usize>, boolean: bool, has_value: bool) -> String {
        let (rules, subject) = (&*self.rules, self.subject(case));
        let meaning = match rules.kind {
            _ if let Some(trial) = &rules.trial => match &trial.records[..] {
                [only] => format!("the mean of `{}` over {subject}", printable(&only.name)),
                _ => format!("the means over {subject}"),
            },
            Kind::Chance | Kind::Score if boolean => format!("the probability that {subject} is true"),
            Kind::Chance if !has_value => format!("the results of {subject}"),
            Kind::Chance | Kind::Score if rules.chance => format!("the expected result of {subject}"),
            Kind::Chance | Kind::Score => format!("the result of {subject}"),
            Kind::Duel => {
                let (first, expected) =
                    (Self::player_name(&rules.players[0]), if rules.chance { "expected " } else { "" });
                format!("the {expected}score of {first} (1 for a win, 1/2 for a draw) in {subject}")
            }
            Kind::Count => format!("the sum over all plays of {subject}"),
            Kind::Impartial if has_value => format!("the nimber of {subject}"),
            Kind::Impartial => format!("in {subject}, if the last move loses"),
        };
        match rules.kind {
            Kind::Duel | Kind::Score => meaning + ", with best play",
            Kind::Chance if rules.require => meaning + ", given what it requires",
            _ => meaning,
        }
    }
}
