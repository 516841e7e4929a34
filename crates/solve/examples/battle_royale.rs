//! A game written directly against the [`Game`] trait: the expected rounds until one of `n` players is left. In a round
//! each player still standing, in turn, eliminates one of the round's other players at random.
//!
//! `cargo run --release -p foregone-solve --example battle_royale`

use foregone_solve::{
    Budget, Edges, Error, Game, Halt, Kind, Node, Number, Options, Quantity, Shape, Step, Value, solve,
};

/// Case `i` begins with `i + 2` players.
struct BattleRoyale;

/// A state has the round's players, those still to shoot and the survivors who have shot. What changes most is lowest.
fn key(players: u64, waiting: u64, done: u64) -> [u64; 1] {
    [players << 40 | waiting << 20 | done]
}

fn push(out: &mut Edges, weight: u64, players: u64, waiting: u64, done: u64) {
    let weight = Number::small(weight as i64).expect("at most the number of players");
    match (waiting, done) {
        _ if weight == Number::ZERO => {}
        (0, 1) => out.push(Step::Return, weight, &[], &[]),
        (0, _) => out.push(Step::Goto, weight, &[Number::ONE], &key(done, done, 0)),
        _ => out.push(Step::Goto, weight, &[], &key(players, waiting, done)),
    }
}

impl Game for BattleRoyale {
    type Scratch = ();

    fn shape(&self) -> Shape {
        Shape {
            kind: Kind::Chance,
            width: 1,
            columns: 1,
            boolean: false,
            rejects: false,
            chance: true,
            descending: true,
        }
    }

    fn scratch(&self) {}

    fn start(&self, (): &mut (), case: usize, out: &mut Edges) -> Result<(), Halt> {
        push(out, 1, 0, 0, case as u64 + 2);
        Ok(())
    }

    fn expand(&self, (): &mut (), state: &[u64], out: &mut Edges) -> Result<Node, Halt> {
        let [players, waiting, done] = [40, 20, 0].map(|shift| state[0] >> shift & 0xf_ffff);
        push(out, done, players, waiting - 1, done);
        push(out, waiting - 1, players, waiting.saturating_sub(2), done + 1);
        push(out, players - done - waiting, players, waiting - 1, done + 1);
        Ok(Node::Chance)
    }
}

fn main() -> Result<(), Error> {
    for (players, answer) in (2..).zip(solve(&BattleRoyale, 5, &Options::default(), &Budget::default())?) {
        if let [Value::Exact(Quantity::Finite(rounds))] = &answer.values[..] {
            println!("{players} players: {rounds}");
        }
    }
    Ok(())
}
