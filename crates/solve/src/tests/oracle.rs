//! Values a fixed pair of strategies by dense linear algebra, sharing no code with the solvers.

use dashu_ratio::RBig;

use super::table::{Row, Table};
use crate::{Kind, Node, Number, Quantity, Step};

/// What can happen from one state.
#[derive(Clone, Debug, Default)]
pub struct Outlook {
    pub up: bool,
    pub down: bool,
    pub settled: bool,
    pub unsettled: bool,
    /// The probabilities of passing and of endless play.
    pub mass: RBig,
    pub endless: RBig,
    /// The sum of the finite rewards of the plays that pass, until they are trapped.
    pub sum: RBig,
}

/// Solves `x = Px + b` by Gauss and Jordan.
fn fixed_point(transitions: &[Vec<RBig>], constants: Vec<RBig>) -> Vec<RBig> {
    let row = |(own, (row, constant)): (usize, (&Vec<RBig>, RBig))| {
        row.iter().enumerate().map(|(column, p)| RBig::from(u8::from(column == own)) - p).chain([constant]).collect()
    };
    let mut rows: Vec<Vec<RBig>> = transitions.iter().zip(constants).enumerate().map(row).collect();
    for pivot in 0..rows.len() {
        let source: Vec<RBig> = rows[pivot].iter().map(|entry| entry / &rows[pivot][pivot]).collect();
        for row in rows.iter_mut().filter(|row| !row[pivot].is_zero()) {
            let factor = row[pivot].clone();
            row.iter_mut().zip(&source).for_each(|(entry, source)| *entry -= &factor * source);
        }
        rows[pivot] = source;
    }
    rows.into_iter().filter_map(|mut row| row.pop()).collect()
}

struct Transition {
    step: Step,
    to: usize,
    chance: RBig,
    reward: Quantity,
}

impl Transition {
    fn finite(&self) -> RBig {
        if let Quantity::Finite(reward) = &self.reward { reward.clone() } else { RBig::ZERO }
    }
}

fn transitions(table: &Table, state: usize, choice: usize) -> Vec<Transition> {
    let (kind, rows) = &table.states[state];
    let worst = match (table.shape.kind, kind) {
        (Kind::Duel, Node::Max) => 0.into(),
        (Kind::Duel, _) => 2.into(),
        _ => Number::handle(u64::from(*kind == Node::Max)),
    };
    let stuck = [Row { step: Step::Return, to: 0, weight: 1, reward: worst }];
    let rows = if *kind == Node::Chance { rows } else { rows.get(choice..=choice).unwrap_or(&stuck) };
    let total = RBig::from(rows.iter().map(|row| row.weight).sum::<i32>());
    let transition = |row: &Row| Transition {
        step: row.step,
        to: row.to,
        chance: RBig::from(row.weight) / &total,
        reward: table.reward(row),
    };
    rows.iter().map(transition).collect()
}

pub fn outlooks(table: &Table, choices: &[usize]) -> Vec<Outlook> {
    let size = table.states.len();
    let moves: Vec<Vec<Transition>> = (0..size).map(|state| transitions(table, state, choices[state])).collect();
    let inner = |state: usize| moves[state].iter().filter(|transition| transition.step == Step::Goto);
    let mut reaches: Vec<u32> = (0..size).map(|state| 1 << state).collect();
    for state in (0..size * size).map(|round| round % size) {
        reaches[state] = inner(state).fold(reaches[state], |set, transition| set | reaches[transition.to]);
    }
    let reached = |state: usize| (0..size).filter(|other| reaches[state] >> other & 1 == 1).collect::<Vec<_>>();
    let is_tight =
        |state: usize, other: usize| reaches[other] == reaches[state] && inner(other).count() == moves[other].len();
    let trapped: Vec<bool> =
        (0..size).map(|state| reached(state).into_iter().all(|other| is_tight(state, other))).collect();
    let matrix = |keeps: &dyn Fn(usize, usize) -> bool| -> Vec<Vec<RBig>> {
        let entry = |state, to| {
            inner(state)
                .filter(|step| step.to == to && keeps(state, to))
                .fold(RBig::ZERO, |sum, step| sum + &step.chance)
        };
        (0..size).map(|state| (0..size).map(|to| entry(state, to)).collect()).collect()
    };
    let mean = |state: usize, of: &dyn Fn(&Transition) -> RBig| {
        moves[state].iter().fold(RBig::ZERO, |sum, step| sum + &step.chance * of(step))
    };
    let transient = matrix(&|state, _| !trapped[state]);
    let expect = |if_trapped: u8, of: &dyn Fn(&Transition) -> RBig| {
        fixed_point(
            &transient,
            (0..size).map(|state| if trapped[state] { if_trapped.into() } else { mean(state, of) }).collect(),
        )
    };
    let mass = expect(1, &|step| u8::from(step.step == Step::Return).into());
    let after = |step: &Transition| {
        if step.step == Step::Goto { mass[step.to].clone() } else { u8::from(step.step == Step::Return).into() }
    };
    let (endless, sum) = (expect(1, &|_| RBig::ZERO), expect(0, &|step| step.finite() * after(step)));
    let lap = |home: usize| {
        let within = matrix(&|state, to| reaches[home] >> state & 1 == 1 && to != home);
        fixed_point(&within, (0..size).map(|state| mean(state, &Transition::finite)).collect()).swap_remove(home)
    };
    let is_finite = |home: usize| {
        reached(home).into_iter().flat_map(|state| &moves[state]).all(|step| matches!(step.reward, Quantity::Finite(_)))
    };
    let laps: Vec<Option<RBig>> =
        (0..size).map(|state| (trapped[state] && is_finite(state)).then(|| lap(state))).collect();
    let outlook = |state: usize| {
        let pays = |infinity: Quantity| {
            reached(state)
                .into_iter()
                .flat_map(|other| &moves[other])
                .any(|step| step.reward == infinity && !after(step).is_zero())
        };
        let any_trap = |test: &dyn Fn(usize, &RBig) -> bool| {
            reached(state).into_iter().any(|home| laps[home].as_ref().is_some_and(|lap| test(home, lap)))
        };
        let is_free =
            |home: usize| reached(home).into_iter().flat_map(|other| &moves[other]).all(|step| step.finite().is_zero());
        Outlook {
            up: pays(Quantity::Infinity) || any_trap(&|_, lap| *lap > RBig::ZERO),
            down: pays(Quantity::NegativeInfinity) || any_trap(&|_, lap| *lap < RBig::ZERO),
            settled: any_trap(&|home, _| is_free(home)),
            unsettled: any_trap(&|home, lap| lap.is_zero() && !is_free(home)),
            mass: mass[state].clone(),
            endless: endless[state].clone(),
            sum: sum[state].clone(),
        }
    };
    (0..size).map(outlook).collect()
}
