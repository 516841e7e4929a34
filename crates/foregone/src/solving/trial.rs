//! The answer for a trial loop: the means of what it records, and what it prints of them.

use dashu_ratio::RBig;
use foregone_jit::Purpose;
use foregone_lang::Trial;
use foregone_solve::{self as solve, Quantity};

use super::{Job, merged};
use crate::{Answer, Datum, Error, Mean, Number, Numbers, Options, Printed, Recorded, Value};

/// The answer for each distinct case.
pub fn solve(job: &Job, trial: &Trial) -> Result<Vec<Answer>, Error> {
    let asked = &job.question.options;
    let exact = Options { numbers: Numbers::Exact, ..asked.clone() };
    let mut answers = job.solve(&exact)?;
    let mut histograms = vec![Vec::new(); answers.len()];
    for histogram in &trial.histograms {
        let job = Job { main: histogram.main, purpose: Purpose::Labels, ..*job };
        for ((law, histograms), answer) in
            job.solve(&Options::default())?.into_iter().zip(&mut histograms).zip(&mut answers)
        {
            answer.states += law.states;
            answer.seconds += law.seconds;
            let mut bins = Vec::new();
            for (added, probability) in law.distribution.into_iter().flat_map(|law| law.outcomes) {
                let Datum::Tuple(added) = added else { continue };
                for pair in added {
                    if let Datum::Tuple(pair) = pair
                        && let [key, amount] = &pair[..]
                        && let (Some(amount), Some(probability)) = (amount.number(), probability.finite())
                    {
                        bins.push((key.clone(), Number::Exact(amount * probability)));
                    }
                }
            }
            histograms.push(
                merged(bins, &Numbers::Exact, Datum::python_cmp)
                    .into_iter()
                    .filter_map(|(k, n)| Some((k, n.finite()?)))
                    .collect::<Vec<_>>(),
            );
        }
    }
    for (answer, histograms) in answers.iter_mut().zip(histograms) {
        let convert = |value: RBig| match solve::Value::new(Quantity::Finite(value.clone()), &asked.numbers, 0) {
            Ok(value) => Ok(Number::new(value, &asked.numbers)),
            Err(_) => Err(job.fault(job.no_residue(&Datum::Ratio(value)), &[])),
        };
        let columns: Vec<_> = answer.value.take().iter().flat_map(Value::numbers).map(Number::finite).collect();
        let mut recorded = Recorded::default();
        for record in &trial.records {
            recorded
                .per_trial
                .push((record.name.clone(), Mean::Single(record.mean(&columns).map(convert).transpose()?)));
        }
        if let [(_, Mean::Single(mean))] = &recorded.per_trial[..] {
            answer.value = mean.clone().map(Value::Single);
        }
        for (histogram, bins) in trial.histograms.iter().zip(&histograms) {
            let bins = bins
                .iter()
                .map(|(key, mean)| Ok((key.clone(), convert(mean.clone())?)))
                .collect::<Result<_, Error>>()?;
            recorded.per_trial.push((histogram.name.clone(), Mean::Histogram(bins)));
        }
        for printed in &trial.printed {
            if let Some(value) = printed.value(&columns, &histograms) {
                recorded.printed.push(Printed {
                    line: printed.line,
                    text: printed.text.clone(),
                    value: convert(value)?,
                });
            }
        }
        answer.recorded = Some(Box::new(recorded));
    }
    Ok(answers)
}
