//! The pattern in a sweep.

use foregone_patterns::{Row, Table};

use crate::{Datum, Error, Kind, Model, Numbers, Pattern, Question, Run, Value};

impl Model {
    /// Solves the cases exactly, and finds periods, formulas, recurrences and winning rules in the answers, best first.
    pub fn explain(&self, question: &Question, run: &Run) -> Result<Vec<Pattern>, Error> {
        let (cases, swept) = (self.cases(), self.cases().varying());
        if swept.is_empty() {
            return Err(Error::usage("a pattern needs a sweep").help("sweep an argument, as in `n=1..60`"));
        }
        let integer = |case: usize, name: usize| match &cases.get(case)[name] {
            Datum::Int(value) if let Ok(value) = i64::try_from(value) => Ok(value),
            _ => Err(Error::usage(format!("a pattern needs integers, but `{}` has other values", cases.names()[name]))),
        };
        let points = (0..cases.len()).map(|case| swept.iter().map(|&name| integer(case, name)).collect());
        let points: Vec<Vec<i64>> = points.collect::<Result<_, _>>()?;
        let mut question = question.clone();
        question.options.numbers = Numbers::Exact;
        let answers = self.solve(&question, run)?;
        if answers
            .iter()
            .all(|answer| answer.value.as_ref().and_then(Value::single).is_none() && answer.winner.is_none())
        {
            return Err(Error::usage("a pattern needs one number, or a winner, for each case"));
        }
        let first = if self.kind() == Kind::Duel { self.rules.players[0].clone() } else { Datum::Str("first".into()) };
        let rows = points.into_iter().zip(&answers).map(|(arguments, answer)| Row {
            arguments,
            value: answer.value.as_ref().and_then(|value| value.single()?.finite()),
            first_wins: answer.winner.as_ref().map(|winner| *winner == first),
        });
        let table = Table {
            arguments: swept.iter().map(|&name| cases.names()[name].clone()).collect(),
            rows: rows.collect(),
            first_player: (self.kind() == Kind::Duel).then(|| Self::player_name(&first)),
        };
        let patterns = run.perform(|| foregone_patterns::explain(&table, run.budget().flag()));
        run.check().map(|()| patterns)
    }
}
