//! The arguments of the cases, as constants where they agree and as parameters where they differ.

use foregone_lang::Datum;
use foregone_lang::bytecode::Register;
use foregone_runtime::{Tags, Value};

use super::{Flow, Machine};
use crate::kinds::LIST;
use crate::state::Val;

impl Machine<'_> {
    /// Sets the parameters of `main`.
    pub(super) fn bind_arguments(&mut self) {
        let cases = self.settings.cases;
        for index in 0..cases.first().map_or(0, |case| case.len()) {
            let data: Vec<&Datum> = cases.iter().map(|case| &case[index]).collect();
            let val = self.argument(&data).unwrap_or(Val::UNBOUND);
            self.state.set(Register(index as u32), val);
        }
    }

    /// `data` has one shape, and its sets and dicts are equal.
    pub(super) fn argument(&mut self, data: &[&Datum]) -> Flow<Val> {
        let constants = |machine: &mut Self, items: Vec<&Datum>| {
            items.into_iter().map(|item| machine.argument(&[item])).collect::<Flow<Vec<_>>>()
        };
        match data[0] {
            Datum::Tuple(first) | Datum::List(first) => {
                let item = |index: usize| {
                    let items = data.iter().map(|datum| match datum {
                        Datum::Tuple(items) | Datum::List(items) => &items[index],
                        _ => datum,
                    });
                    self.argument(&items.collect::<Vec<_>>())
                };
                let items = (0..first.len()).map(item).collect::<Flow<_>>()?;
                if matches!(data[0], Datum::List(_)) { self.own_list(items) } else { self.tuple(items) }
            }
            Datum::Dict(pairs) => {
                let keys = constants(self, pairs.iter().map(|(key, _)| key).collect())?;
                let values = constants(self, pairs.iter().map(|(_, value)| value).collect())?;
                self.dict(keys, values)
            }
            Datum::Set(members) => {
                let mut members: Vec<_> = members.iter().collect();
                members.sort();
                members.dedup();
                let (mut bits, mut rest) = (0, Vec::new());
                for member in constants(self, members)? {
                    match member.as_int() {
                        Some(small @ 0..63) if self.tags(&member) == Tags::INT => bits |= 1 << small,
                        _ => rest.push(member),
                    }
                }
                let fields = [("_bits", Val::int(bits)), ("_rest", self.own_list(rest)?), ("_plain", Val::bool(false))];
                self.library_instance("set", fields.into())
            }
            _ => {
                let column: Vec<_> = data.iter().map(|datum| self.pool.scalar(datum).unwrap_or(Value::NONE)).collect();
                if column.iter().all(|&value| value == column[0]) {
                    return Ok(Val::Const(column[0]));
                }
                let tags = column.iter().fold(Tags::EMPTY, |tags, value| tags | Tags::of(value.tag()));
                let var = self.graph.var(tags);
                self.graph.blocks[0].parameters.push(var);
                Ok(Val::Dyn(var, tags.into()))
            }
        }
    }

    /// A list that shares its fate with no other that the current instruction makes.
    pub(super) fn own_list(&mut self, items: Vec<Val>) -> Flow<Val> {
        let list = self.make(LIST, items)?;
        if let (true, &Val::Virtual(id)) = (self.setting_up && self.state.frames.len() == 1, &list) {
            let object = self.state.object_mut(id);
            object.origin = object.origin.then(id as u64);
        }
        Ok(list)
    }
}
