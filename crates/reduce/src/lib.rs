//! A play's flow graph to a state machine: what a state must hold, where states are kept, and the code between them.

mod copy;
mod cuts;
mod dead;
mod extremes;
mod flow;
mod fold;
mod fusion;
mod linear;
mod loops;
mod polls;
mod ranges;
mod reductions;
mod simplify;
mod site_code;
mod sites;
mod tallies;
mod unroll;

use foregone_lang::Span;
use foregone_lang::bytecode::Name;
use foregone_runtime::{Pool, Tags};
use foregone_specialise::ir::{Exit, Op};
use foregone_specialise::{Form, Lesson, Lessons, Origin, Specialised};
use rustc_hash::FxHashMap;

pub use fold::frozen;
pub use ranges::Bounds;
pub use site_code::Code;
pub use sites::{Field, Site};

use crate::flow::{CHANCE, Flow};
use crate::reductions::{cards, intervals, lists, strings, twins};
use crate::simplify::Aliases;
use crate::site_code::Builder;

/// How to reduce.
#[derive(Clone, Copy)]
pub struct Settings<'a> {
    pub kind: foregone_lang::Kind,
    /// Options must keep their labels, even if nothing else depends on them.
    pub labelled: bool,
    /// The names of the reductions to leave out.
    pub without: &'a [&'static str],
    pub lessons: &'a Lessons,
    pub pool: &'a Pool,
}

impl Settings<'_> {
    fn enables(&self, reduction: &str) -> bool {
        !self.without.contains(&reduction)
    }
}

/// The states of a model and the steps between them.
pub struct Machine {
    /// Takes the inputs of a case, and gives the edge that begins it.
    pub start: Code,
    pub sites: Vec<Site>,
    /// For each site: takes the fields of a state, and gives its edges.
    pub code: Vec<Code>,
    pub columns: usize,
    /// Every result is a bool.
    pub boolean: bool,
    /// The code has a result, or asks what form the results have.
    pub returns: bool,
    pub rejects: bool,
    pub chance: bool,
    pub tallies: Vec<Name>,
    /// Each reduced variable, with the rest of a sentence about it.
    pub reductions: Vec<(Name, String)>,
    /// Lists whose order had to be kept, each with a line that depends on it.
    pub obstacles: Vec<(Name, Span)>,
    /// The decks in which some cards are alike, for [`foregone_specialise::Settings::alike`].
    pub alike: FxHashMap<Origin, Vec<usize>>,
    /// Stand-ins that the graph does not justify. Unless this is empty, the machine is wrong.
    pub refuted: Vec<Origin>,
    /// Some input is part of every state, so that no two cases share any.
    pub keeps_inputs: bool,
}

impl Machine {
    /// Whether every variable that is a tally or reduced in `other` is so here.
    pub fn reduces_all_of(&self, other: &Self) -> bool {
        other.tallies.iter().all(|tally| self.tallies.contains(tally))
            && other.reductions.iter().all(|(name, _)| self.reductions.iter().any(|(own, _)| own == name))
    }
}

pub fn reduce(play: &mut Specialised, settings: Settings) -> Machine {
    use foregone_lang::Kind;
    let mut graph = std::mem::take(&mut play.graph);
    let mut aliases = Aliases::default();
    simplify::tidy(&mut graph, &mut aliases, &play.aliases, settings.labelled, settings.pool);

    let scored = matches!(settings.kind, Kind::Chance | Kind::Score);
    // What these add to the graph must not overflow.
    let small = !settings.lessons.has(Lesson::BigAdditions);
    let changes = [
        settings.enables("multisets") && extremes::recognise(&mut graph),
        settings.enables("multisets") && loops::merge_indices(&Flow::new(&graph), &mut aliases),
        small && settings.enables("histories") && strings::add_shadows(&mut graph, settings.pool),
        small && settings.enables("intervals") && !settings.labelled && intervals::merge_options(&mut graph),
        scored
            && ["twins", "counters", "tallies"].iter().all(|name| settings.enables(name))
            && twins::split_counters(&mut graph, settings.pool),
    ];
    if changes.contains(&true) {
        simplify::tidy(&mut graph, &mut aliases, &play.aliases, settings.labelled, settings.pool);
    }

    let flow = Flow::new(&graph);
    let order = &flow.order;
    let ends = || order.iter().map(|&block| &graph.blocks[block].end);
    let mut results = ends().filter(|end| end.exit == Exit::Return).flat_map(|end| &end.operands);
    let boolean = scored && play.form == Form::Number && results.all(|&result| graph.tags_of(result) == Tags::BOOL);
    let returns = ends().any(|end| matches!(end.exit, Exit::Return | Exit::Learn(Lesson::Result(_))));
    let rejects = ends().any(|end| end.exit == Exit::Reject);
    let draws = order.iter().flat_map(|&block| &graph.blocks[block].code).any(|each| each.op == Op::Random);
    let chance = draws || ends().any(|end| end.exit == Exit::Node && end.operands[0] == CHANCE);
    let columns = match play.form {
        _ if settings.kind == Kind::Impartial => 0,
        Form::Tuple(columns) => columns as usize,
        Form::Number | Form::Label => 1,
    };

    let additive = (scored || settings.kind == Kind::Count) && !boolean && settings.enables("tallies");
    let tallies = if additive { tallies::find(&graph, order, columns, settings.pool) } else { Vec::new() };
    let planner = sites::Planner { flow: &flow, tallies: &tallies };
    let blocks = cuts::choose(&graph, order, |block| planner.cost(block), |block| play.is_loop_head(block));
    let mut sites: Vec<Site> = blocks.iter().map(|&block| planner.site(block, play.scene(block), &aliases)).collect();
    let (reductions, obstacles) = reductions::apply(&flow, &mut sites, play, settings);

    let decks = play.decks().into_iter().filter(|_| settings.enables("suits"));
    let alike = decks.map(|(origin, place, deck)| (origin, cards::alike(&flow, play, place, deck, settings.pool)));
    let alike = alike.filter(|(_, places)| places.iter().enumerate().any(|(card, &place)| place != card)).collect();

    let fitted = lists::fitted(&flow, &sites, play, settings);
    let builder = Builder::new(&fitted, &fitted.order(), &sites, columns, settings);
    let finish = |mut code: Code| {
        simplify::tidy(&mut code.graph, &mut Aliases::default(), &play.aliases, false, settings.pool);
        polls::thin(&mut code.graph);
        code
    };
    let mut tallies: Vec<Name> = sites.iter().flat_map(Site::tally_names).collect();
    tallies.sort();
    tallies.dedup();
    let mut machine = Machine {
        start: finish(builder.start()),
        code: sites.iter().map(|site| finish(builder.site(site))).collect(),
        keeps_inputs: planner.keeps_inputs(&sites),
        sites,
        columns,
        boolean,
        returns,
        rejects,
        chance,
        tallies,
        reductions,
        obstacles,
        alike,
        refuted: lists::refuted(&flow, play),
    };
    if settings.enables("draws") && !settings.labelled {
        fusion::fuse_draws(&mut machine, settings, finish);
    }
    machine
}
