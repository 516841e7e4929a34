//! Monte Carlo estimates, in each format.

use std::io::{self, Write};

use super::grid::{Grid, bar};
use super::keys::{append, arguments};
use super::{Field, Format, Record, bare, write_csv, write_json};
use crate::words::{self, printable};
use crate::{Datum, Estimate, Estimated, Model, Sampling};

/// One estimate for each of the model's cases.
#[derive(Clone, Copy)]
pub struct Estimates<'a> {
    pub model: &'a Model,
    pub sampling: Sampling,
    pub estimates: &'a [Estimate],
}

impl<'a> Estimates<'a> {
    pub fn write(&self, format: Format, out: &mut dyn Write) -> io::Result<()> {
        let row = |case| {
            let mut row = arguments(self.model, case);
            append(&mut row, self.findings(case), "args");
            row
        };
        match format {
            Format::Text => (0..self.estimates.len()).try_for_each(|case| self.write_text(case, out)),
            Format::Json => write_json(self.estimates.len(), |case| self.record(case), out),
            Format::Csv => write_csv(self.estimates.len(), row, out),
        }
    }

    pub fn record(&self, case: usize) -> Record<'a> {
        [vec![("args".into(), Field::Record(arguments(self.model, case)))], self.findings(case)].concat()
    }

    fn findings(&self, case: usize) -> Record<'a> {
        let estimate = &self.estimates[case];
        let per_value = |each: fn(&Estimated) -> Field<'a>| match estimate.tuple {
            true => Some(Field::List(estimate.values.iter().map(each).collect())),
            false => estimate.values.first().map(each),
        };
        let share = |(result, share): &'a (Datum, Estimated)| {
            Field::List(vec![Field::Result(result), Field::Estimate(share.value)])
        };
        let means = estimate
            .means
            .iter()
            .map(|(name, mean)| (name.into(), mean.map_or(Field::Null, |mean| Field::Estimate(mean.value))));
        let histograms = estimate.histograms.iter().map(|(name, bins)| {
            (name.into(), Field::Bins(bins.iter().map(|(key, mean)| (key, Field::Estimate(*mean))).collect()))
        });
        let printed = estimate
            .printed
            .iter()
            .map(|(line, text, value)| super::keys::expression(*line, text, Field::Estimate(*value)));
        let is_loop = self.model.rules.trial.is_some();
        let fields = [
            ("value", per_value(|value| Field::Estimate(value.value))),
            ("interval", per_value(|value| Field::List(value.interval.map(Field::Estimate).into()))),
            (
                "distribution",
                (!estimate.distribution.is_empty())
                    .then(|| Field::List(estimate.distribution.iter().map(share).collect())),
            ),
            ("per_trial", is_loop.then(|| Field::Record(means.chain(histograms).collect()))),
            ("printed", is_loop.then(|| Field::List(printed.collect()))),
            ("trials", Some(Field::Count(self.sampling.trials))),
            ("passed", self.model.rules.require.then_some(Field::Count(estimate.passed))),
            ("seed", Some(Field::Count(self.sampling.seed))),
            ("kind", Some(Field::word(self.model.kind().name()))),
            ("seconds", Some(Field::Seconds(estimate.seconds))),
        ];
        fields.into_iter().filter_map(|(key, field)| Some((key.into(), field?))).collect()
    }

    fn write_text(&self, case: usize, out: &mut dyn Write) -> io::Result<()> {
        let (estimate, Sampling { trials, seed }) = (&self.estimates[case], self.sampling);
        if case > 0 {
            writeln!(out)?;
        }
        estimate.values.iter().try_for_each(|value| writeln!(out, "{}", spelled(value)))?;
        let indent = if estimate.values.is_empty() { "" } else { "  " };
        writeln!(out, "{indent}{}", self.model.meaning(Some(case), estimate.boolean, !estimate.values.is_empty()))?;
        let passed = if estimate.passed < trials {
            format!(", of which {} passed", words::thousands(estimate.passed))
        } else {
            String::new()
        };
        writeln!(out, "  estimated from {} with seed {seed}{passed}", words::counted(trials, "trial"))?;
        for (name, mean) in estimate.means.iter().filter(|_| estimate.values.is_empty()) {
            writeln!(
                out,
                "  {}: {}",
                printable(name),
                mean.as_ref().map_or("nothing was added to it".to_owned(), spelled)
            )?;
        }
        for (line, text, value) in &estimate.printed {
            writeln!(
                out,
                "  line {line} prints `{}`, which is about {}",
                words::brief(text, 60),
                rounded(*value, value.abs() / 1e4)
            )?;
        }
        let shares = estimate.distribution.iter().map(|(result, share)| (result, spelled(share), share.value));
        write_bars(["result", "share"], shares.collect(), out)?;
        estimate.histograms.iter().try_for_each(|(name, bins)| {
            write_bars(
                [name, "per trial"],
                bins.iter().map(|(key, mean)| (key, rounded(*mean, 1e-4), *mean)).collect(),
                out,
            )
        })
    }
}

fn write_bars([keys, numbers]: [&str; 2], rows: Vec<(&Datum, String, f64)>, out: &mut dyn Write) -> io::Result<()> {
    if rows.is_empty() {
        return Ok(());
    }
    let (mut grid, longest) = (Grid::default(), rows.iter().map(|row| row.2).fold(0.0, f64::max));
    grid.column(keys, rows.iter().map(|row| bare(row.0)).collect());
    grid.column(numbers, rows.iter().map(|row| row.1.clone()).collect());
    grid.column("", rows.iter().map(|row| bar(row.2 / longest)).collect());
    writeln!(out)?;
    grid.write("  ", out)
}

/// `14.702 (99% interval: 14.686 to 14.718)`.
fn spelled(&Estimated { value, interval: [low, high] }: &Estimated) -> String {
    let [value, low, high] = [value, low, high].map(|number| rounded(number, high - low));
    format!("{value} (99% interval: {low} to {high})")
}

/// To two digits of its `uncertainty`.
fn rounded(number: f64, uncertainty: f64) -> String {
    let places = 1.0 - uncertainty.log10().floor();
    if places.is_finite() { format!("{number:.*}", places.clamp(0.0, 300.0) as usize) } else { number.to_string() }
}
