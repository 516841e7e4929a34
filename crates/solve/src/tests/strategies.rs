//! Values and strategies against every pair of pure strategies.

use dashu_ratio::RBig;
use fastrand::Rng;

use super::oracle::{Outlook, outlooks};
use super::table::{Recipe, Table};
use super::{exact, fraction, solve_every_way};
use crate::Quantity::{Finite, Infinity, NegativeInfinity};
use crate::{Budget, Error, Kind, Node, Options, Quantity, Solution, Step};

/// Every strategy of one side, as a choice for each state.
fn strategies(table: &Table, side: Node) -> Vec<Vec<usize>> {
    table.states.iter().fold(vec![Vec::new()], |strategies, (kind, rows)| {
        let choices = 0..if *kind == side { rows.len().max(1) } else { 1 };
        strategies.iter().flat_map(|before| choices.clone().map(|choice| [&before[..], &[choice]].concat())).collect()
    })
}

fn play(table: &Table, max: &[usize], min: &[usize]) -> Vec<Outlook> {
    outlooks(table, &max.iter().zip(min).map(|(a, b)| a + b).collect::<Vec<_>>())
}

/// One way to score what the contract leaves without a score.
#[derive(Clone)]
struct Convention {
    settled: Quantity,
    unsettled: Quantity,
    mixture: Quantity,
    /// A lone chooser must avoid endless play without a score, whatever else may happen.
    forfeits: bool,
}

impl Convention {
    fn score(&self, outlook: &Outlook) -> Quantity {
        let has = |infinity: Quantity| {
            outlook.settled && self.settled == infinity || outlook.unsettled && self.unsettled == infinity
        };
        match (outlook.up || has(Infinity), outlook.down || has(NegativeInfinity), &self.settled) {
            _ if self.forfeits && (outlook.settled || outlook.unsettled) => self.unsettled.clone(),
            (true, true, _) => self.mixture.clone(),
            (true, ..) => Infinity,
            (_, true, _) => NegativeInfinity,
            (.., Finite(score)) => Finite((&outlook.sum + score * &outlook.endless) / &outlook.mass),
            _ => Finite(&outlook.sum / &outlook.mass),
        }
    }
}

fn reachable(table: &Table) -> Vec<usize> {
    let mut states = vec![table.root(0)];
    for index in 0..table.states.len() {
        for row in states.get(index).map_or(&[][..], |&state| &table.states[state].1) {
            if row.step == Step::Goto && !states.contains(&row.to) {
                states.push(row.to);
            }
        }
    }
    states
}

fn conventions(table: &Table, options: &Options) -> Vec<Convention> {
    let has = |side: Node| reachable(table).into_iter().any(|state| table.states[state].0 == side);
    let both = [NegativeInfinity, Infinity];
    let endless = match (table.shape.kind, &options.endless) {
        (Kind::Duel, _) => Some(fraction(1, 2)),
        _ if table.shape.boolean => Some(RBig::ZERO),
        (_, endless) => endless.clone(),
    };
    let unscored = match (has(Node::Max), has(Node::Min), &endless) {
        (true, false, None) => &both[..1],
        (false, true, None) => &both[1..],
        _ => &both[..],
    };
    let convention = |unsettled: &Quantity, mixture: Quantity| Convention {
        settled: endless.clone().map_or(unsettled.clone(), Finite),
        unsettled: unsettled.clone(),
        mixture,
        forfeits: unscored.len() == 1,
    };
    unscored.iter().flat_map(|unsettled| both.clone().map(|mixture| convention(unsettled, mixture))).collect()
}

/// Returns whether the game was solved.
fn check(table: &Table, options: &Options) -> bool {
    let (root, maxes, mins) = (table.root(0), strategies(table, Node::Max), strategies(table, Node::Min));
    let plays: Vec<Vec<Vec<Outlook>>> =
        maxes.iter().map(|max| mins.iter().map(|min| play(table, max, min)).collect()).collect();

    let answer = solve_every_way(table, 1, options).map(|mut answers| answers.remove(0));
    if plays[0][0][root].mass.is_zero() {
        assert_eq!(answer, Err(Error::NothingPasses { case: 0 }));
        return false;
    }
    let conventions = conventions(table, options);
    let value = |convention: &Convention| {
        plays.iter().filter_map(|replies| replies.iter().map(|play| convention.score(&play[root])).min()).max()
    };
    let values: Vec<Quantity> = conventions.iter().filter_map(value).collect();
    let is_clear = values.iter().all(|value| *value == values[0]);
    let anywhere = |test: &dyn Fn(&Outlook) -> bool| {
        plays.iter().flatten().any(|play| reachable(table).into_iter().any(|state| test(&play[state])))
    };
    let is_unscored =
        |outlook: &Outlook| outlook.unsettled || outlook.settled && !matches!(conventions[0].settled, Finite(_));
    let can_mix =
        || anywhere(&|outlook| (outlook.up || outlook.down) && (outlook.up && outlook.down || is_unscored(outlook)));
    let answer = match answer {
        Ok(answer) => answer,
        Err(error) => {
            let is_justified = match error {
                Error::NeedsEndless { .. } => options.endless.is_none() && !is_clear,
                Error::Unsettled { .. } => {
                    let unscored = self::conventions(table, &Options::default());
                    let values: Vec<Quantity> = unscored.iter().filter_map(value).collect();
                    let matters = unscored[0].forfeits || values.iter().any(|value| *value != values[0]);
                    options.endless.is_some() && anywhere(&|outlook| outlook.unsettled) && matters
                }
                Error::OpposedInfinities { .. } => !is_clear && can_mix(),
                _ => false,
            };
            assert!(is_justified, "{error:?} for {values:?} in {table:?}");
            return false;
        }
    };
    let value = exact(&answer.values[0]);
    let is_all_chance = reachable(table).into_iter().all(|state| table.states[state].0 == Node::Chance);
    let is_excused = || {
        values.contains(&value)
            && (anywhere(&|outlook| outlook.unsettled) && options.endless.is_some()
                || !matches!(value, Finite(_)) && can_mix() && is_all_chance)
    };
    assert!(is_clear && value == values[0] || is_excused(), "{value:?} for {values:?} in {table:?} with {options:?}");
    if table.shape.kind == Kind::Chance {
        let endless = &plays[0][0][root].endless / &plays[0][0][root].mass;
        assert_eq!(answer.endless.as_ref().map(exact), (!endless.is_zero()).then_some(Finite(endless)));
    }
    if is_clear && !anywhere(&|outlook| outlook.unsettled && options.endless.is_some()) && !can_mix() {
        check_strategies(table, options, &value, &conventions);
    }
    true
}

