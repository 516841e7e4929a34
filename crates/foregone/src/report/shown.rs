//! First options, best plays and strategies, in each format.

use std::io::{self, Write};

use super::grid::Grid;
use super::keys::append;
use super::rules::{Row, Rules};
use super::spelling::Speller;
use super::{Field, Record, bare};
use crate::words::{self, printable};
use crate::{Actor, Datum, Kind, Model, Move, Show, Shown};

/// Nobody reads more of a list; CSV and JSON have it all.
const MAX_LINES: usize = 1000;

impl Shown {
    pub(super) fn key(&self) -> &'static str {
        match self.show {
            Show::Moves => "moves",
            Show::Line => "line",
            Show::Strategy => "strategy",
        }
    }

    pub(super) fn write_text(&self, model: &Model, speller: &Speller, out: &mut dyn Write) -> io::Result<()> {
        let moves = &self.moves[..self.moves.len().min(MAX_LINES)];
        let cells =
            |cell: &dyn Fn(&Move) -> Option<String>| moves.iter().map(|step| cell(step).unwrap_or_default()).collect();
        let (options, mut grid) = (cells(&|step| step.option.as_ref().map(bare)), Grid::default());
        let probabilities = cells(&|step| step.probability.as_ref().map(|probability| speller.exact(probability)));
        let values = cells(&|step| step.value.as_ref().map(|value| speller.value(value)));
        let value = if model.kind() == Kind::Impartial { "nimber" } else { "value" };
        match (self.show, moves.first()) {
            (Show::Moves | Show::Strategy, None) => return writeln!(out, "\nno option is ever picked"),
            (Show::Moves, Some(first)) => {
                let state = if first.variables.is_empty() { String::new() } else { format!(", with {}", state(first)) };
                writeln!(
                    out,
                    "\nthe options of {} at {}{}:",
                    first.actor.name(model.kind()),
                    first.place,
                    printable(&state)
                )?;
                grid.column("option", options);
                grid.column("probability", probabilities);
                grid.column(value, values);
                grid.column("outcome", cells(&|step| step.winner.as_ref().map(|winner| model.verdict(winner))));
                grid.column("", cells(&|step| step.best?.then(|| "(best)".to_owned())));
            }
            (Show::Line, _) => {
                let likeliest = if model.rules.chance { "the likeliest" } else { "one" };
                writeln!(
                    out,
                    "\n{likeliest} {}play:",
                    if matches!(model.kind(), Kind::Chance | Kind::Count) { "" } else { "best " }
                )?;
                grid.column("state", cells(&|step| Some(state(step))));
                grid.column("by", cells(&|step| (step.actor != Actor::Each).then(|| step.actor.name(model.kind()))));
                grid.column("option", options);
                grid.column("probability", probabilities);
            }
            (Show::Strategy, Some(first)) if first.value.is_some() => {
                writeln!(out, "\nin a sum, move so that the XOR of the nimbers is 0:")?;
                grid.column("position", cells(&|step| Some(state(step))));
                grid.column(value, values);
                grid.column("alone, move to", options);
            }
            (Show::Strategy, _) => return self.write_rules(model, out),
        }
        grid.write("  ", out)?;
        write_rest(self.moves.len(), out)?;
        match &self.result {
            _ if self.show != Show::Line => Ok(()),
            Some(winner) if matches!(model.kind(), Kind::Duel | Kind::Impartial) => {
                writeln!(out, "  {}", model.verdict(winner))
            }
            Some(result) => writeln!(out, "  the result is {}", printable(&result.to_string())),
            None if model.kind() == Kind::Count => writeln!(out, "  no play counts"),
            None => writeln!(out, "  and so on for ever"),
        }
    }

    fn write_rules(&self, model: &Model, out: &mut dyn Write) -> io::Result<()> {
        fn names(step: &Move) -> impl Iterator<Item = &str> {
            step.variables.iter().map(|(name, _)| name.as_str())
        }
        for steps in self.moves.chunk_by(|a, b| a.actor == b.actor && a.place == b.place && names(a).eq(names(b))) {
            let (actor, states) = (steps[0].actor.name(model.kind()), words::counted(steps.len() as u64, "state"));
            writeln!(out, "\nthe strategy of {actor} at {}, in {states}:", steps[0].place)?;
            let names: Vec<_> = names(&steps[0]).collect();
            let rows = steps.iter().map(|step| {
                (step.variables.iter().map(|(_, value)| value).collect(), step.option.as_ref().unwrap_or(&Datum::None))
            });
            let rows: Vec<Row> = rows.collect();
            let rules = Rules::new(&names, &rows);
            rules.lines().take(MAX_LINES).try_for_each(|line| writeln!(out, "  {}", printable(&line)))?;
            write_rest(rules.lines().len(), out)?;
        }
        Ok(())
    }
}

fn write_rest(lines: usize, out: &mut dyn Write) -> io::Result<()> {
    match lines.saturating_sub(MAX_LINES) as u64 {
        0 => Ok(()),
        rest => writeln!(out, "  … and {}; `--format csv` gives the whole table", words::counted(rest, "more line")),
    }
}

fn state(step: &Move) -> String {
    match &step.variables[..] {
        [(_, Datum::Other(position))] => position.clone(),
        variables => variables.iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join(", "),
    }
}

impl Move {
    pub(super) fn record(&self) -> Record<'_> {
        let mut record = self.columns();
        record.insert(2, ("state".into(), Field::Record(self.state())));
        record
    }

    /// With a column for each variable.
    pub(super) fn row(&self) -> Record<'_> {
        let mut row = self.state();
        append(&mut row, self.columns(), "state");
        row
    }

    fn state(&self) -> Record<'_> {
        self.variables.iter().map(|(name, value)| (name.into(), Field::Data(value))).collect()
    }

    fn columns(&self) -> Record<'_> {
        let columns = [
            ("at", Some(Field::Quote((&self.place).into()))),
            ("by", Some(self.actor.word().map_or_else(Field::word, Field::Data))),
            ("option", self.option.as_ref().map(Field::Data)),
            ("probability", self.probability.as_ref().map(Field::Number)),
            ("value", self.value.as_ref().map(Field::value)),
            ("winner", self.winner.as_ref().map(Field::Data)),
            ("best", self.best.map(Field::Bool)),
        ];
        columns.into_iter().filter_map(|(key, field)| Some((key.into(), field?))).collect()
    }
}
