//! States, options and faults in the model's own words.

use foregone_lang::bytecode::Name;
use foregone_lang::{Datum, Fault, Span};
use foregone_runtime::{Arena, Value};
use foregone_solve::{Edges, Game, Move, Step};

use crate::codegen::Variant;
use crate::context::{Context, Status};
use crate::{Error, Native};

/// One draw or choice.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pick {
    /// The call in the model.
    pub span: Span,
    /// The option as the model sees it.
    pub option: Datum,
}

/// A state, or the start of a case, in the model's own words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Description {
    /// Where the play stands.
    pub span: Span,
    pub variables: Vec<(Name, Datum)>,
    /// For each edge, the picks that it is made of. A forced step has none. An impartial game's variables are
    /// its function's parameters, and `span` is that function's.
    pub edges: Vec<Vec<Pick>>,
}

/// What the compiler did, for `--verbose` and for the message at a limit.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    /// Each place where states are kept, with the variables that they hold.
    pub sites: Vec<(Span, Vec<Name>)>,
    pub tallies: Vec<Name>,
    /// A sentence for each reduction applied.
    pub reductions: Vec<String>,
    /// Variables that could not be reduced, each with the line that prevented it.
    pub obstacles: Vec<(Name, Span)>,
}

impl Native {
    /// The result behind a reward under [`Results::Labels`](crate::Results::Labels).
    pub fn label(&self, reward: i64) -> Datum {
        self.build.label(reward as u64)
    }

    /// The variables of a state. It is cheap enough for thousands of states.
    pub fn variables(&self, state: &[u64]) -> Vec<(Name, Datum)> {
        let site = self.layout.site(state);
        let (fields, site) = (self.layout.fields(site, state), &self.build.machine.sites[site]);
        let mut arena = Arena::default();
        let values = site.values(&fields, &self.build.pool, &mut arena);
        let value = |var| values.get(&var).copied().unwrap_or(Value::UNBOUND);
        // SAFETY: the values' objects are in `arena`, or frozen in the build's pool.
        site.variables().map(|(name, view)| (name.clone(), unsafe { self.build.datum(view, &value) })).collect()
    }

    /// A position of an impartial game, as the model would write it.
    pub fn call(&self, state: &[u64]) -> String {
        let span = self.build.machine.sites[self.layout.site(state)].scene.span;
        let function =
            self.build.model.program.functions.iter().find(|function| function.generator && function.span == span);
        let arguments: Vec<_> = self.variables(state).iter().map(|(_, value)| value.to_string()).collect();
        format!("{}({})", function.map_or("game", |function| &function.name), arguments.join(", "))
    }

    pub fn describe(&self, state: &[u64]) -> Result<Description, Error> {
        let site = self.layout.site(state);
        let span = self.build.machine.sites[site].scene.span;
        Ok(Description { span, variables: self.variables(state), edges: self.replay(1 + site, state)?.0 })
    }

    /// The fault at the end of a solver's `Error::Fault`, and the picks that lead to it.
    pub fn fault(&self, case: usize, play: &[Move]) -> Result<(Fault, Vec<Pick>), Error> {
        let mut inputs = Vec::new();
        self.builder.cases.write_inputs(case, &self.build.pool, &mut inputs);
        let (_, mut edges) = self.replay(0, &inputs)?;
        let (mut picks, mut taken) = (Vec::new(), edges.iter().position(|edge| edge.step() == Step::Fault));
        for Move { state, edge } in play {
            let options;
            (options, edges) = self.replay(1 + self.layout.site(state), state)?;
            picks.extend(options.into_iter().nth(*edge).unwrap_or_default());
            taken = Some(*edge);
        }
        let last = taken.and_then(|edge| edges.iter().nth(edge)).filter(|edge| edge.step() == Step::Fault);
        let fault = last.and_then(|edge| self.build.faults.get(edge.key()[0] as usize)).cloned();
        Ok((fault.unwrap_or_else(|| Fault::new("a play breaks the rules", self.build.model.span)), picks))
    }

    /// Runs a function of the game in the variant that records the picks of each edge.
    fn replay(&self, function: usize, input: &[u64]) -> Result<(Vec<Vec<Pick>>, Edges), Error> {
        let describing = self.variant(Variant::Describing);
        let (mut context, mut edges) = (Context::new(&self.build), Edges::new(self.shape()));
        // SAFETY: the code and the context are of one build, and the input is a case's or a key of the function's site.
        let status =
            unsafe { describing.as_ref().map_err(Error::clone)?.run(function, &mut context, input, edges.buffer()) };
        if status == Status::BUDGET { Err(Error::Budget) } else { Ok((std::mem::take(&mut context.picks), edges)) }
    }

    pub fn report(&self) -> Report {
        let machine = &self.build.machine;
        // Sites on one line are shown as one.
        let mut sites: Vec<(Span, Vec<Name>)> = Vec::new();
        for site in &machine.sites {
            let line = |span: Span| (span.file, self.build.model.program.sources.locate(span).to_string());
            let place = sites.iter().position(|&(span, _)| line(span) == line(site.scene.span)).unwrap_or(sites.len());
            sites.resize(sites.len().max(place + 1), (site.scene.span, Vec::new()));
            for (name, _) in site.variables().filter(|(_, view)| !view.vars().is_empty()) {
                if !sites[place].1.contains(name) {
                    sites[place].1.push(name.clone());
                }
            }
        }
        let reductions = machine.reductions.iter().map(|(name, rest)| format!("{name} {rest}")).collect();
        Report { sites, tallies: machine.tallies.clone(), reductions, obstacles: machine.obstacles.clone() }
    }
}
