//! States and options in the model's own terms.

use foregone_lang::bytecode::{Name, Program};
use foregone_lang::{Datum, Span};
use foregone_runtime::{Pool, Value};

use crate::ir::{Operand, Var};
use crate::kinds::{Class, Kind, Kinds};

/// Anything nested deeper is shown as an ellipsis.
pub(crate) const DEEPEST: usize = 12;

/// A value of the model, in terms of the graph's variables.
#[derive(Clone, Debug, PartialEq)]
pub enum View {
    Leaf(Operand),
    Object { kind: u32, items: Vec<View> },
}

/// Where a play stands at the start of a block.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    pub span: Span,
    pub variables: Vec<(Name, View)>,
    /// The variables that have a stand-in, each with the rest of a sentence about it.
    pub stand_ins: Vec<(Name, String)>,
}

impl View {
    pub fn leaves_mut(&mut self, visit: &mut impl FnMut(&mut Operand)) {
        match self {
            Self::Leaf(operand) => visit(operand),
            Self::Object { items, .. } => items.iter_mut().for_each(|item| item.leaves_mut(visit)),
        }
    }

    pub fn vars(&self) -> Vec<Var> {
        match self {
            Self::Leaf(operand) => operand.var().into_iter().collect(),
            Self::Object { items, .. } => items.iter().flat_map(Self::vars).collect(),
        }
    }
}

impl Kinds {
    /// What `view` stands for, where `value` gives each variable, or unbound if it is not known.
    ///
    /// # Safety
    /// Every object that `view` and `value` lead to is frozen in `pool`, or live throughout.
    pub unsafe fn datum(&self, view: &View, value: &dyn Fn(Var) -> Value, pool: &Pool, program: &Program) -> Datum {
        Reader { kinds: self, value, pool, program }.datum(view, 0)
    }
}

struct Reader<'a> {
    kinds: &'a Kinds,
    value: &'a dyn Fn(Var) -> Value,
    pool: &'a Pool,
    program: &'a Program,
}

fn unknown() -> Datum {
    Datum::Other("...".into())
}

impl Reader<'_> {
    fn datum(&self, view: &View, depth: usize) -> Datum {
        let value = match view {
            _ if depth > DEEPEST => return unknown(),
            View::Object { kind, items } => {
                return self.object(*kind, items.iter().map(|item| self.datum(item, depth + 1)).collect());
            }
            View::Leaf(Operand::Const(value)) => *value,
            View::Leaf(Operand::Var(var)) => (self.value)(*var),
        };
        // SAFETY: promised to `Kinds::datum`.
        match unsafe { self.pool.object(value) } {
            Some(object) => {
                let items = object.items().iter().map(|&item| self.datum(&View::Leaf(Operand::Const(item)), depth + 1));
                self.object(object.kind, items.collect())
            }
            None => self.pool.datum(value).unwrap_or_else(unknown),
        }
    }

    fn object(&self, kind: u32, mut items: Vec<Datum>) -> Datum {
        let function = |id: &foregone_lang::bytecode::FunctionId| &self.program.functions[id.0 as usize];
        match self.kinds.get(kind) {
            Kind::Tuple => Datum::Tuple(items),
            Kind::List => Datum::List(items),
            Kind::Cell | Kind::Items | Kind::Count(_) => items.swap_remove(0),
            Kind::Method(_) => items.swap_remove(1),
            Kind::Function(id) => Datum::Other(function(id).name.to_string()),
            Kind::Generator(id) => {
                let arguments = items[1..=function(id).parameters.len()].iter().map(Datum::to_string);
                Datum::Other(format!("{}({})", function(id).name, arguments.collect::<Vec<_>>().join(", ")))
            }
            Kind::Class(id) => Datum::Other(self.kinds.class(*id).name.to_string()),
            Kind::Instance(id) => self.instance(kind, self.kinds.class(*id), &items).unwrap_or_else(unknown),
            Kind::Module(_) | Kind::Intrinsic(_) | Kind::Callers(_) => unknown(),
        }
    }

    fn instance(&self, kind: u32, class: &Class, items: &[Datum]) -> Option<Datum> {
        let field = |name: &str| class.field(name).and_then(|index| items.get(index));
        let list = |name: &str| match field(name)? {
            Datum::List(items) | Datum::Tuple(items) => Some(items.clone()),
            _ => None,
        };
        let is = |name: &str| self.kinds.is_library(kind, name);
        Some(if is("dict") {
            Datum::Dict(list("_keys")?.into_iter().zip(list("_values")?).collect())
        } else if is("frozenset") || is("set") {
            let Datum::Int(bits) = field("_bits")? else { return None };
            let bits = u64::try_from(bits).ok()?;
            let mut members = list("_rest")?;
            members.extend((0..64).filter(|bit| bits >> bit & 1 != 0).map(|bit| Datum::Int(bit.into())));
            members.sort();
            Datum::Set(members)
        } else if is("_Game") {
            let part = |part: &Datum| match part {
                Datum::Tuple(part) if part[1] == Datum::Int(1.into()) => part[0].to_string(),
                Datum::Tuple(part) => format!("{} * {}", part[1], part[0]),
                _ => part.to_string(),
            };
            let parts: Vec<_> = list("parts")?.iter().map(part).collect();
            Datum::Other(if parts.is_empty() { "0".into() } else { parts.join(" + ") })
        } else if is("_Undealt") {
            field("card").filter(|&card| *card != unknown())?.clone()
        } else if let Some(Datum::Str(member)) = field("_name_") {
            Datum::Other(format!("{}.{member}", class.name))
        } else {
            let shown = class.fields.iter().zip(items).filter(|(name, _)| !name.starts_with('_'));
            let fields: Vec<_> = shown.map(|(name, item)| format!("{name}={item}")).collect();
            Datum::Other(format!("{}({})", class.name, fields.join(", ")))
        })
    }
}
