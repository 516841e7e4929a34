//! A person against best play.

use std::io::{self, BufRead, Read, Write};

use fastrand::Rng;

use super::guide::Wording;
use super::{Actor, Detail, Guide, Place, Progress, Turn};
use crate::report::{bare, brief_value};
use crate::solving::{Job, Setback};
use crate::words::{self, printable};
use crate::{Datum, Error, Kind, Model, Question, Run};

/// After this many turns in a row without the person, the play is taken to be endless.
const MAX_UNATTENDED_TURNS: usize = 2000;
const MAX_LINE_BYTES: u64 = 1 << 16;
const HELP: &str = "Type an option; or `hint` for every option's value, `undo` or `quit`.";

/// The person's side of the table.
pub struct Seat<'a> {
    /// One of `PLAYERS`; `first` or `second`; `maximize` or `minimize`. By default, the first to choose.
    pub side: Option<&'a str>,
    pub seed: u64,
    /// Repeat each line of input, as a terminal would.
    pub echo: bool,
    /// Called once the game is solved, just before the first output.
    pub ready: &'a (dyn Fn() + Sync),
    pub input: &'a mut (dyn BufRead + Send),
    pub output: &'a mut (dyn Write + Send),
}

impl Model {
    /// Plays the one case until it ends, or the input does.
    pub fn play(&self, mut seat: Seat, question: &Question, run: &Run) -> Result<(), Error> {
        self.needs_players("`play`")?;
        let case = self.only_case("`play`")?;
        let side = seat.side.map(|side| self.side(side)).transpose()?;
        run.perform(|| {
            let method = self.method_for(question, run)?;
            Job::new(self, question, run).guide(case, method, |guide| {
                run.stop_the_clock();
                (seat.ready)();
                let dice = Rng::with_seed(seat.seed);
                match (Table { guide, seat: &mut seat, side: side.clone(), dice, history: Vec::new() }).play() {
                    Err(Interruption::Setback(setback)) => Err(setback),
                    // A terminal that has closed is a person who has left.
                    Ok(()) | Err(Interruption::Closed) => Ok(()),
                }
            })
        })
    }

    fn side(&self, name: &str) -> Result<Actor, Error> {
        let sides = self.sides();
        let word = |side: &Actor| side.word().map_or_else(str::to_owned, bare);
        sides.iter().find(|side| word(side).eq_ignore_ascii_case(name)).cloned().ok_or_else(|| {
            Error::usage(format!("`{name}` is not a player"))
                .help(format!("there are {}", words::listed(sides.iter().map(word))))
        })
    }
}

enum Interruption {
    Setback(Setback),
    Closed,
}

impl From<Setback> for Interruption {
    fn from(setback: Setback) -> Self {
        Self::Setback(setback)
    }
}

impl From<io::Error> for Interruption {
    fn from(_: io::Error) -> Self {
        Self::Closed
    }
}

enum Reply {
    Way(usize),
    Undo,
    Quit,
}

struct Table<'t, 'g, 's> {
    guide: &'t mut Guide<'g>,
    seat: &'t mut Seat<'s>,
    side: Option<Actor>,
    dice: Rng,
    /// Each of the person's earlier turns. The dice are taken back too, so undoing buys no new roll.
    history: Vec<(Progress, Rng)>,
}

