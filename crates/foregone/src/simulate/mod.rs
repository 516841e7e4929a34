//! Monte Carlo estimates, on all threads, that depend on the seed alone.

mod chain;
mod statistics;

use std::collections::BTreeMap;
use std::time::Instant;

use chain::Chain;
use dashu_ratio::RBig;
use foregone_jit::{Interruption, Purpose, Results, Simulator};
use foregone_lang::Trial;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
pub use statistics::Estimated;
use statistics::{Sample, proportion};

use crate::solving::Job;
use crate::{Datum, Error, Kind, Method, Model, Question, Run};

/// The trials that share one seed, and that one thread plays.
const BLOCK: u64 = 4096;
/// The blocks that are shared out at a time.
const ROUND: u64 = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sampling {
    pub trials: u64,
    pub seed: u64,
}

impl Sampling {
    /// Without a seed, it draws one that is short enough to type.
    pub fn new(trials: u64, seed: Option<u64>) -> Self {
        Self { trials, seed: seed.unwrap_or_else(|| fastrand::u64(..1_000_000)) }
    }
}

/// What the trials of one case gave.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Estimate {
    /// The mean result, or that of each item of a `tuple`. Empty if the answer would have no value.
    pub values: Vec<Estimated>,
    pub tuple: bool,
    /// Every result is a bool, so the value is a probability.
    pub boolean: bool,
    /// If the results are not numbers, the share of each.
    pub distribution: Vec<(Datum, Estimated)>,
    /// For a trial loop: the mean of each counter and list.
    pub means: Vec<(String, Option<Estimated>)>,
    /// For a trial loop: the mean per trial of each key of each histogram.
    pub histograms: Vec<(String, Vec<(Datum, f64)>)>,
    /// For a trial loop: the line, text and value of each printed expression.
    pub printed: Vec<(u32, String, f64)>,
    /// The trials that passed `require`.
    pub passed: u64,
    pub seconds: f64,
}

impl Model {
    /// An estimate for each case, in order. Players follow their solved strategies.
    pub fn simulate(&self, sampling: Sampling, question: &Question, run: &Run) -> Result<Vec<Estimate>, Error> {
        if matches!(self.kind(), Kind::Count | Kind::Impartial) {
            let kind = self.kind().name();
            return Err(Error::usage(format!("a model of the kind `{kind}` has nothing to sample"))
                .help("use `foregone solve`"));
        }
        if sampling.trials == 0 {
            return Err(Error::usage("an estimate needs at least one trial"));
        }
        let estimate = |case: &Vec<Datum>| {
            let (started, trials) = (Instant::now(), Trials { job: Job::new(self, question, run), case, sampling });
            let estimate = if self.has_players() { trials.with_players()? } else { trials.by_chance()? };
            if estimate.passed == 0 {
                return Err(Error::limit("no trial passed `require`").help("ask for more with `--trials`"));
            }
            Ok(Estimate { seconds: started.elapsed().as_secs_f64(), ..estimate })
        };
        run.perform(|| Ok(self.cases().spread(self.cases().distinct().iter().map(estimate).collect::<Result<_, _>>()?)))
    }
}

struct Trials<'a> {
    job: Job<'a>,
    case: &'a [Datum],
    sampling: Sampling,
}

/// The column of a sum, and that of what it is divided by, if that is not the number of trials.
type Ratio = (usize, Option<usize>);

/// The results of some trials, boiled down.
#[derive(Default)]
struct Tally {
    passed: u64,
    /// One for each [`Ratio`].
    samples: Vec<Sample>,
    /// How often each label came up, by its bits.
    labels: FxHashMap<u64, u64>,
}

impl Tally {
    fn of_numbers(results: &[f64], columns: usize, ratios: &[Ratio]) -> Self {
        let rows = results.chunks_exact(columns);
        let sample = |&(sum, count): &Ratio| {
            Sample::new(rows.clone().map(move |row| [row[sum], count.map_or(1.0, |count| row[count])]))
        };
        Self { passed: rows.len() as u64, samples: ratios.iter().map(sample).collect(), ..Self::default() }
    }

    fn of_labels(results: &[f64]) -> Self {
        let mut tally = Self { passed: results.len() as u64, ..Self::default() };
        results.iter().for_each(|label| *tally.labels.entry(label.to_bits()).or_default() += 1);
        tally
    }

    fn merge(&mut self, other: Self) {
        self.passed += other.passed;
        self.samples.iter_mut().zip(&other.samples).for_each(|(sample, other)| sample.merge(other));
        if self.samples.is_empty() {
            self.samples = other.samples;
        }
        other.labels.into_iter().for_each(|(label, count)| *self.labels.entry(label).or_default() += count);
    }

    /// Each result that came up, in order, and how often.
    fn counts(&self, simulator: &Simulator) -> BTreeMap<Datum, f64> {
        let mut counts = BTreeMap::new();
        for (&label, &count) in &self.labels {
            *counts.entry(simulator.label(f64::from_bits(label))).or_default() += count as f64;
        }
        counts
    }
}

