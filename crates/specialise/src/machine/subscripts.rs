//! Items of lists and tuples.

use foregone_runtime::{IntOp, TUPLE, Tags};

use super::emit::Case;
use super::{Flow, Machine, Stop};
use crate::Lesson;
use crate::kinds::LIST;
use crate::state::{Extra, Val, Wait};

/// The longest virtual sequence whose items are picked by comparing the index with each place.
const MOST_SELECTED: usize = 24;
/// The longest virtual sequence for which each index is a path of its own.
const MOST_SPLIT: usize = 6;
/// The shortest constant sequence that is looked up in a table.
const SHORTEST_TABLE: usize = 4;

/// Whether one of two values can be picked without a branch.
fn selectable(a: &Val, b: &Val) -> bool {
    match (a, b) {
        (Val::Tuple(a), Val::Tuple(b)) => a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| selectable(a, b)),
        (Val::Tuple(_) | Val::Virtual(_), _) | (_, Val::Tuple(_) | Val::Virtual(_)) => a == b,
        _ => true,
    }
}

impl Machine<'_> {
    pub(super) fn get_item(&mut self, object: Val, index: Val, wait: Wait) -> Flow {
        if matches!(self.family(&object)?, Case::Object(TUPLE | LIST)) && self.is(&index, Tags::WORD)? {
            let item = self.item(&object, &index)?;
            return self.look_at(item, wait);
        }
        self.call_runtime("_rt_get_item", vec![object, index], wait)
    }

    pub(super) fn set_item(&mut self, object: Val, index: Val, item: Val) -> Flow {
        if self.family(&object)? == Case::Object(LIST) && self.is(&index, Tags::WORD)? {
            self.replace_item(&object, &index, &item)?;
            self.state.advance();
            return Ok(());
        }
        self.call_runtime("_rt_set_item", vec![object, index, item], Wait::Result(None))
    }

    /// Whether `val` may be an instance of the library's class `name`.
    pub(super) fn may_be(&self, val: &Val, name: &str) -> bool {
        match val {
            Val::Dyn(_, of) => self.regions.members(*of).any(|region| self.kinds.is_library(region.kind, name)),
            _ => self.kind(val).is_some_and(|kind| self.kinds.is_library(kind, name)),
        }
    }

    /// `index` counted from the start, where it is in range. Elsewhere, an exception.
    fn position(&mut self, sequence: &Val, index: &Val) -> Flow<Val> {
        if let Some(position) = self.spare() {
            return Ok(position);
        }
        let len = self.len(sequence)?;
        let in_range = self.word(IntOp::Below, index, &len)?;
        let position = match index.as_int() {
            Some(..0) => self.word(IntOp::Add, index, &len)?,
            Some(_) => index.clone(),
            None if self.may_fail(&in_range, Lesson::NegativeIndices)? => {
                let (negative, wrapped) =
                    (self.word(IntOp::Less, index, &Val::int(0))?, self.word(IntOp::Add, index, &len)?);
                self.select(&negative, &wrapped, index)?.ok_or(Stop::Ended)?
            }
            None => return Ok(index.clone()),
        };
        let in_range = self.word(IntOp::Below, &position, &len)?;
        self.require(&in_range, "IndexError", "index out of range")?;
        Ok(position)
    }

    pub(super) fn item(&mut self, sequence: &Val, index: &Val) -> Flow<Val> {
        let position = self.position(sequence, index)?;
        self.item_at(sequence, &position)
    }

    /// `position` is in range. If the instruction has to be run again, it finds it in the spare register.
    pub(super) fn item_at(&mut self, sequence: &Val, position: &Val) -> Flow<Val> {
        if let Some(position) = position.as_int() {
            return self.load(sequence, position as usize);
        }
        let mut sequence = sequence.clone();
        if let Val::Tuple(_) | Val::Virtual(_) = sequence {
            let items = self.items(&sequence)?.unwrap_or_default();
            let table = Val::Tuple(items.as_slice().into());
            let (last, others) = items.split_last().ok_or(Stop::Ended)?;
            if items.len() >= SHORTEST_TABLE && self.as_constant(&table).is_some() {
                sequence = table;
            } else if items.len() <= MOST_SELECTED && others.iter().all(|item| selectable(item, last)) {
                let mut result = last.clone();
                for (index, item) in others.iter().enumerate().rev() {
                    let here = self.word(IntOp::Equal, position, &Val::int(index as i64))?;
                    result = self.select(&here, item, &result)?.ok_or(Stop::Ended)?;
                }
                return Ok(result);
            } else if items.len() <= MOST_SPLIT {
                return self.split_position(position, items.len());
            }
        }
        let sequence = self.boxed(&sequence)?;
        let item = self.load_from_memory(&sequence, position)?;
        self.unbox(item)
    }

    pub(super) fn replace_item(&mut self, list: &Val, index: &Val, item: &Val) -> Flow {
        let position = self.position(list, index)?;
        if let Some(position) = position.as_int() {
            return self.store(list, position as usize, item.clone());
        }
        if let Val::Virtual(_) = list {
            let items = self.items(list)?.unwrap_or_default();
            if self.lessons.has(Lesson::TablesInMemory) {
                return self.store_in_memory(list, &position, item);
            } else if items.len() <= MOST_SELECTED && items.iter().all(|old| selectable(old, item)) {
                for (index, old) in items.iter().enumerate() {
                    let here = self.word(IntOp::Equal, &position, &Val::int(index as i64))?;
                    let new = self.select(&here, item, old)?.ok_or(Stop::Ended)?;
                    self.store(list, index, new)?;
                }
                return Ok(());
            } else if items.len() <= MOST_SPLIT {
                return self.split_position(&position, items.len());
            }
        }
        self.store_in_memory(list, &position, item)
    }

    fn split_position<T>(&mut self, position: &Val, len: usize) -> Flow<T> {
        let &Val::Dyn(var, _) = position else { return Err(Stop::Ended) };
        // A bool is not replaced by the number that it stands for.
        if self.tags(position) != Tags::INT {
            let number = self.word(IntOp::Add, position, &Val::int(0))?;
            return self.split_position(&number, len);
        }
        self.state.top_mut().set_extra(Extra::Spare, position.clone());
        self.split_values(var, &(0..len as i64).collect::<Vec<_>>())
    }
}
