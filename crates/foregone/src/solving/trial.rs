//! The answer for a trial loop: the means of what it records, and what it prints of them.

use std::collections::BTreeMap;

use foregone_jit::Purpose;
use foregone_lang::{Bins, Bounds, Histogram, NoLimit, Trial};

use super::{Job, merged};
use crate::{Answer, Datum, Distribution, Error, Mean, Method, Number, Numbers, Options, Printed, Recorded, Value};

/// Arithmetic on the means widens their bounds, so they are found to this many more digits.
const GUARD_DIGITS: u32 = 3;

/// The answer for each distinct case.
pub fn solve(job: &Job, trial: &Trial) -> Result<Vec<Answer>, Error> {
    let asked = &job.question.options;
    if (asked.distribution || asked.variance)
        && (trial.columns == 0 || trial.records.iter().any(|record| record.count.is_some()))
    {
        return Err(Error::usage(
            "`--distribution` and `--variance` need a loop that records one number in every trial",
        )
        .help("name the function that plays one trial, as in FILE:NAME"));
    }
    if let Numbers::Float { digits } = asked.numbers
        && let Some(answers) = attempt(job, trial, Numbers::Float { digits: digits + GUARD_DIGITS })?
    {
        return Ok(answers);
    }
    // Residues would not do: a formula may compare them, or divide by one that is 0.
    Ok(attempt(job, trial, Numbers::Exact)?.expect("exact bounds are never too wide"))
}

/// Solves in `numbers`. `None` if that leaves some bounds too wide.
fn attempt(job: &Job, trial: &Trial, numbers: Numbers) -> Result<Option<Vec<Answer>>, Error> {
    let cases = job.model.cases().distinct();
    let mut answers = match trial.columns {
        0 => vec![Answer { method: Method::Graph, ..Answer::default() }; cases.len()],
        _ => job.solve(&Options { numbers: numbers.clone(), ..job.question.options.clone() })?,
    };
    let mut histograms = vec![Vec::new(); cases.len()];
    for histogram in &trial.histograms {
        for ((law, answer), histograms) in
            laws(job, histogram, &numbers)?.into_iter().zip(&mut answers).zip(&mut histograms)
        {
            answer.states += law.states;
            answer.seconds += law.seconds;
            let Distribution { outcomes, rest } = *law.distribution.expect("it was asked for");
            let outcomes = outcomes.into_iter().filter_map(|(result, chance)| Some((result, chance.interval()?)));
            let mut bins = if histogram.key.is_some() { merged_keys(outcomes) } else { bins(outcomes) };
            bins.extend(rest.interval().filter(|_| !rest.is_zero()).map(|rest| (Histogram::others(), rest)));
            histograms.push(bins);
        }
    }
    let finished = answers.into_iter().zip(histograms).zip(cases).map(|((answer, histograms), case)| {
        let mut reckoning = Reckoning { job, trial, case, narrow: true };
        let answer = reckoning.finish(answer, &histograms, &numbers)?;
        Ok(reckoning.narrow.then_some(answer))
    });
    finished.collect()
}

/// For each distinct case, the law of what one trial adds to `histogram`: its one key if it has one, since that can
/// be a tally, or else its pairs.
fn laws(job: &Job, histogram: &Histogram, numbers: &Numbers) -> Result<Vec<Answer>, Error> {
    let options = Options { numbers: numbers.clone(), distribution: true, ..Options::default() };
    let (main, purpose) = histogram.key.map_or((histogram.main, Purpose::Labels), |key| (key, Purpose::Law));
    Job { main, purpose, ..*job }.solve(&options)
}

/// The mean per trial of each key, from the law of the `(key, amount)` pairs that one trial adds.
pub fn bins(law: impl Iterator<Item = (Datum, Bounds)>) -> Bins {
    fn items(datum: &Datum) -> &[Datum] {
        if let Datum::Tuple(items) = datum { items } else { &[] }
    }
    let mut bins = BTreeMap::<Datum, Bounds>::new();
    for (added, chance) in law {
        for pair in items(&added) {
            let [key, amount] = items(pair) else { continue };
            let Some(amount) = amount.number() else { continue };
            let mut mean = chance.each_ref().map(|chance| chance * &amount);
            mean.sort();
            add(bins.entry(key.clone()).or_default(), &mean);
        }
    }
    merged_keys(bins.into_iter())
}

/// To a dict, 1, 1.0 and True are one key. `bins` are in order.
fn merged_keys(bins: impl Iterator<Item = (Datum, Bounds)>) -> Bins {
    let mut bins: Bins = bins.collect();
    bins.dedup_by(|later, kept| later.0.python_cmp(&kept.0).is_eq().then(|| add(&mut kept.1, &later.1)).is_some());
    bins
}

