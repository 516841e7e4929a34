//! Python with its sugar removed and its names resolved: what is analysed, sliced and lowered.

use std::rc::Rc;
use std::sync::atomic::{AtomicU32, Ordering};

use smallvec::{SmallVec, smallvec};

use crate::bytecode::{Binary, Compare, ModuleId, Name, Parameter, Unary};
use crate::{Datum, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Var(pub u32);
/// The variables of one function or generator expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scope(pub u32);
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FunctionRef(pub u32);
/// What analyses know a node by. A clone has the same one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeId(u32);

impl Scope {
    /// Owns the temporaries of code outside any function.
    pub const TOP: Self = Self(0);
}

#[derive(Clone, Debug)]
pub struct Variable {
    /// `None` for a temporary.
    pub name: Option<Name>,
    pub home: Home,
    /// `:=` binds it, so it may change in the middle of an expression.
    pub volatile: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    Module(ModuleId),
    Local(Scope),
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: Name,
    /// Its first line.
    pub span: Span,
    pub scope: Scope,
    pub library: bool,
    pub generator: bool,
    pub role: Role,
    pub parameters: Vec<(Parameter, Var)>,
    pub body: Rc<Node>,
}

/// How a function that is found through an attribute is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It is not defined in a class.
    Function,
    Method,
    StaticMethod,
    ClassMethod,
    Property,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Class {
    pub name: Name,
    /// What the body binds, in order.
    pub attributes: Vec<(Name, Var)>,
    pub annotated: Vec<Name>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collection {
    List,
    Set,
    Dict,
    Generator(Scope),
}

/// An expression or a statement. The value of a statement is `None`.
#[derive(Clone, Debug)]
pub struct Node {
    pub kind: Kind,
    pub parts: Vec<Node>,
    pub span: Span,
    pub id: NodeId,
}

/// Each comment lists the parts.
#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Constant(Datum),
    Variable(Var),
    Module(ModuleId),
    Intrinsic(Name),
    /// The dotted path of something that is neither in the model nor in the library.
    Foreign(Name),
    /// A message and its help.
    Refuse(Rc<(String, String)>),

    /// `[object]`
    Attribute(Name),
    /// `[object, index]`
    Index,
    /// `[callee, arguments...]`
    Call,
    /// `[value]`, as an argument.
    Keyword(Name),
    /// `[tuple]`, as an argument.
    Spread,
    /// `[dict]`, as an argument.
    SpreadKeywords,
    /// `[value]`
    Unary(Unary),
    /// `[left, right]`
    Binary(Binary),
    /// `[left, right]`
    Compare(Compare),
    /// `[left, right]`
    And,
    /// `[left, right]`
    Or,
    /// `[test, then, otherwise]`
    If,
    /// `[items...]`; also a target that unpacks.
    Tuple,
    /// `[items...]`
    List,
    /// `[key, value, key, value, ...]`
    Dict,
    /// `[defaults...]`
    Function(FunctionRef),
    /// `[body, bases...]`
    Class(Rc<Class>),
    /// `[statement, value]`
    Then,
    /// `[loop]`: a comprehension, which builds the variable.
    Collect(Collection, Var),
    /// `[item]` or `[key, value]`, for the enclosing `Collect` of the variable.
    Emit(Var),
    /// `[value]`
    Yield,
    /// `[arguments...]`: a call that only produces output, such as `print`.
    Show,

    /// `[statements...]`
    Block,
    /// `[target, value]`
    Assign,
    /// `[target, value]`: an augmented assignment.
    Update(Binary),
    Unbind(Var),
    /// `[test, body, else]`
    While,
    /// `[target, items, body, else]`
    For,
    /// `[body]`: a loop's body that is run once, so that `continue` leaves it.
    Round,
    Break,
    Continue,
    /// `[value]`
    Return,
    /// `[exception]`
    Raise,
    /// `[body, handler, else]`. The handler finds any exception in the variable.
    Try(Var),
    /// `[body, cleanup]`
    Finally,
}

impl Kind {
    pub fn with(self, parts: impl Into<Vec<Node>>, span: Span) -> Node {
        static NEXT: AtomicU32 = AtomicU32::new(0);
        Node { kind: self, parts: parts.into(), span, id: NodeId(NEXT.fetch_add(1, Ordering::Relaxed)) }
    }

    pub fn at(self, span: Span) -> Node {
        self.with([], span)
    }
}

impl Var {
    pub fn at(self, span: Span) -> Node {
        Kind::Variable(self).at(span)
    }

    pub fn assign(self, value: Node) -> Node {
        self.at(value.span).assign(value)
    }
}

impl Node {
    pub fn none(span: Span) -> Self {
        Kind::Constant(Datum::None).at(span)
    }

    pub fn boolean(value: bool, span: Span) -> Self {
        Kind::Constant(Datum::Bool(value)).at(span)
    }

    pub fn integer(value: i64, span: Span) -> Self {
        Kind::Constant(Datum::Int(value.into())).at(span)
    }

    pub fn string(text: &str, span: Span) -> Self {
        Kind::Constant(Datum::Str(text.to_owned())).at(span)
    }

    pub fn refusal(message: impl Into<String>, help: impl Into<String>, span: Span) -> Self {
        Kind::Refuse(Rc::new((message.into(), help.into()))).at(span)
    }

    /// Inner blocks are spliced in.
    pub fn block(statements: impl IntoIterator<Item = Self>, span: Span) -> Self {
        let mut parts = Vec::new();
        for statement in statements {
            if statement.kind == Kind::Block { parts.extend(statement.parts) } else { parts.push(statement) }
        }
        Kind::Block.with(parts, span)
    }

    pub fn pass(span: Span) -> Self {
        Kind::Block.at(span)
    }

    pub fn assign(self, value: Self) -> Self {
        let span = self.span;
        Kind::Assign.with([self, value], span)
    }

    pub fn call(self, arguments: impl IntoIterator<Item = Self>) -> Self {
        let span = self.span;
        Kind::Call.with([self].into_iter().chain(arguments).collect::<Vec<_>>(), span)
    }

    pub fn attribute(self, name: &str) -> Self {
        let span = self.span;
        Kind::Attribute(name.into()).with([self], span)
    }

    /// `self`, joined to `other` by an operator or another kind with two parts.
    pub fn join(self, kind: Kind, other: Self) -> Self {
        let span = self.span;
        kind.with([self, other], span)
    }

    pub fn negated(self) -> Self {
        let span = self.span;
        Kind::Unary(Unary::Not).with([self], span)
    }

    /// `if test: self`
    pub fn only_if(self, test: Self) -> Self {
        let span = self.span;
        Kind::If.with([test, Self::block([self], span), Self::pass(span)], span)
    }

    pub fn variable(&self) -> Option<Var> {
        if let Kind::Variable(var) = self.kind { Some(var) } else { None }
    }

    pub fn function(&self) -> Option<FunctionRef> {
        if let Kind::Function(function) = self.kind { Some(function) } else { None }
    }

    pub fn constant(&self) -> Option<&Datum> {
        if let Kind::Constant(datum) = &self.kind { Some(datum) } else { None }
    }

    pub fn is_empty_block(&self) -> bool {
        self.kind == Kind::Block && self.parts.is_empty()
    }

    /// The object, name and arguments of `object.name(arguments)`.
    pub fn method_call(&self) -> Option<(&Self, &str, &[Self])> {
        let (callee, arguments) = self.parts.split_first().filter(|_| self.kind == Kind::Call)?;
        if let Kind::Attribute(name) = &callee.kind { Some((&callee.parts[0], name, arguments)) } else { None }
    }

    /// This node and all inside it, in source order. The bodies of functions are not inside.
    pub fn all(&self) -> impl Iterator<Item = &Self> {
        let mut stack: SmallVec<[&Self; 16]> = smallvec![self];
        std::iter::from_fn(move || stack.pop().inspect(|node| stack.extend(node.parts.iter().rev())))
    }

    /// Visits every node, the outer ones first.
    pub fn rewrite(&mut self, change: &mut impl FnMut(&mut Self)) {
        change(self);
        self.parts.iter_mut().for_each(|part| part.rewrite(change));
    }

    pub fn mentions(&self, var: Var) -> bool {
        self.all().any(|node| node.kind == Kind::Variable(var))
    }

    /// The two are written alike.
    pub fn same(&self, other: &Self) -> bool {
        self.kind == other.kind
            && self.parts.len() == other.parts.len()
            && self.parts.iter().zip(&other.parts).all(|(a, b)| a.same(b))
    }

    /// The variables that this target binds.
    pub fn targets(&self) -> Vec<Var> {
        match self.kind {
            Kind::Variable(var) => vec![var],
            Kind::Tuple => self.parts.iter().flat_map(Self::targets).collect(),
            _ => Vec::new(),
        }
    }

    /// The variables that this statement itself binds.
    pub fn binds(&self) -> Vec<Var> {
        match self.kind {
            Kind::Assign | Kind::Update(_) | Kind::For => self.parts[0].targets(),
            _ => Vec::new(),
        }
    }
}
