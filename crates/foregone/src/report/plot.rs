//! Charts in SVG: a line for a sweep, a heat map for two arguments, and bars for a distribution.

use plotters::coord::Shift;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;

use super::{Report, bare};
use crate::words::{self, brief};
use crate::{Answer, Cases, Datum, Error, Kind, Model, Number, Numbers};

const SIZE: (u32, u32) = (880, 540);
const FONT: &str = "sans-serif";
const INKS: [RGBColor; 5] =
    [RGBColor(0, 114, 178), RGBColor(213, 94, 0), RGBColor(0, 158, 115), RGBColor(204, 121, 167), RGBColor(90, 90, 90)];
/// More marks than this make a file that viewers choke on.
const MAX_MARKS: usize = 250_000;

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Chart<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;
type Drawn<T = ()> = Result<T, DrawingAreaErrorKind<std::io::Error>>;

/// Refuses what cannot be drawn, before any time is spent on solving it.
pub fn check_plot(cases: &Cases, numbers: &Numbers) -> Result<(), Error> {
    if matches!(numbers, Numbers::Modulo(_)) {
        return Err(Error::usage("residues cannot be plotted").help("use `--float` in place of `--mod`"));
    }
    if cases.varying().len() > 2 || cases.len() > MAX_MARKS {
        return Err(Error::usage(format!(
            "a plot shows at most two swept arguments and {}",
            words::counted(MAX_MARKS as u64, "case")
        )));
    }
    Ok(())
}

impl Model {
    /// Whether the chart of a single case needs its distribution.
    pub(crate) fn plots_its_distribution(&self) -> bool {
        let has_histogram = self.rules.trial.as_ref().is_some_and(|trial| !trial.histograms.is_empty());
        !has_histogram && !matches!(self.kind(), Kind::Count | Kind::Impartial)
    }
}