fn add(sum: &mut Bounds, term: &Bounds) {
    sum.iter_mut().zip(term).for_each(|(sum, term)| *sum += term);
}

/// Turns one case's columns into the numbers that were asked for.
struct Reckoning<'a> {
    job: &'a Job<'a>,
    trial: &'a Trial,
    case: &'a [Datum],
    /// All bounds so far are narrow enough.
    narrow: bool,
}

impl Reckoning<'_> {
    fn finish(&mut self, mut answer: Answer, histograms: &[Bins], solved_in: &Numbers) -> Result<Answer, Error> {
        let value = answer.value.take();
        let means = value.as_ref().map_or(&[][..], Value::numbers);
        let (columns, mut recorded): (Vec<_>, _) = (means.iter().map(Number::interval).collect(), Recorded::default());
        for record in &self.trial.records {
            let mean = match (&means[record.sum], record.mean(&columns)) {
                (Number::Infinity { .. }, _) => Some(self.convert(&means[record.sum])?),
                (_, mean) => self.limit(mean)?,
            };
            recorded.per_trial.push((record.name.clone(), Mean::Single(mean)));
        }
        if let [(_, Mean::Single(mean))] = &recorded.per_trial[..] {
            answer.value = mean.clone().map(Value::Single);
        }
        for (histogram, bins) in self.trial.histograms.iter().zip(histograms) {
            let bins = bins.iter().map(|(key, mean)| Ok((key.clone(), self.number(mean.clone())?)));
            recorded.per_trial.push((histogram.name.clone(), Mean::Histogram(bins.collect::<Result<_, Error>>()?)));
        }
        for printed in &self.trial.printed {
            if let Some(value) = self.limit(printed.value(&columns, histograms))? {
                recorded.printed.push(Printed { line: printed.line, text: printed.text.clone(), value });
            }
        }
        answer.recorded = Some(Box::new(recorded));
        self.restate_law(&mut answer, solved_in)?;
        Ok(answer)
    }

    /// Keeps only the records' own columns of the variance and the distribution.
    fn restate_law(&mut self, answer: &mut Answer, solved_in: &Numbers) -> Result<(), Error> {
        let records = &self.trial.records;
        if let Some(endless) = &mut answer.endless {
            **endless = self.convert(endless)?;
        }
        if let Some(variance) = &mut answer.variance {
            let variances = records.iter().map(|record| self.convert(&variance.numbers()[record.sum]));
            let mut variances: Vec<_> = variances.collect::<Result<_, _>>()?;
            **variance =
                if variances.len() == 1 { Value::Single(variances.remove(0)) } else { Value::Tuple(variances) };
        }
        if let Some(law) = &mut answer.distribution {
            let own = |(result, chance)| match (result, &records[..]) {
                (Datum::Tuple(columns), [only]) => (columns[only.sum].clone(), chance),
                (Datum::Tuple(columns), _) => {
                    (Datum::Tuple(records.iter().map(|record| columns[record.sum].clone()).collect()), chance)
                }
                (result, _) => (result, chance),
            };
            law.outcomes = merged(law.outcomes.drain(..).map(own).collect(), solved_in);
            for chance in law.outcomes.iter_mut().map(|(_, chance)| chance).chain([&mut law.rest]) {
                *chance = self.convert(chance)?;
            }
        }
        Ok(())
    }

    fn limit(&mut self, limit: Result<Bounds, NoLimit>) -> Result<Option<Number>, Error> {
        self.narrow &= limit != Err(NoLimit::Unsure);
        limit.ok().map(|bounds| self.number(bounds)).transpose()
    }

    fn convert(&mut self, number: &Number) -> Result<Number, Error> {
        match (number, &self.job.question.options.numbers) {
            (Number::Infinity { negative }, Numbers::Modulo(_)) => {
                Err(self.no_residue(Datum::Infinity { negative: *negative }))
            }
            _ => number.interval().map_or(Ok(number.clone()), |interval| self.number(interval)),
        }
    }

    fn number(&mut self, [low, high]: Bounds) -> Result<Number, Error> {
        let numbers = &self.job.question.options.numbers;
        if low == high {
            return Number::from_exact(low, numbers).ok_or_else(|| self.no_residue(Datum::Ratio(high)));
        }
        let number = Number::between([low, high], numbers);
        self.narrow &= matches!(&number, Number::Bounded(bounds) if bounds.is_narrow());
        Ok(number)
    }

    fn no_residue(&self, value: Datum) -> Error {
        self.job.fault(self.job.no_residue(&value), self.case)
    }
}