impl Trials<'_> {
    /// Blocks are merged in order, so that rounding is the same on any number of threads.
    fn tally(&self, block: impl Fn(u64, usize) -> Result<Tally, Interruption> + Sync) -> Result<Tally, Interruption> {
        let (Sampling { trials, seed }, budget) = (self.sampling, self.job.run.budget());
        let (mut total, mut seeds, mut left) = (Tally::default(), fastrand::Rng::with_seed(seed), trials);
        while left > 0 {
            let sizes = (0..left.div_ceil(BLOCK).min(ROUND)).map(|index| (left - index * BLOCK).min(BLOCK));
            let round: Vec<_> = sizes.map(|size| (seeds.u64(..), size)).collect();
            left -= left.min(BLOCK * ROUND);
            let play = |&(seed, size): &(u64, u64)| {
                let tally = if budget.is_stopped() { Err(Interruption::Budget) } else { block(seed, size as usize) };
                budget.add_states(if tally.is_ok() { size } else { 0 });
                tally
            };
            for tally in round.par_iter().map(play).collect::<Vec<_>>() {
                total.merge(tally?);
            }
        }
        if budget.is_stopped() { Err(Interruption::Budget) } else { Ok(total) }
    }

    fn with_players(&self) -> Result<Estimate, Error> {
        let (chain, results) =
            self.job.guide(self.case, Method::Graph, |guide| Ok((Chain::new(guide)?, guide.game.results())))?;
        let tally = self.tally(|seed, trials| {
            let mut results = Vec::with_capacity(trials);
            chain.run(seed, trials, self.job.run.budget(), &mut results);
            Ok(Tally::of_numbers(&results, 1, &[(0, None)]))
        });
        let tally = tally.map_err(|_| self.job.run.limit_error())?;
        let values = tally.samples.iter().flat_map(Sample::estimate).collect();
        Ok(Estimate { values, boolean: results == Results::Bool, passed: tally.passed, ..Estimate::default() })
    }

    /// Plays the job's main. There is a sample for each column, and then for each of `more`.
    fn natively(&self, job: &Job, more: &[Ratio]) -> Result<(Simulator, Tally), Error> {
        let failure = |error| job.compiler_error(error, self.case);
        let mut simulator = Simulator::compile(&job.request(job.purpose), self.case).map_err(failure)?;
        loop {
            let (columns, labelled) = (simulator.columns(), simulator.results() == Results::Labels);
            let ratios: Vec<_> = (0..columns).map(|column| (column, None)).chain(more.iter().copied()).collect();
            let tally = self.tally(|seed, trials| {
                let mut results = Vec::with_capacity(trials * columns);
                simulator.run(seed, trials, &mut results)?;
                Ok(if labelled {
                    Tally::of_labels(&results)
                } else {
                    Tally::of_numbers(&results, columns.max(1), &ratios)
                })
            });
            match tally {
                Ok(tally) => return Ok((simulator, tally)),
                Err(Interruption::Rebuild) => simulator.rebuild().map_err(failure)?,
                Err(Interruption::Fault(fault)) => return Err(job.fault(*fault, self.case)),
                Err(Interruption::Budget) => return Err(job.run.limit_error()),
            }
        }
    }

    fn by_chance(&self) -> Result<Estimate, Error> {
        if let Some(trial) = &self.job.model.rules.trial {
            return self.of_loop(trial);
        }
        let (simulator, tally) = self.natively(&self.job, &[])?;
        let shares = tally
            .counts(&simulator)
            .into_iter()
            .map(|(result, count)| (result, proportion(count, tally.passed as f64)));
        Ok(Estimate {
            values: tally.samples.iter().flat_map(Sample::estimate).collect(),
            tuple: simulator.results() == Results::Tuple,
            boolean: simulator.results() == Results::Bool,
            distribution: shares.collect(),
            passed: tally.passed,
            ..Estimate::default()
        })
    }

    fn of_loop(&self, trial: &Trial) -> Result<Estimate, Error> {
        let point = |value: RBig| [value.clone(), value];
        let (mut estimate, mut columns) = (Estimate::default(), Vec::new());
        if trial.columns > 0 {
            let ratios: Vec<_> = trial.records.iter().map(|record| (record.sum, record.count)).collect();
            let (_, tally) = self.natively(&self.job, &ratios)?;
            let (plain, ratios) = tally.samples.split_at(trial.columns.min(tally.samples.len()));
            columns = plain.iter().map(|sample| RBig::try_from(sample.means()[0]).ok().map(point)).collect();
            estimate.means = trial
                .records
                .iter()
                .map(|record| record.name.clone())
                .zip(ratios.iter().map(Sample::estimate))
                .collect();
            estimate.passed = tally.passed;
        }
        if let [(_, Some(mean))] = estimate.means[..] {
            estimate.values = vec![mean];
        }
        let mut histograms = Vec::new();
        for histogram in &trial.histograms {
            let (simulator, tally) =
                self.natively(&Job { main: histogram.main, purpose: Purpose::Labels, ..self.job }, &[])?;
            let shares = tally
                .counts(&simulator)
                .into_iter()
                .map(|(added, count)| (added, point(RBig::from(count as u64) / RBig::from(tally.passed))));
            let bins = crate::solving::bins(shares);
            estimate.histograms.push((
                histogram.name.clone(),
                bins.iter().map(|(key, mean)| (key.clone(), mean[0].to_f64().value())).collect(),
            ));
            estimate.passed = tally.passed;
            histograms.push(bins);
        }
        for printed in &trial.printed {
            let value = printed.value(&columns, &histograms).ok();
            estimate.printed.extend(value.map(|value| (printed.line, printed.text.clone(), value[0].to_f64().value())));
        }
        Ok(estimate)
    }
}
