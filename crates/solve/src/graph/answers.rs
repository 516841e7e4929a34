//! Puts together the answer of each case.

use foregone_exact::Var;

use super::chain::{Chain, Fate, Moments};
use super::measures::{Measure, evaluate};
use super::{Arc, END, Graph, Id, choices, law};
use crate::{Answer, Error, Kind, Method, Options, Winner};

impl Graph<'_> {
    pub fn answers(&self, options: &Options) -> Result<Vec<Answer>, Error> {
        if !options.distribution
            && !options.variance
            && !self.shape.chance
            && let Some(analysis) = choices::Retrograde::new(self)?
        {
            let answer = |(case, &root)| {
                Answer::certain_duel(analysis.half_points(root), &options.numbers, case, self.added[case])
            };
            return self.roots.iter().enumerate().map(answer).collect();
        }
        self.answers_under(choices::decide(self, &self.roots, options)?, options)
    }

    pub fn answers_under(&self, decision: choices::Decision, options: &Options) -> Result<Vec<Answer>, Error> {
        let chain = Chain::new(self, decision.strategy, self.roots.iter().copied())?;
        let mut moments = Moments::new(chain, options, decision.forfeit)?;
        let (columns, is_duel) = (self.shape.columns, self.shape.kind == Kind::Duel);
        let has_extra = |fate: Fate| is_duel || fate.has(Fate::ENDLESS);

        // For each case its means, then its draws or endless plays, and at the end each column's variances.
        let mut measures = Vec::with_capacity(self.roots.len() * (columns + usize::from(is_duel)));
        let extras = self.draws_or_endless(&mut moments)?;
        for (case, &root) in self.roots.iter().enumerate() {
            self.poll(case)?;
            for column in 0..columns {
                measures.push((case, moments.mean(Arc::plain(root), column, case)?));
            }
            if has_extra(moments.fates[0].of(root)) {
                let sum = extras.get(root as usize).copied().unwrap_or(Var::ZERO);
                measures.push((case, Measure::Ratio { sum, mass: moments.divisor(root) }));
            }
        }
        for column in (0..columns).filter(|_| options.variance) {
            measures.extend(moments.variances(column)?.into_iter().enumerate());
        }
        let mut values = evaluate(&moments.equations.system, measures, &options.numbers, self.budget)?.into_iter();

        let answer = |(&root, &states): (&Id, &u64)| {
            let mut answer = Answer::new(values.by_ref().take(columns).collect(), Method::Graph, states);
            let fate = moments.fates[0].of(root);
            let extra = if has_extra(fate) { values.next() } else { None };
            if is_duel {
                (answer.draw, answer.winner) = (extra, self.winner(fate));
            } else {
                answer.endless = extra;
            }
            answer
        };
        let mut answers: Vec<Answer> = self.roots.iter().zip(&self.added).map(answer).collect();
        for (index, value) in values.enumerate() {
            answers[index % self.roots.len()].variance.get_or_insert_default().push(value);
        }
        if options.distribution {
            for (answer, law) in answers.iter_mut().zip(law::laws(&mut moments, &options.numbers)?) {
                answer.distribution = Some(law);
            }
        }
        Ok(answers)
    }

    /// For each node, the probability of a draw in a duel, and else of endless play. Empty if no case has any.
    fn draws_or_endless(&self, moments: &mut Moments) -> Result<Vec<Var>, Error> {
        let is_duel = self.shape.kind == Kind::Duel;
        let wanted = if is_duel { Fate::ENDLESS | Fate::DRAW } else { Fate::ENDLESS };
        if !self.roots.iter().any(|&root| moments.fates[0].of(root).has(wanted)) {
            return Ok(Vec::new());
        }
        moments.probabilities(|arc| is_duel && arc.to == END && self.labels.estimate(arc.label).low == 0.5, |_| true)
    }

    fn winner(&self, fate: Fate) -> Option<Winner> {
        match (fate.has(Fate::WIN), fate.has(Fate::DRAW | Fate::ENDLESS), fate.has(Fate::LOSS)) {
            (true, false, false) => Some(Winner::First),
            (false, false, true) => Some(Winner::Second),
            _ => (!self.shape.chance).then_some(Winner::Nobody),
        }
    }
}
