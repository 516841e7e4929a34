//! The part of a model that is the same for every play. It is simply run, and what it builds becomes constants.

use std::rc::Rc;

use foregone_lang::bytecode::{Op, Pc};
use foregone_runtime::{Age, Arena, Snapshots, Value};

use super::heap::LONGEST_VIRTUAL;
use super::{Flow, Machine, Stop};
use crate::Lesson;
use crate::kinds::{Kind, LIST};
use crate::lessons::Origin;
use crate::state::{State, Val, Virtual};

/// The most steps of set-up. Anything longer is left to native code.
const MOST_STEPS: usize = 8_000_000;
/// The most objects that stay virtual when the play begins.
const MOST_VIRTUAL: usize = 100;

/// The most objects in memory that the start of the play makes one by one, and the most items in them.
const MOST_WRITTEN: usize = 12;
const MOST_WRITTEN_ITEMS: usize = 4096;

pub(super) enum Global {
    Constant(Val),
    /// By its index in [`State::globals`].
    Variable(usize),
}

/// The state at the head of the outermost loop, or recursive call, that is running.
struct Loop {
    state: State,
    context: Origin,
    body: std::ops::RangeInclusive<Pc>,
}

impl Loop {
    fn is_running(&self, state: &State) -> bool {
        let frame = state.frames.get(self.state.frames.len() - 1);
        frame.is_some_and(|frame| frame.context == self.context && self.body.contains(&frame.pc))
    }
}

