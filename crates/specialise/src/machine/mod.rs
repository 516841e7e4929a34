//! The abstract machine: it runs bytecode on [`Val`]s, and writes into the graph whatever it cannot finish.

mod arithmetic;
mod attributes;
mod calls;
mod classes;
mod comparisons;
mod dealing;
mod emit;
mod exceptions;
mod heap;
mod inputs;
mod intrinsics;
mod iteration;
mod memo;
mod merge;
mod play;
mod recursion;
mod scenes;
mod setup;
mod shape;
mod stand_ins;
mod step;
mod subscripts;

use std::cell::OnceCell;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use foregone_lang::bytecode::{Function, FunctionId, Pc, Program};
use foregone_lang::{Datum, Fault, Span};
use foregone_runtime::{Pool, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::code::{self, Code};
use crate::ir::{BlockId, Exit, Graph, Place, Var};
use crate::kinds::{ClassId, KindId, Kinds};
use crate::lessons::Origin;
use crate::regions::{Regions, Type};
use crate::state::{State, Val};
use crate::{Form, Lesson, Lessons, View};

/// The most steps that compiling a play may take, counting those that are taken back.
const MOST_STEPS: usize = 6_000_000;
/// The most variables in a graph.
const MOST_VARIABLES: usize = 400_000;

/// What to specialise, and how.
#[derive(Clone, Copy)]
pub struct Settings<'a> {
    pub program: &'a Program,
    pub main: FunctionId,
    /// The arguments of each case. They have one shape, and whatever differs becomes a parameter of block 0.
    pub cases: &'a [&'a [Datum]],
    /// Draws are made at random instead of listed.
    pub simulating: bool,
    pub kind: foregone_lang::Kind,
    /// Only the mean is wanted, and no play is discarded, so the terms of a result may be solved apart.
    pub separable: bool,
    /// The names of the reductions to leave out.
    pub without: &'a [&'static str],
    /// For each of [`Specialised::decks`], the place of the card that stands for each card.
    pub alike: &'a FxHashMap<Origin, Vec<usize>>,
    pub pool: &'a Pool,
    pub stop: &'a AtomicBool,
}

impl Settings<'_> {
    /// A simulation has no states to reduce.
    fn enables(&self, reduction: &str) -> bool {
        !self.simulating && !self.without.contains(&reduction)
    }
}

#[derive(Clone, Debug)]
pub enum Error {
    Fault(Box<Fault>),
    Stopped,
}

/// A play as a flow graph.
pub struct Specialised<'a> {
    pub graph: Graph,
    pub form: Form,
    pub faults: Vec<Fault>,
    /// For each [`Op::Label`](crate::ir::Op::Label), the call and the option. Its variables number the operands.
    pub labels: Vec<(Span, View)>,
    /// For each [`Place::objects`](crate::ir::Place::objects), a number shared with all that may be the same objects.
    pub aliases: Vec<u32>,
    /// Lists whose order must make no difference, each with the stand-in that is [refuted](Lesson::Refuted) if it does.
    pub unordered: FxHashSet<(Place, Origin)>,
    machine: Machine<'a>,
}

/// Builds the graph of a play. `lessons` gains what the compiler finds out on the way.
pub fn specialise<'a>(settings: Settings<'a>, lessons: &mut Lessons) -> Result<Specialised<'a>, Error> {
    let mut machine = loop {
        let mut machine = Machine::new(settings, lessons.clone());
        let result = machine.build();
        let again = result.is_ok() && machine.suggest_stand_ins();
        *lessons = machine.lessons.clone();
        match result {
            Err(Stop::Failed(error)) => return Err(error),
            Ok(()) if !again => break machine,
            _ => {}
        }
    };
    let form = machine.settle_form();
    Ok(Specialised {
        graph: std::mem::take(&mut machine.graph),
        form,
        faults: std::mem::take(&mut machine.faults),
        labels: std::mem::take(&mut machine.labels),
        aliases: machine.aliases(),
        unordered: std::mem::take(&mut machine.unordered),
        machine,
    })
}

/// Why the current path goes no further.
enum Stop {
    /// It has ended, joined a merge or been queued as several paths.
    Ended,
    /// Set-up has met something that is not known before the play.
    Dynamic,
    /// What has been built since this time rests on a wrong assumption.
    Back(usize),
    /// So does set-up.
    Again,
    Failed(Error),
}

type Flow<T = ()> = Result<T, Stop>;

struct Machine<'a> {
    settings: Settings<'a>,
    program: &'a Program,
    pool: &'a Pool,
    lessons: Lessons,
    code: Vec<OnceCell<Code>>,
    kinds: Kinds,
    regions: Regions,
    /// The one frozen object for each immutable kind and items.
    interned: FxHashMap<(KindId, Vec<Value>), Value>,
    builtin_classes: FxHashMap<&'static str, ClassId>,
    /// How many globals there are, class attributes included.
    global_slots: u32,
    /// After set-up, where each global is.
    globals: Vec<setup::Global>,
    /// Whether everything so far is known, so that the machine is a plain interpreter.
    setting_up: bool,

    state: State,
    block: BlockId,
    /// Other paths from the last merge.
    paths: Vec<(State, BlockId)>,
    merges: merge::Merges,
    /// For each origin, the earliest time at which it made an object.
    births: FxHashMap<Origin, usize>,
    observations: stand_ins::Observations,
    unordered: FxHashSet<(Place, Origin)>,
    scans: dealing::Scans,
    /// For the origin of each list of a shuffled deck's cards, those lists once they are frozen.
    decks: FxHashMap<Origin, Vec<Value>>,
    /// A measure of the code that the graph stands for.
    work: usize,
    steps: usize,

    graph: Graph,
    /// For each variable that may be an object, its type.
    object_types: FxHashMap<Var, Type>,
    /// The state at the start of each block.
    scenes: Vec<Option<State>>,
    faults: Vec<Fault>,
    labels: Vec<(Span, View)>,
    /// The form of the result at each block that returns one.
    returns: FxHashMap<BlockId, Form>,
}

