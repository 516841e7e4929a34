//! Closed formulas: one for the whole table, or one for each of a few regions of it.

mod quotient;
mod regions;
mod shapes;

use dashu_ratio::RBig;
use quotient::Quotient;
use regions::Region;

use crate::notation::{joined, python_number};
use crate::sweep::Sweep;
use crate::{Kind, Pattern, evidence, rule};

/// Beyond this there are too many monomials to try.
const MOST_ARGUMENTS: usize = 4;

/// One formula that gives every value.
pub(crate) fn plain(sweep: &Sweep) -> Option<Pattern> {
    let whole = [regions::whole(sweep)];
    let fitted = fit(sweep, &whole, false).filter(|pieces| earned(sweep, pieces) >= evidence::PLAIN);
    fitted.map(|pieces| pattern(sweep, &pieces)).or_else(|| feature(sweep))
}

/// Formulas by region, or from some point on.
pub(crate) fn piecewise(sweep: &Sweep) -> Option<Pattern> {
    regions::partitions(sweep).find_map(|regions| {
        let pieces = fit(sweep, &regions, sweep.names.len() == 1)?;
        let cost = pieces.iter().map(|piece| 1.0 + evidence::exceptions(piece.exceptions())).sum::<f64>();
        (earned(sweep, &pieces) - cost >= evidence::CONVINCING).then(|| pattern(sweep, &pieces))
    })
}

/// The value is a simple function of the arguments that is no quotient, such as their XOR.
fn feature(sweep: &Sweep) -> Option<Pattern> {
    let features = rule::features(&sweep.names);
    let bits = sweep.points.len() as f64 * evidence::of_a_match(sweep.points.iter().map(|point| point.value));
    let convincing = bits - evidence::choice(features.len()) >= evidence::CONVINCING;
    let gives = |feature: &rule::Feature| {
        sweep.points.iter().all(|point| RBig::from(feature.at(&point.arguments)) == *point.value)
    };
    let written = features.into_iter().find(|feature| convincing && gives(feature))?.written;
    let status = evidence::status(0, sweep.points.len());
    Some(Pattern { kind: Kind::Formula, text: written.text, python: Some(written.python), status })
}

struct Piece<'r> {
    region: &'r Region<'r>,
    formula: Quotient,
}

impl Piece<'_> {
    /// The region's first points, at which the formula fails.
    fn exceptions(&self) -> usize {
        self.region.points.len() - self.formula.holds
    }
}

fn fit<'r>(sweep: &Sweep, regions: &'r [Region<'r>], exceptions: bool) -> Option<Vec<Piece<'r>>> {
    let piece =
        |region: &'r Region<'r>| Some(Piece { region, formula: Quotient::fit(sweep, &region.points, exceptions)? });
    let feasible = !sweep.points.is_empty() && sweep.names.len() <= MOST_ARGUMENTS;
    feasible.then(|| regions.iter().filter(|region| !region.points.is_empty()).map(piece).collect())?
}

/// Constants are easy to hit, so among other pieces they earn nothing.
fn earned(sweep: &Sweep, pieces: &[Piece]) -> f64 {
    let confirmed = |piece: &Piece| (piece.formula.holds - piece.formula.freedom) as f64;
    match pieces {
        [only] if only.formula.is_constant() => {
            if only.exceptions() == 0 {
                confirmed(only)
            } else {
                0.0
            }
        }
        _ if sweep.names.len() > 1 && pieces.iter().all(|piece| piece.formula.is_constant()) => {
            pieces.iter().map(confirmed).sum::<f64>()
                * evidence::of_a_match(sweep.points.iter().map(|point| point.value))
        }
        _ => {
            let varying = pieces.iter().filter(|piece| !piece.formula.is_constant());
            varying.map(confirmed).sum::<f64>() * evidence::of_a_value(&sweep.points)
        }
    }
}

fn pattern(sweep: &Sweep, pieces: &[Piece]) -> Pattern {
    let (mut texts, mut python, mut listed) = (Vec::new(), String::new(), Vec::new());
    for (index, piece) in pieces.iter().enumerate() {
        let (formula, (exceptions, rest)) =
            (piece.formula.written(&sweep.names), piece.region.points.split_at(piece.exceptions()));
        let mut text = formula.text;
        if let Some(condition) = &piece.region.condition {
            text += &format!(" {}", condition.text);
        }
        if !exceptions.is_empty() {
            let name = if piece.region.condition.is_some() { String::new() } else { format!("{} = ", sweep.names[0]) };
            text += &format!(" from {name}{}", rest[0].arguments[0]);
        }
        texts.push(text);
        listed.extend(exceptions.iter().map(|point| (point.arguments[0], python_number(point.value))));
        python += &match &piece.region.condition {
            Some(condition) if index + 1 < pieces.len() => format!("{} if {} else ", formula.python, condition.python),
            _ => formula.python,
        };
    }
    if !listed.is_empty() {
        listed.sort();
        let (name, places) = (sweep.names[0], joined(listed.iter().map(|(place, _)| place), ", "));
        let values = joined(listed.iter().map(|(place, value)| format!("{place}: {value}")), ", ");
        python = format!("{{{values}}}[{name}] if {name} in [{places}] else {python}");
    }
    let fitted = pieces.iter().map(|piece| piece.formula.freedom + piece.exceptions()).sum();
    let status = evidence::status(fitted, sweep.points.len() - fitted);
    Pattern { kind: Kind::Formula, text: texts.join("; "), python: Some(python), status }
}