impl Machine<'_> {
    /// Runs the model until something is unknown. If that is in a loop, the whole loop is left to the play.
    pub(super) fn set_up(&mut self) -> Flow {
        self.state.globals = Rc::new(vec![Val::UNBOUND; self.global_slots as usize]);
        self.enter_main();
        let (mut is_bound, mut outermost, mut crowded) = (false, None::<Loop>, 1000);
        while self.steps < MOST_STEPS {
            // An argument may be an instance of a built-in class, and those are the first thing that `main` makes.
            if !is_bound
                && self.state.frames.len() == 1
                && self.builtin_class("dict").and(self.builtin_class("set")).is_some()
            {
                self.bind_arguments();
                is_bound = true;
            }
            if self.state.objects.len() > crowded {
                self.state = self.compacted(&self.state);
                crowded = 1000 + self.state.objects.iter().map(|object| 4 + object.items.len()).sum::<usize>();
            }
            outermost = outermost.filter(|outermost| outermost.is_running(&self.state));
            let frame = self.state.top();
            let latch = match self.function(frame.function).code[frame.pc as usize].op {
                _ if outermost.is_some() => None,
                _ if frame.pc == 0 && self.lessons.has(Lesson::Recursive(frame.function)) => Some(Pc::MAX),
                Op::Loop { latch, .. } => Some(latch),
                _ => None,
            };
            if let Some(latch) = latch {
                outermost = Some(Loop { state: self.state.clone(), context: frame.context, body: frame.pc..=latch });
                if self.lessons.has(Lesson::LongSetUp(self.origin())) {
                    break;
                }
            }
            match self.count_step().and_then(|()| self.step()) {
                Ok(()) => {}
                Err(stop @ (Stop::Failed(_) | Stop::Again)) => return Err(stop),
                Err(Stop::Ended) if !self.paths.is_empty() => self.state = self.paths.remove(0).0,
                Err(_) => break,
            }
        }
        if let Some(outermost) = outermost.filter(|outermost| outermost.is_running(&self.state)) {
            self.state = outermost.state;
            self.state.came_from = Some(0);
            self.rejoin(*outermost.body.end() == Pc::MAX);
            if self.steps >= MOST_STEPS {
                self.lessons.learn(Lesson::LongSetUp(self.origin()));
            }
        }
        self.state = self.compacted(&self.state);
        (self.setting_up, self.steps) = (false, 0);
        Ok(())
    }

    /// `state` without the objects that it cannot reach.
    fn compacted(&self, state: &State) -> State {
        let mut numbers = vec![usize::MAX; state.objects.len()];
        let mut kept = Vec::new();
        let mut renumber = |val: &Val, kept: &mut Vec<usize>| {
            val.map(&mut |leaf| {
                let &Val::Virtual(id) = leaf else { return leaf.clone() };
                if numbers[id] == usize::MAX {
                    numbers[id] = kept.len();
                    kept.push(id);
                }
                Val::Virtual(numbers[id])
            })
        };
        let mut result = self.with_roots(state, |root| renumber(root, &mut kept));
        while let Some(&id) = kept.get(result.objects.len()) {
            let object = &*state.objects[id];
            let items = object.items.iter().map(|item| renumber(item, &mut kept)).collect();
            result.objects.push(Rc::new(Virtual { items, ..*object }));
        }
        result
    }

    /// Starts the play from the state that set-up left.
    pub(super) fn begin_play(&mut self, ready: &State) -> Flow {
        self.state = ready.clone();
        self.births.clear();
        self.decks.values_mut().for_each(Vec::clear);
        let mut objects: Vec<Virtual> = ready.objects.iter().map(|object| (**object).clone()).collect();
        for object in &mut objects {
            if let Kind::Instance(class) = *self.kinds.get(object.kind) {
                object.items.resize(self.kinds.class(class).fields.len(), Val::UNBOUND);
            }
            if self.lessons.has(Lesson::Rolled(object.origin)) && object.unrolling.take().is_some() {
                object.items[0] = object.items[0].constant().map_or(Val::UNBOUND, Val::Const);
            }
            self.births.insert(object.origin, 0);
        }
        let mut homes = self.find_homes(&objects)?;
        let objects = self.fill_homes(objects, &mut homes)?;

        let mut roots = Vec::new();
        for root in self.roots(ready).cloned().collect::<Vec<_>>() {
            roots.push(self.moved(&root, &homes)?);
        }
        let mut roots = roots.into_iter();
        self.state = State { objects, ..self.with_roots(ready, |_| roots.next().unwrap_or(Val::UNBOUND)) };
        self.sort_globals();
        Ok(())
    }

    /// Decides for each object whether it is frozen, virtual or in memory, and makes those that are not virtual.
    fn find_homes(&mut self, objects: &[Virtual]) -> Flow<Vec<Val>> {
        let mut children = vec![Vec::new(); objects.len()];
        let mut parents = children.clone();
        let mut changes = vec![false; objects.len()];
        for (id, object) in objects.iter().enumerate() {
            changes[id] = self.kinds.is_iterator(object.kind) || self.lessons.has(Lesson::Mutable(object.origin));
            for item in &object.items {
                item.leaves(&mut |leaf| match *leaf {
                    Val::Virtual(child) => {
                        children[id].push(child);
                        parents[child].push(id);
                    }
                    Val::Dyn(..) => changes[id] = true,
                    _ => {}
                });
            }
        }
        spread(&mut changes, &parents);
        let needs_memory = |(object, &changes): (&Virtual, &bool)| {
            let long = object.kind == LIST && object.items.len() > LONGEST_VIRTUAL;
            changes && (long || self.lessons.has(Lesson::Heap(object.origin)))
        };
        let mut in_memory: Vec<bool> = objects.iter().zip(&changes).map(needs_memory).collect();
        spread(&mut in_memory, &children);
        if (0..objects.len()).filter(|&id| changes[id] && !in_memory[id]).count() > MOST_VIRTUAL {
            (0..objects.len()).for_each(|id| in_memory[id] |= changes[id] && objects[id].unrolling.is_none());
            spread(&mut in_memory, &children);
        }

        let mut homes = Vec::new();
        for (id, Virtual { kind, origin, items, .. }) in objects.iter().enumerate() {
            homes.push(if !changes[id] {
                let region = self.region(*origin, *kind, items.len());
                self.regions.get_mut(region).frozen = true;
                let frozen = self.pool.freeze(*kind, items.len(), region);
                self.decks.get_mut(origin).into_iter().for_each(|lists| lists.push(frozen));
                Val::Const(frozen)
            } else if in_memory[id] {
                Val::UNBOUND
            } else {
                Val::Virtual(id)
            });
        }
        Ok(homes)
    }

    /// Gives each object its items. Objects in memory are made here, children first where they form no cycle.
    fn fill_homes(&mut self, mut objects: Vec<Virtual>, homes: &mut [Val]) -> Flow<Vec<Rc<Virtual>>> {
        let mut unfinished = Vec::new();
        for id in (0..objects.len()).rev() {
            let items = &objects[id].items;
            if let Val::Const(frozen) = homes[id]
                && frozen != Value::UNBOUND
            {
                let mut values = Vec::new();
                for (index, item) in items.iter().enumerate() {
                    let item = self.moved(item, homes)?;
                    values.push(self.as_constant(&item).unwrap_or(Value::UNBOUND));
                    self.regions.write(self.constant_type(frozen), Some(index), self.constant_type(values[index]));
                }
                // SAFETY: `find_homes` froze it with this length, and only its kind and note have been read since.
                unsafe { self.pool.fill(frozen, &values) };
            }
        }
        self.restore_homes(&objects, homes)?;
        for id in (0..objects.len()).rev().filter(|&id| homes[id].is_unbound()).collect::<Vec<_>>() {
            let mut items = Vec::new();
            for (index, item) in objects[id].items.iter().enumerate() {
                let mut early = false;
                item.leaves(&mut |leaf| early |= matches!(*leaf, Val::Virtual(child) if homes[child].is_unbound()));
                unfinished.extend(early.then_some((id, index)));
                items.push(if early { Val::NONE } else { self.moved(item, homes)? });
            }
            homes[id] = self.allocate(objects[id].origin, objects[id].kind, &items)?;
        }
        for (id, index) in unfinished {
            let item = self.moved(&objects[id].items[index], homes)?;
            self.store(&homes[id], index, item)?;
        }
        for (object, home) in objects.iter_mut().zip(&*homes) {
            let items = if matches!(home, Val::Virtual(_)) { &object.items[..] } else { &[] };
            object.items = items.iter().map(|item| self.moved(item, homes)).collect::<Flow<_>>()?;
        }
        Ok(objects.into_iter().map(Rc::new).collect())
    }

    /// Where many objects need memory and all are known, makes them from a snapshot instead of by code for each.
    fn restore_homes(&mut self, objects: &[Virtual], homes: &mut [Val]) -> Flow {
        let ids: Vec<usize> = (0..objects.len()).filter(|&id| homes[id].is_unbound()).collect();
        let is_simple = |item: &Val| match item {
            Val::Virtual(_) => true,
            _ => {
                let mut known = true;
                item.leaves(&mut |leaf| {
                    known &= leaf.constant().is_some() || matches!(*leaf, Val::Virtual(id) if !homes[id].is_unbound())
                });
                known
            }
        };
        let items: usize = ids.iter().map(|&id| objects[id].items.len()).sum();
        let is_small = ids.len() <= MOST_WRITTEN && items <= MOST_WRITTEN_ITEMS;
        if is_small || !ids.iter().all(|&id| objects[id].items.iter().all(is_simple)) {
            return Ok(());
        }
        let (mut arena, mut made) = (Arena::default(), vec![None; objects.len()]);
        for &id in &ids {
            let Virtual { kind, origin, ref items, .. } = objects[id];
            let region = self.region(origin, kind, items.len());
            made[id] = Some((arena.object(kind, items.len(), 0, Age::Old), self.regions.get(region).alone));
        }
        for (&id, (object, of)) in ids.iter().zip(made.iter().flatten()) {
            for (index, item) in objects[id].items.iter().enumerate() {
                let (value, item_type) = match *item {
                    Val::Virtual(child) if let Some((child, of)) = made[child] => (Value::object(child), of),
                    _ => {
                        let item = self.moved(item, homes)?;
                        let value = self.as_constant(&item).unwrap_or(Value::UNBOUND);
                        (value, self.constant_type(value))
                    }
                };
                self.regions.write(*of, Some(index), item_type);
                // SAFETY: the object was made above, with room for its items.
                unsafe { (**object).items.add(index).write(value) };
            }
        }
        let roots: Vec<_> = made.iter().flatten().map(|&(object, _)| Value::object(object)).collect();
        // SAFETY: the objects are in `arena`, or frozen.
        let snapshot = unsafe { Snapshots::default().take(&roots, self.pool) };
        self.perform(crate::ir::Op::Restore(roots.len() as u32), &[&Val::int(snapshot as i64)])?;
        for (index, (&id, &(_, of))) in ids.iter().zip(made.iter().flatten()).enumerate() {
            homes[id] = self.compute(crate::ir::Op::Restored(index as u32), &[], of)?;
        }
        Ok(())
    }

    fn moved(&mut self, val: &Val, homes: &[Val]) -> Flow<Val> {
        match val {
            Val::Virtual(id) => Ok(homes[*id].clone()),
            Val::Tuple(items) => {
                let items = items.iter().map(|item| self.moved(item, homes)).collect::<Flow<_>>()?;
                self.tuple(items)
            }
            _ => Ok(val.clone()),
        }
    }

    /// Leaves in the state only the globals that may change.
    fn sort_globals(&mut self) {
        let mut variables = Vec::new();
        let sorted = (0..self.global_slots).map(|slot| {
            let val = self.state.globals.get(slot as usize).cloned().unwrap_or(Val::UNBOUND);
            let mut varies = self.lessons.has(Lesson::MutableGlobal(slot));
            val.leaves(&mut |leaf| varies |= leaf.constant().is_none());
            if !varies {
                return Global::Constant(val);
            }
            variables.push(val);
            Global::Variable(variables.len() - 1)
        });
        self.globals = sorted.collect();
        self.state.globals = Rc::new(variables);
    }

    pub(super) fn global(&self, slot: u32) -> Val {
        let val = match self.globals.get(slot as usize) {
            Some(Global::Constant(val)) => Some(val),
            Some(Global::Variable(index)) => self.state.globals.get(*index),
            None if self.setting_up => self.state.globals.get(slot as usize),
            None => None,
        };
        val.cloned().unwrap_or(Val::UNBOUND)
    }

    pub(super) fn set_global(&mut self, slot: u32, val: Val) -> Flow {
        let index = match self.globals.get(slot as usize) {
            Some(Global::Variable(index)) => *index,
            Some(Global::Constant(old)) if *old == val => return Ok(()),
            None if self.setting_up => slot as usize,
            _ => return Err(self.learn(Lesson::MutableGlobal(slot), 0)),
        };
        let globals = Rc::make_mut(&mut self.state.globals);
        if index >= globals.len() {
            globals.resize(index + 1, Val::UNBOUND);
        }
        globals[index] = val;
        Ok(())
    }
}

/// Marks everything that `edges` lead to from what is marked.
fn spread(marks: &mut [bool], edges: &[Vec<usize>]) {
    let mut stack: Vec<usize> = (0..marks.len()).filter(|&id| marks[id]).collect();
    while let Some(id) = stack.pop() {
        stack.extend(edges[id].iter().filter(|&&next| !std::mem::replace(&mut marks[next], true)));
    }
}