impl<'a> Machine<'a> {
    fn new(settings: Settings<'a>, lessons: Lessons) -> Self {
        let Settings { program, pool, .. } = settings;
        Self {
            settings,
            program,
            pool,
            lessons,
            code: program.functions.iter().map(|_| OnceCell::new()).collect(),
            kinds: Kinds::default(),
            regions: Regions::default(),
            interned: FxHashMap::default(),
            builtin_classes: FxHashMap::default(),
            global_slots: program.globals.len() as u32,
            globals: Vec::new(),
            setting_up: true,
            state: State::default(),
            block: 0,
            paths: Vec::new(),
            merges: merge::Merges::default(),
            births: FxHashMap::default(),
            observations: stand_ins::Observations::default(),
            unordered: FxHashSet::default(),
            scans: dealing::Scans::default(),
            decks: FxHashMap::default(),
            work: 0,
            steps: 0,
            graph: Graph::default(),
            object_types: FxHashMap::default(),
            scenes: Vec::new(),
            faults: Vec::new(),
            labels: Vec::new(),
            returns: FxHashMap::default(),
        }
    }

    fn build(&mut self) -> Flow {
        self.graph.block();
        self.set_up()?;
        let (ready, entry) = (self.state.clone(), self.graph.clone());
        let mut flow = Err(Stop::Back(0));
        loop {
            flow = match flow {
                Err(stop @ (Stop::Failed(_) | Stop::Again)) => return Err(stop),
                Err(Stop::Back(0)) => {
                    self.graph = entry.clone();
                    self.paths.clear();
                    self.merges.restart();
                    self.regions.restart();
                    (self.block, self.work) = (0, 0);
                    self.begin_play(&ready)
                }
                Err(Stop::Back(time)) => {
                    self.go_back(time);
                    Err(Stop::Ended)
                }
                Err(Stop::Ended | Stop::Dynamic) => match self.paths.pop() {
                    Some(path) => {
                        (self.state, self.block) = path;
                        Ok(())
                    }
                    None if self.merges.is_finished() => return self.check_scans(),
                    None => self.leave_merge(),
                },
                Ok(()) => self.follow(),
            };
        }
    }

    /// Runs the current path as far as it goes.
    fn follow(&mut self) -> Flow {
        loop {
            if let Some(from) = self.state.came_from.take() {
                self.arrive(from)?;
                self.end_statement(from)?;
            }
            self.work += 1;
            self.count_step()?;
            if self.steps > MOST_STEPS || self.graph.tags.len() > MOST_VARIABLES {
                let fault = Fault::new("the model is too large to compile once its calls are inlined", self.span());
                return Err(Self::fail(fault.with_help("call each helper from fewer places, in a loop if need be")));
            }
            self.step()?;
        }
    }

    /// Starts a block after one of the model's variables is set, so that a state can be kept there.
    fn end_statement(&mut self, from: Pc) -> Flow {
        let function = self.function(self.state.top().function);
        let mut written = function.code.get(from as usize).into_iter().flat_map(|before| code::written(&before.op));
        let is_set = !function.library && written.any(|register| function.registers[register.0 as usize].is_some());
        if is_set && !self.graph.blocks[self.block].code.is_empty() { self.pass(Exit::Jump, &[]) } else { Ok(()) }
    }

    fn count_step(&mut self) -> Flow {
        self.steps += 1;
        if self.settings.stop.load(Relaxed) {
            return Err(Stop::Failed(Error::Stopped));
        }
        Ok(())
    }

    fn fail(fault: Fault) -> Stop {
        Stop::Failed(Error::Fault(Box::new(fault)))
    }

    /// Learns `lesson`, and goes back to `time`.
    fn learn(&mut self, lesson: Lesson, time: usize) -> Stop {
        if self.setting_up {
            return Stop::Dynamic;
        }
        self.lessons.learn(lesson);
        Stop::Back(time)
    }

    /// Learns something about the objects from `origin`, and goes back to before the first of them.
    fn learn_of(&mut self, lesson: fn(Origin) -> Lesson, origin: Origin) -> Stop {
        self.learn(lesson(origin), self.births.get(&origin).map_or(0, |&time| time.min(self.merges.time())))
    }

    fn function(&self, id: FunctionId) -> &'a Function {
        &self.program.functions[id.0 as usize]
    }

    fn code(&self, id: FunctionId) -> &Code {
        self.code[id.0 as usize].get_or_init(|| Code::new(self.function(id)))
    }

    /// The current instruction, with the calls that lead to it.
    fn origin(&self) -> Origin {
        let frame = self.state.top();
        frame.context.then(frame.pc.into())
    }

    /// The model's own code that is running.
    fn span(&self) -> Span {
        self.span_in(&self.state)
    }

    fn span_in(&self, state: &State) -> Span {
        let own = state.frames.iter().rev().find(|frame| !self.function(frame.function).library);
        match own {
            Some(frame) => self.function(frame.function).code[frame.pc as usize].span,
            None => self.function(self.settings.main).span,
        }
    }

    /// The model's own code that is running, whatever calls lead to it.
    fn line(&self) -> Origin {
        let Span { file, start, .. } = self.span();
        Origin::default().then(u64::from(file) << 32 | u64::from(start))
    }

    fn string(&self, text: &str) -> Val {
        Val::Const(self.pool.string(text))
    }

    fn text(&self, val: &Val) -> Option<&'a str> {
        self.pool.text(val.constant()?)
    }
}
