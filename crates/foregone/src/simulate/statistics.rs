//! Means of samples, and their 99% intervals.

/// The normal distribution has 0.5% beyond this many deviations.
const Z: f64 = 2.575_829_303_549;
/// In n trials, an outcome with a probability above this over n is missed less than 0.5% of the time: ln 200.
const UNSEEN: f64 = 5.298_317_366_548;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimated {
    pub value: f64,
    /// A 99% confidence interval.
    pub interval: [f64; 2],
}

/// A sample of pairs, of which the ratio of the sums is wanted. For a plain mean the second of each pair is 1.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    size: f64,
    sums: [f64; 2],
    /// The sums of xx, xy and yy about the means.
    moments: [f64; 3],
    /// The lowest and highest x.
    range: [f64; 2],
    /// Every pair is (0, 0), (0, 1) or (1, 1): a proportion.
    binary: bool,
}

impl Sample {
    pub fn new(pairs: impl Iterator<Item = [f64; 2]> + Clone) -> Self {
        let (size, range) = (0.0, [f64::INFINITY, f64::NEG_INFINITY]);
        let mut sample = Self { size, sums: [0.0; 2], moments: [0.0; 3], range, binary: true };
        for [x, y] in pairs.clone() {
            sample.size += 1.0;
            sample.sums = [sample.sums[0] + x, sample.sums[1] + y];
            sample.range = [
                if x < sample.range[0] { x } else { sample.range[0] },
                if x > sample.range[1] { x } else { sample.range[1] },
            ];
            sample.binary &= ((x == 0.0) | (x == y)) & ((y == 0.0) | (y == 1.0));
        }
        let means = sample.means();
        for [x, y] in pairs.map(|[x, y]| [x - means[0], y - means[1]]) {
            sample.moments = [sample.moments[0] + x * x, sample.moments[1] + x * y, sample.moments[2] + y * y];
        }
        sample
    }

    pub fn means(&self) -> [f64; 2] {
        self.sums.map(|sum| sum / self.size.max(1.0))
    }

    pub fn merge(&mut self, other: &Self) {
        let [x, y] = [0, 1].map(|at| other.means()[at] - self.means()[at]);
        let weight = self.size * other.size / (self.size + other.size).max(1.0);
        for (at, shift) in [x * x, x * y, y * y].into_iter().enumerate() {
            self.moments[at] += other.moments[at] + shift * weight;
        }
        self.size += other.size;
        self.sums = [0, 1].map(|at| self.sums[at] + other.sums[at]);
        self.range = [self.range[0].min(other.range[0]), self.range[1].max(other.range[1])];
        self.binary &= other.binary;
    }

    /// `None` if there is nothing to divide by.
    ///
    /// A proportion's interval is guaranteed. No sample can bound the mean of an unbounded result, so any other
    /// interval is the normal one, widened by what an outcome as extreme as those seen could add if it had been missed.
    pub fn estimate(&self) -> Option<Estimated> {
        let [total, count] = self.sums;
        if count == 0.0 {
            return None;
        }
        if self.binary {
            return Some(proportion(total, count));
        }
        let (value, [xx, xy, yy]) = (total / count, self.moments);
        if !value.is_finite() {
            return Some(Estimated { value, interval: [value; 2] });
        }
        let variance = (xx - 2.0 * value * xy + value * value * yy).max(0.0) / (self.size - 1.0);
        let spread = if self.range[0] < self.range[1] { self.range[1] - self.range[0] } else { value.abs().max(1.0) };
        let margin = if self.size > 1.0 {
            (Z * (variance * self.size).sqrt() + UNSEEN * spread) / count.abs()
        } else {
            f64::INFINITY
        };
        Some(Estimated { value, interval: [value - margin, value + margin] })
    }
}

/// By Zubkov and Serov's inequality, P(at most k hits) ≤ Φ(-√(2n·KL((k+1)/n, p))) for p above (k+1)/n. So the interval
/// holds Clopper and Pearson's, and is hardly wider.
pub fn proportion(hits: f64, trials: f64) -> Estimated {
    let highest = |hits: f64| {
        let share = ((hits + 1.0) / trials).min(1.0);
        let divergence = |p: f64| share * (share / p).ln() + (1.0 - share) * ((p - share) / (1.0 - p)).ln_1p();
        let (mut low, mut high) = (share, 1.0);
        for _ in 0..100 {
            let middle = (low + high) / 2.0;
            if 2.0 * trials * divergence(middle) < Z * Z { low = middle } else { high = middle }
        }
        high
    };
    Estimated { value: hits / trials, interval: [1.0 - highest(trials - hits), highest(hits)] }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_proportion_is_covered_99_times_in_100() {
        for trials in [1, 2, 7, 30, 200] {
            let intervals: Vec<_> = (0..=trials).map(|hits| proportion(hits.into(), trials.into()).interval).collect();
            for p in (1..900).map(|step| f64::from(step) / 1000.0) {
                let (mut chance, mut covered) = ((1.0 - p).powi(trials), 0.0);
                for (hits, [low, high]) in (0..).zip(&intervals) {
                    covered += if (*low..=*high).contains(&p) { chance } else { 0.0 };
                    chance *= f64::from(trials - hits) / f64::from(hits + 1) * p / (1.0 - p);
                }
                assert!(covered >= 0.99, "{covered} for {trials} trials at {p}");
            }
        }
        let [low, high] = proportion(5e5, 1e6).interval;
        assert!(high - low < 1.01 * Z / 1e3);
    }

    #[test]
    fn a_skewed_mean_is_covered_however_the_sample_is_split() {
        let (mut random, mut misses) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..2000 {
            let pairs: Vec<_> = (0..100).map(|_| [1e9 - random.f64().ln(), 1.0]).collect();
            let (whole, mut parts) = (Sample::new(pairs.iter().copied()), Sample::new(std::iter::empty()));
            pairs.chunks(33).for_each(|chunk| parts.merge(&Sample::new(chunk.iter().copied())));
            let [low, high] = parts.estimate().unwrap().interval;
            assert!((whole.estimate().unwrap().interval[0] - low).abs() < 1e-4);
            misses += usize::from(!(low..=high).contains(&(1e9 + 1.0)));
        }
        assert!(misses <= 20, "{misses}");
    }
}
