//! What an object is. Everything that decides which code runs is part of its kind.

use foregone_lang::bytecode::{FunctionId, ModuleId, Name, Pc};
pub(crate) use foregone_runtime::LIST;
use foregone_runtime::Value;
use rustc_hash::FxHashMap;

use crate::lessons::Origin;
use crate::state::Wait;

pub(crate) type KindId = u32;
pub(crate) type ClassId = u32;

pub(crate) const CELL: KindId = LIST + 1;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Tuple,
    List,
    Cell,
    /// Items: the captured cells, then the defaults.
    Function(FunctionId),
    /// Items: where it goes on, then its registers.
    Generator(FunctionId),
    /// Items: the receiver, and a function of the given kind.
    Method(KindId),
    Class(ClassId),
    /// Items: the class's fields.
    Instance(ClassId),
    Module(ModuleId),
    Intrinsic(Name),
    /// An iterator. Items: the last index given, and a list or tuple.
    Items,
    /// An iterator that counts in this step, 1 or -1. Items: the last number given, and the end.
    Count(i8),
    /// Callers that wait for a recursive call. Items: their live registers.
    Callers(std::sync::Arc<[Caller]>),
}

/// A frame without its registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Caller {
    pub(crate) function: FunctionId,
    pub(crate) context: Origin,
    pub(crate) pc: Pc,
    pub(crate) wait: Wait,
    /// The result of the call goes straight into the sum that the frames return.
    pub(crate) additive: bool,
    /// Its register for a sum is in use, which is never left to run time.
    pub(crate) has_sum: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Class {
    pub(crate) name: Name,
    pub(crate) value: Value,
    /// Itself first.
    pub(crate) ancestors: Vec<ClassId>,
    /// Its own attributes, each with the global slot that holds it.
    pub(crate) attributes: Vec<(Name, u32)>,
    pub(crate) annotated: Vec<Name>,
    /// The attributes of its instances.
    pub(crate) fields: Vec<Name>,
    pub(crate) library: bool,
}

impl Class {
    pub(crate) fn field(&self, name: &str) -> Option<usize> {
        self.fields.iter().position(|field| &**field == name)
    }

    pub(crate) fn slot(&self, name: &str) -> Option<u32> {
        self.attributes.iter().find(|(attribute, _)| &**attribute == name).map(|&(_, slot)| slot)
    }
}

/// The kinds and classes of one build.
#[derive(Clone, Debug)]
pub struct Kinds {
    kinds: Vec<Kind>,
    ids: FxHashMap<Kind, KindId>,
    pub(crate) classes: Vec<Class>,
}

impl Default for Kinds {
    fn default() -> Self {
        let mut kinds = Self { kinds: Vec::new(), ids: FxHashMap::default(), classes: Vec::new() };
        for kind in [Kind::Tuple, Kind::List, Kind::Cell] {
            kinds.id(kind);
        }
        kinds
    }
}

impl Kinds {
    pub(crate) fn id(&mut self, kind: Kind) -> KindId {
        *self.ids.entry(kind).or_insert_with_key(|kind| {
            self.kinds.push(kind.clone());
            self.kinds.len() as KindId - 1
        })
    }

    pub(crate) fn get(&self, id: KindId) -> &Kind {
        &self.kinds[id as usize]
    }

    pub(crate) fn class(&self, id: ClassId) -> &Class {
        &self.classes[id as usize]
    }

    /// Whether objects of the kind are instances of the library's class `name`.
    pub(crate) fn is_library(&self, id: KindId, name: &str) -> bool {
        let Kind::Instance(class) = *self.get(id) else { return false };
        self.class(class)
            .ancestors
            .iter()
            .map(|&class| self.class(class))
            .any(|class| class.library && &*class.name == name)
    }

    pub(crate) fn is_iterator(&self, id: KindId) -> bool {
        matches!(self.get(id), Kind::Items | Kind::Count(_) | Kind::Generator(_))
    }
}