impl Report<'_> {
    /// The chart of the sweep, or of a single case's distribution or histogram.
    pub fn plot(&self) -> Result<String, Error> {
        check_plot(self.model.cases(), &self.question.options.numbers)?;
        let (swept, mut svg) = (self.model.cases().varying(), String::new());
        let series = self.series();
        let drawn = {
            let area = SVGBackend::with_string(&mut svg, SIZE).into_drawing_area();
            let drawn = area.fill(&WHITE);
            match (&swept[..], &series[..], bins(&self.answers[0])) {
                ([], _, Some((name, bins))) if (1..=MAX_MARKS).contains(&bins.len()) => {
                    drawn.and(self.bars(&area, name, bins))
                }
                (&[x], [_, ..], _) => drawn.and(self.lines(&area, x, &series)),
                (&[y, x], [(_, values)], _) => drawn.and(self.heat_map(&area, [x, y], values)),
                _ => {
                    return Err(Error::usage("there is nothing to plot").help(
                        "a plot needs a distribution, numbers along one sweep, or one number for each case of two",
                    ));
                }
            }
            .and(area.present())
        };
        drawn.map(|()| svg).map_err(|error| Error::usage(format!("cannot draw the plot: {error}")))
    }

    /// Each thing that has a number in every case, by name.
    fn series(&self) -> Vec<(String, Vec<f64>)> {
        let numbers = |answer: &Answer| -> Vec<(String, f64)> {
            match (&answer.value, &answer.recorded, &answer.winner) {
                (Some(value), ..) => value
                    .numbers()
                    .iter()
                    .enumerate()
                    .map(|(at, number)| (format!("item {at}"), number.to_f64()))
                    .collect(),
                (_, Some(recorded), _) => recorded
                    .means()
                    .map(|(name, mean)| (name.to_owned(), mean.map_or(f64::NAN, Number::to_f64)))
                    .collect(),
                (.., winner) => {
                    winner.iter().map(|winner| (String::new(), f64::from(bare(winner) == "first"))).collect()
                }
            }
        };
        let rows: Vec<_> = self.answers.iter().map(numbers).collect();
        let column = |at: usize| rows.iter().map(|row| row.get(at).map_or(f64::NAN, |cell| cell.1)).collect();
        rows[0].iter().enumerate().map(|(at, (name, _))| (name.clone(), column(at))).collect()
    }

    fn title(&self) -> String {
        let answer = &self.answers[0];
        match self.model.cases().varying().is_empty() {
            true => format!("the results of {}", self.model.subject(Some(0))),
            false if self.question.options.misere => {
                format!("1 where the first player wins {} in misère play", self.model.subject(None))
            }
            false => self.model.meaning(None, answer.boolean, true),
        }
    }

    fn axis(&self, argument: usize, ranked: bool) -> Axis {
        let cases = self.model.cases();
        Axis::new(&cases.names()[argument], (0..cases.len()).map(|case| &cases.get(case)[argument]), ranked)
    }

    fn lines(&self, area: &Area, argument: usize, series: &[(String, Vec<f64>)]) -> Drawn {
        let x = self.axis(argument, false);
        let y = Axis::continuous("", series.iter().flat_map(|(_, values)| values.iter().copied()));
        let mut chart = frame(&titled(area, &self.title())?, &x, &y)?;
        for ((name, values), ink) in series.iter().zip(INKS.into_iter().cycle()) {
            let mut points: Vec<_> = x.positions.iter().copied().zip(values.iter().copied()).collect();
            points.sort_by(|a, b| a.0.total_cmp(&b.0));
            let size = if points.len() <= 120 { 3 } else { 0 };
            // The line breaks where a value is infinite.
            for (index, stretch) in points.split(|point| !(point.0 + point.1).is_finite()).enumerate() {
                let line = chart.draw_series(
                    LineSeries::new(stretch.iter().copied(), ink.filled().stroke_width(2)).point_size(size),
                )?;
                if index == 0 {
                    line.label(brief(name, 30))
                        .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], ink.stroke_width(2)));
                }
            }
        }
        if series.len() > 1 {
            chart
                .configure_series_labels()
                .label_font((FONT, 16))
                .background_style(WHITE.mix(0.9))
                .border_style(BLACK.mix(0.3))
                .draw()?;
        }
        Ok(())
    }

    fn heat_map(&self, area: &Area, arguments: [usize; 2], values: &[f64]) -> Drawn {
        let ([x, y], scale) =
            (arguments.map(|argument| self.axis(argument, true)), Axis::continuous("", values.iter().copied()));
        let [low, high] = extent(values.iter().copied());
        let (map, key) = titled(area, &self.title())?.split_horizontally(SIZE.0 - 130);
        let cells = x.positions.iter().zip(&y.positions).zip(values).map(|((x, y), value)| {
            Rectangle::new(
                [(x - 0.5, y - 0.5), (x + 0.5, y + 0.5)],
                shade((value - low) / (high - low).max(f64::MIN_POSITIVE)).filled(),
            )
        });
        frame(&map, &x, &y)?.draw_series(cells)?;
        let [bottom, top] = if low < high { [low, high] } else { scale.range };
        let mut key = ChartBuilder::on(&key)
            .margin(16)
            .margin_bottom(66)
            .right_y_label_area_size(76)
            .build_cartesian_2d(0.0..1.0, bottom..top)?;
        key.configure_mesh().disable_mesh().label_style((FONT, 16)).y_label_formatter(&|&at| scale.label(at)).draw()?;
        let level = |step: i32| bottom + (top - bottom) * f64::from(step) / 64.0;
        let steps = (0..64).map(|step| {
            Rectangle::new([(0.0, level(step)), (1.0, level(step + 1))], shade(f64::from(step) / 63.0).filled())
        });
        key.draw_series(steps).map(drop)
    }

    fn bars(&self, area: &Area, name: &str, bins: &[(Datum, Number)]) -> Drawn {
        // Far tails that no pixel would show only squeeze the rest.
        let tallest = bins.iter().map(|bin| bin.1.to_f64().abs()).fold(0.0, f64::max);
        let shows = |bin: &(Datum, Number)| bin.1.to_f64().abs() >= tallest / 1e5;
        let bins = &bins[bins.iter().position(shows).unwrap_or(0)..=bins.iter().rposition(shows).unwrap_or(0)];
        let x = Axis::new(name, bins.iter().map(|bin| &bin.0), false);
        let heights: Vec<_> = bins.iter().map(|bin| bin.1.to_f64()).collect();
        let [low, high] = extent(heights.iter().copied().chain([0.0]));
        let measure = if name == "result" { "probability" } else { "per trial" };
        let y = Axis {
            range: [low * 1.05, high.max(f64::MIN_POSITIVE) * 1.05],
            ..Axis::continuous(measure, [0.0].into_iter())
        };
        let half = (x.gap * 0.4).max((x.range[1] - x.range[0]) / 1200.0);
        let bars = x
            .positions
            .iter()
            .zip(heights)
            .map(|(x, height)| Rectangle::new([(x - half, 0.0), (x + half, height)], INKS[0].filled()));
        frame(&titled(area, &self.title())?, &x, &y)?.draw_series(bars).map(drop)
    }
}

fn bins(answer: &Answer) -> Option<(&str, &[(Datum, Number)])> {
    let histogram = answer.recorded.as_ref().and_then(|recorded| recorded.histograms().next());
    histogram.or(answer.distribution.as_ref().map(|law| ("result", &law.outcomes[..])))
}

struct Axis {
    name: String,
    range: [f64; 2],
    /// Where each of the data is.
    positions: Vec<f64>,
    /// The least distance between two of them.
    gap: f64,
    /// Only whole positions have a meaning.
    whole: bool,
    /// What stands at each whole position, unless it is that number.
    labels: Vec<String>,
}