impl Table<'_, '_, '_> {
    fn play(&mut self) -> Result<(), Interruption> {
        let model = self.guide.job.model;
        self.say(&format!("Playing {}. {HELP}", model.subject(Some(0))))?;
        let (mut progress, mut unattended) = (Progress::at(Place::Start), 0);
        loop {
            let (here, turn) = self.guide.settle(progress, Detail::Best)?;
            let turn = match turn {
                Some(turn) if !turn.ways.is_empty() && unattended < MAX_UNATTENDED_TURNS => turn,
                turn => return Ok(self.finish(&here, turn.filter(|turn| turn.ways.is_empty()))?),
            };
            let wording = self.guide.wording(&here.place, &turn)?;
            let option = |way: usize| wording.options.get(way).map(bare).unwrap_or_default();
            unattended += 1;
            let way = if let Some(probabilities) = turn.probabilities() {
                let mut left = self.dice.f64();
                let hit = probabilities.iter().position(|probability| {
                    left -= probability.to_f64_fast();
                    left < 0.0
                });
                let way = hit.unwrap_or(turn.ways.len() - 1);
                self.say(&format!("{} gives {}", model.quote(wording.span), option(way)))?;
                way
            } else if *self.side.get_or_insert_with(|| turn.actor.clone()) != turn.actor {
                let way = turn.best.unwrap_or(0);
                self.say(&format!("{} plays {}", turn.actor.name(model.kind()), option(way)))?;
                way
            } else {
                unattended = 0;
                match self.ask(&here, &turn, &wording)? {
                    Reply::Way(way) => {
                        self.history.push((here.clone(), self.dice.clone()));
                        way
                    }
                    Reply::Undo => {
                        (progress, self.dice) = self.history.pop().expect("`ask` checks that there is one");
                        continue;
                    }
                    Reply::Quit => return Ok(()),
                }
            };
            progress = here.after(&turn.ways[way]);
        }
    }

    fn ask(&mut self, here: &Progress, turn: &Turn, wording: &Wording) -> Result<Reply, Interruption> {
        // Options that are numbers stand for themselves; numbering them too would be ambiguous.
        let numbered = !wording.options.iter().any(|option| matches!(option, Datum::Int(_) | Datum::Ratio(_)));
        let entry = |(index, option)| if numbered { format!("[{}] {}", index + 1, bare(option)) } else { bare(option) };
        let entries: Vec<_> = wording.options.iter().enumerate().map(entry).collect();
        self.say("")?;
        for (name, value) in &wording.variables {
            self.say(&format!("  {name} = {value}"))?;
        }
        self.say(&format!("Options: {}", entries.join("  ")))?;
        loop {
            write!(self.seat.output, "{}> ", turn.actor.name(self.guide.job.model.kind()))?;
            self.seat.output.flush()?;
            let mut line = Vec::new();
            if self.seat.input.take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? == 0 {
                self.say("")?;
                return Ok(Reply::Quit);
            }
            let line = String::from_utf8_lossy(&line);
            let (typed, parsed) = (line.trim(), Datum::parse(&line).ok());
            if self.seat.echo {
                self.say(typed)?;
            }
            let matches = |option: &Datum| {
                bare(option) == typed || parsed.as_ref().is_some_and(|parsed| parsed.python_cmp(option).is_eq())
            };
            let number = typed.parse::<usize>().ok().filter(|number| numbered && (1..=entries.len()).contains(number));
            if let Some(way) = wording.options.iter().position(matches).or(number.map(|number| number - 1)) {
                return Ok(Reply::Way(way));
            }
            match typed.trim_start_matches(':') {
                "hint" | "h" | "?" => self.hint(here, &entries)?,
                "undo" | "u" if self.history.is_empty() => self.say("There is nothing to undo.")?,
                "undo" | "u" => return Ok(Reply::Undo),
                "quit" | "q" | "exit" => return Ok(Reply::Quit),
                "" | "help" => self.say(HELP)?,
                _ => self.say(&format!("`{}` is not an option. {HELP}", words::brief(typed, 40)))?,
            }
        }
    }

    fn hint(&mut self, here: &Progress, entries: &[String]) -> Result<(), Interruption> {
        let (model, turn) = (self.guide.job.model, self.guide.turn(&here.place, Detail::Values)?);
        let width = entries.iter().map(|entry| entry.chars().count()).max().unwrap_or(0).min(60);
        for (index, (entry, way)) in entries.iter().zip(&turn.ways).enumerate() {
            let value = self.guide.total(here, way);
            let worth = match (way.winner.clone().or_else(|| self.guide.winner(value.as_ref()?)), value) {
                (Some(winner), _) => model.verdict(&winner),
                (_, Some(value)) if model.kind() == Kind::Duel => {
                    format!("{} for {}", brief_value(&value), Model::player_name(&model.rules.players[0]))
                }
                (_, Some(value)) => brief_value(&value),
                (_, None) => "no value".to_owned(),
            };
            self.say(&format!("  {entry:width$}  {worth}{}", if turn.best == Some(index) { "  (best)" } else { "" }))?;
        }
        Ok(())
    }

    fn finish(&mut self, here: &Progress, stuck: Option<Turn>) -> io::Result<()> {
        let model = self.guide.job.model;
        if let Some(turn) = &stuck {
            self.say(&format!("{} has no move", turn.actor.name(model.kind())))?;
        }
        self.say(&match self.guide.result(here, stuck.as_ref()) {
            Some(result) if model.kind() == Kind::Score => format!("Game over: the result is {result}."),
            Some(winner) => format!("Game over: {}.", model.verdict(&winner)),
            None if here.place == Place::Fault => "Game over: the model raises an exception on this play.".to_owned(),
            None => "The play goes on with no more choices for you.".to_owned(),
        })
    }

    fn say(&mut self, line: &str) -> io::Result<()> {
        writeln!(self.seat.output, "{}", printable(line))
    }
}
