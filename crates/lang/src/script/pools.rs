//! Trials that a script hands to a pool of workers.

use crate::advice::{among, is_pool};
use crate::flow::{Object, Place};
use crate::study::Study;
use crate::tree::{Collection, Home, Kind, Node};

impl Study {
    /// `pool.map(trial, items)` becomes a comprehension. A worker's changes would be lost, so `trial` may make none.
    pub fn map_without_pools(&mut self) {
        if !self.code().flat_map(|(_, code)| code.all()).any(|node| self.pooled(node).is_some()) {
            return;
        }
        self.rewrite_all(&mut |study, node| {
            let Some([function, items]) = study.pooled(node).cloned() else { return };
            let (scope, span) = (study.scope_of(node), node.span);
            let name = Some(study.text(items.span).into());
            let [item, result] = [name, None].map(|name| study.tree.new_variable(name, Home::Local(scope)));
            let body = Node::block([Kind::Emit(result).with([function.call([item.at(span)])], span)], span);
            let each = Kind::For.with([item.at(span), items, body, Node::pass(span)], span);
            *node = Kind::Collect(Collection::List, result).with([each], span);
        });
        self.analyse_again();
    }

    /// The function and the items that `node` hands to a pool of workers.
    fn pooled<'a>(&self, node: &'a Node) -> Option<&'a [Node; 2]> {
        let (pool, _, arguments) = node.method_call().filter(|(_, name, _)| among("map imap imap_unordered", name))?;
        let (given, rest) = arguments.split_first_chunk()?;
        let makes_pool = |made: &Node| match made.parts.first().map(|callee| &callee.kind) {
            Some(Kind::Foreign(path)) => made.kind == Kind::Call && is_pool(path),
            _ => false,
        };
        let sources = if pool.variable().is_some() { self.assigned(pool) } else { vec![pool.clone()] };
        let changes_nothing = |object| match *self.flow.object(object) {
            Object::Function(function) => {
                let effects = self.effects(&self.tree[function].body);
                let made = Vec::from_iter(self.nodes_run(&self.tree[function].body, &effects).map(|node| node.id));
                effects.writes.iter().all(|place| match *place {
                    Place::Variable(var) => !matches!(self.tree[var].home, Home::Module(_)),
                    _ => place.object().and_then(|it| self.site_of(it)).is_some_and(|site| made.contains(&site)),
                })
            }
            _ => false,
        };
        let is_plain = given[0].variable().is_some()
            && !matches!(given[1].kind, Kind::Keyword(_) | Kind::Spread | Kind::SpreadKeywords)
            && rest.iter().all(|argument| argument.kind == Kind::Keyword("chunksize".into()))
            && self.flow.values(&given[0]).next().is_some();
        let is_pooled = is_plain && !sources.is_empty() && sources.iter().all(makes_pool);
        (is_pooled && self.flow.values(&given[0]).all(changes_nothing)).then_some(given)
    }
}