/// Each side's shown strategy holds every reply to the value.
fn check_strategies(table: &Table, options: &Options, value: &Quantity, conventions: &[Convention]) {
    let budget = Budget::default();
    let mut solution = Solution::new(table, 1, options, &budget).unwrap();
    let start = solution.start(0).unwrap();
    assert_eq!((&exact(&start.values[0]), &exact(&start.options[0].values[0])), (value, value));
    let mut chosen = vec![None; table.states.len()];
    let mut waiting = vec![start.options[0].state.clone()];
    while let Some(state) = waiting.pop() {
        if chosen[table.state(&state)].is_none() {
            let position = solution.position(&state).unwrap();
            chosen[table.state(&state)] = Some(position.best.unwrap_or(0));
            waiting.extend(
                position.options.into_iter().filter(|option| option.step == Step::Goto).map(|option| option.state),
            );
        }
    }
    let own = |side: Node| -> Vec<usize> {
        table
            .states
            .iter()
            .zip(&chosen)
            .map(|((kind, _), choice)| choice.filter(|_| *kind == side).unwrap_or(0))
            .collect()
    };
    for convention in conventions {
        let score = |max: &[usize], min: &[usize]| convention.score(&play(table, max, min)[table.root(0)]);
        assert!(
            strategies(table, Node::Min).iter().all(|min| score(&own(Node::Max), min) >= *value),
            "{chosen:?} in {table:?}"
        );
        assert!(
            strategies(table, Node::Max).iter().all(|max| score(max, &own(Node::Min)) <= *value),
            "{chosen:?} in {table:?}"
        );
    }
}

/// `FOREGONE_ROUNDS` multiplies the number of games.
fn check_many(recipe: Recipe) {
    let rounds = 150 * std::env::var("FOREGONE_ROUNDS").map_or(1, |factor| factor.parse().unwrap());
    let mut random = Rng::with_seed(7);
    let mut solved = 0;
    for round in 0..rounds {
        let table = Recipe { cycles: round % 5 != 0, ..recipe }.generate(&mut random);
        solved += usize::from(check(
            &table,
            &Options { endless: (round % 3 == 0).then(|| fraction(3, 2)), ..Options::default() },
        ));
    }
    assert!(solved > rounds / 2);
}

const ALL: &[Node] = &[Node::Max, Node::Min, Node::Chance];

#[test]
fn chance() {
    check_many(Recipe { boolean: true, ..Recipe::PLAIN });
    check_many(Recipe { rewards: &[0, 0, 1, -1], handles: &[0, 1, 2, 3], size: 8, ..Recipe::PLAIN });
    check_many(Recipe { rewards: &[0, 1], handles: &[2], rejects: true, size: 8, ..Recipe::PLAIN });
}

#[test]
fn duels() {
    check_many(Recipe { kind: Kind::Duel, nodes: &[Node::Max, Node::Min], ..Recipe::PLAIN });
    check_many(Recipe { kind: Kind::Duel, nodes: ALL, size: 7, ..Recipe::PLAIN });
}

#[test]
fn one_chooser() {
    for nodes in [&[Node::Max, Node::Chance], &[Node::Min, Node::Chance]] {
        let recipe = Recipe { kind: Kind::Score, nodes, ..Recipe::PLAIN };
        check_many(Recipe { boolean: true, ..recipe });
        check_many(Recipe { rewards: &[0, 0, 1], handles: &[2, 3], ..recipe });
        check_many(Recipe { rewards: &[0, 0, 1, -1, -2], handles: &[0, 1, 3], ..recipe });
    }
}

#[test]
fn two_opponents() {
    let recipe = Recipe { kind: Kind::Score, nodes: ALL, ..Recipe::PLAIN };
    check_many(recipe);
    check_many(Recipe { boolean: true, ..recipe });
    check_many(Recipe { rewards: &[0, 0, 1], handles: &[2, 3], ..recipe });
    check_many(Recipe { rewards: &[0, 0, 1, -1, -2], handles: &[0, 1, 3], ..recipe });
    check_many(Recipe { rewards: &[0, 1, -1], nodes: &[Node::Max, Node::Min], ..recipe });
}