impl Axis {
    fn continuous(name: &str, values: impl Iterator<Item = f64>) -> Self {
        let [low, high] = extent(values);
        let margin = if high - low > high.abs() * 1e-9 { (high - low) / 25.0 } else { high.abs().max(1.0) / 2.0 };
        Self {
            name: brief(name, 40),
            range: [low - margin, high + margin],
            positions: vec![],
            gap: 1.0,
            whole: false,
            labels: vec![],
        }
    }

    /// Numbers stand where they belong, unless they are to be `ranked`. Anything else is evenly spaced, in order.
    fn new<'a>(name: &str, data: impl Iterator<Item = &'a Datum> + Clone, ranked: bool) -> Self {
        let mut distinct: Vec<_> = data.clone().collect();
        distinct.sort();
        distinct.dedup();
        let number = |datum: &Datum| match datum {
            Datum::Int(_) | Datum::Ratio(_) => {
                datum.number().map(|number| number.to_f64().value()).filter(|number| number.abs() < 1e15)
            }
            _ => None,
        };
        let numbers: Option<Vec<_>> = distinct.iter().map(|datum| number(datum)).collect();
        let numbers = numbers.filter(|numbers| {
            !ranked || numbers.windows(2).all(|pair| pair[0].fract() == 0.0 && pair[1] == pair[0] + 1.0)
        });
        let labels =
            if numbers.is_some() { vec![] } else { distinct.iter().map(|datum| brief(&bare(datum), 12)).collect() };
        let places = numbers.unwrap_or_else(|| (0..distinct.len()).map(|rank| rank as f64).collect());
        let gap =
            places.windows(2).map(|pair| pair[1] - pair[0]).filter(|&gap| gap > 0.0).reduce(f64::min).unwrap_or(1.0);
        Self {
            name: brief(name, 40),
            range: [places[0] - gap / 2.0, places[places.len() - 1] + gap / 2.0],
            positions: data.map(|datum| places[distinct.partition_point(|&other| other < datum)]).collect(),
            gap,
            whole: places.iter().all(|place| place.fract() == 0.0),
            labels,
        }
    }

    fn label(&self, at: f64) -> String {
        let span = self.range[1] - self.range[0];
        if self.whole && (at - at.round()).abs() > 1e-6 {
            String::new()
        } else if !self.labels.is_empty() {
            self.labels.get(at.round() as usize).cloned().unwrap_or_default()
        } else if at.abs() < span * 1e-9 {
            "0".to_owned()
        } else {
            // Ticks are round numbers, but for the noise of their arithmetic.
            let tidy: f64 = format!("{at:.9e}").parse().unwrap_or(at);
            if (1e-4..1e7).contains(&tidy.abs()) { tidy.to_string() } else { format!("{tidy:e}") }
        }
    }
}

/// The lowest and highest of the values that can be drawn.
fn extent(values: impl Iterator<Item = f64>) -> [f64; 2] {
    let ends = values.filter(|value| value.abs() < 1e300).map(|value| [value; 2]);
    ends.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or([0.0; 2])
}

fn titled<'a>(area: &Area<'a>, title: &str) -> Drawn<Area<'a>> {
    area.margin(12, 0, 0, 0).titled(&brief(title, 100), (FONT, 20))
}

fn frame<'a, 'b>(area: &Area<'b>, x: &Axis, y: &Axis) -> Drawn<Chart<'a, 'b>> {
    let mut builder = ChartBuilder::on(area);
    builder.margin(16).x_label_area_size(50).y_label_area_size(76);
    let mut chart = builder.build_cartesian_2d(x.range[0]..x.range[1], y.range[0]..y.range[1])?;
    let mut mesh = chart.configure_mesh();
    mesh.max_light_lines(0).bold_line_style(BLACK.mix(0.08)).disable_x_mesh().label_style((FONT, 16)).x_labels(14);
    mesh.x_desc(&x.name)
        .y_desc(&y.name)
        .x_label_formatter(&|&at| x.label(at))
        .y_label_formatter(&|&at| y.label(at))
        .draw()?;
    Ok(chart)
}

/// From pale yellow at 0 through teal to dark blue at 1, ever darker; grey for a value that cannot be drawn.
fn shade(share: f64) -> RGBColor {
    const STOPS: [[f64; 3]; 3] = [[250.0, 245.0, 200.0], [60.0, 165.0, 175.0], [15.0, 30.0, 95.0]];
    if !(0.0..=1.0).contains(&share) {
        return RGBColor(190, 190, 190);
    }
    let (from, part) = if share < 0.5 { (0, share * 2.0) } else { (1, share * 2.0 - 1.0) };
    let [red, green, blue] = [0, 1, 2].map(|at| (STOPS[from][at] * (1.0 - part) + STOPS[from + 1][at] * part) as u8);
    RGBColor(red, green, blue)
}
