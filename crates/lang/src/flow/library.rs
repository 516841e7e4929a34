//! What the library's functions and methods give and change, by their names.

use rustc_hash::FxHashMap;

use super::calls::Argument;
use super::evaluate::COMPARING;
use super::{Analysis, Event, Nature, Obj, Object, Objects, Place};
use crate::advice::among;
use crate::tree::{Home, Node, Var};

/// These give a number or a bool.
const NUMBERS: &str = "Fraction abs all any argmax argmin average bisect bisect_left bisect_right bit_count bit_length bool \
    callable count count_nonzero endswith find float fmean getrandbits hasattr hash index int isalpha isdigit \
    isdisjoint isinstance islower issubset issuperset isupper len mean median ord pow prod randbelow randrange require \
    round startswith total";
/// In numpy these give an array only when they are asked for several values.
const DRAWS: &str = "binomial exponential expovariate gauss geometric hypergeometric integers negative_binomial normal \
    normalvariate poisson rand randint random random_integers random_sample uniform";
const ARRAYS: &str = "arange array empty full ones zeros";
const TEXTS: &str = "bin capitalize chr format hex join ljust lower repr rjust str strip title upper zfill";
/// These give an item of an argument, or an argument.
const PICKS: &str =
    "choice choose each get heappop max maximize min minimize mode next pop popleft reduce setdefault sum";
/// These give a new container with the items of their arguments.
const COPIES: &str = "Counter OrderedDict chain choices cycle deque dict difference elements filter frozenset intersection \
    islice iter keys list nlargest nsmallest permutation range reversed sample set slice sorted split tuple union values";
/// These change their first argument, or the object that they are a method of.
const CHANGES: &str = "__delitem__ __next__ add append appendleft clear difference_update discard extend extendleft fill \
    heapify heappop heappush heappushpop heapreplace insert insort insort_left insort_right intersection_update \
    move_to_end next pop popitem popleft remove reverse rotate setdefault shuffle sort subtract \
    symmetric_difference_update update";
/// These look only at the outside of a container.
const SHALLOW: &str = "append appendleft choice choices clear enumerate extend get insert isinstance items iter keys len \
    list pop popleft range reverse reversed sample shuffle tuple values zip";
/// These do no more with objects than compare or hash them.
const COMPARES: &str = "Counter count discard frozenset index max min remove set sort sorted";
const WRAPS: &str =
    "abstractmethod cache cached_property classmethod dataclass impartial property staticmethod total_ordering unique";
/// These do their work only as their result is used up.
const ITERATORS: &str = "accumulate batched chain combinations combinations_with_replacement compress count cycle dropwhile \
    enumerate filter filterfalse groupby islice iter map pairwise permutations product repeat reversed starmap takewhile zip \
    zip_longest from_iterable";
/// Of an array, these give one that shares its items.
const VIEWS: &str = "asarray diagonal flip fliplr flipud ravel reshape transpose";
const GENERATORS: &str = "Generator Random RandomState SystemRandom default_rng";

impl Analysis<'_> {
    pub(super) fn call_library(&mut self, node: &Node, var: Var, arguments: &[Argument]) -> Objects {
        let (Home::Module(module), Some(name)) = (self.tree[var].home, self.tree[var].name.clone()) else {
            return Objects::new();
        };
        let module = self.tree[module].name.clone();
        self.note(node, Event::Library(var));
        let first = arguments.first().map(|argument| argument.values.clone()).unwrap_or_default();
        match &*name {
            _ if among(GENERATORS, &name) => return self.one(Object::Random),
            _ if among(WRAPS, &name) && !first.is_empty() && arguments[0].keyword().is_none() => return first,
            "super" if arguments.len() == 2 => {
                let pairs = first
                    .iter()
                    .flat_map(|&class| arguments[1].values.iter().map(move |&this| Object::Super(class, this)));
                let plain = |pair: &Object| matches!(pair, Object::Super(class, this) if matches!(self.flow.object(*class), Object::Class(_)) && matches!(self.flow.object(*this), Object::Instance(..) | Object::Class(_)));
                return pairs.filter(plain).collect::<Vec<_>>().into_iter().map(|object| self.number(object)).collect();
            }
            "field" => {
                let field = self.number(Object::Field(node.id));
                self.put_item(field, None, &passed(arguments));
                return [field].into();
            }
            "partial" => {
                let partial = self.number(Object::Made(node.id, 0));
                self.put(Place::Field(partial, "func".into()), &first);
                self.put(Place::Field(partial, "args".into()), &passed(arguments.get(1..).unwrap_or_default()));
            }
            "type" => {
                let class = |object| {
                    if let Object::Instance(_, class) = self.flow.object(object) { Some(*class) } else { None }
                };
                return first.into_iter().filter_map(class).collect();
            }
            "getattr" | "setattr" | "vars" | "attrgetter" | "asdict" | "astuple" => {
                return self.any_field(node, &name, arguments);
            }
            "deepcopy" | "copy" | "replace" => {
                return self.copies(node, &first, &*name == "deepcopy", &mut FxHashMap::default());
            }
            _ if module.contains("random") || &*module == "secrets" => self.note(node, Event::Draw),
            _ if &*module == "math" => return self.summarised(node, "abs", arguments),
            _ => {}
        }
        // These make a new array, where the methods of lists that have the same names change the list.
        let fresh = module.starts_with("numpy") && among("add append insert sort subtract", &name);
        let name = match &*name {
            _ if fresh => "array",
            // Unlike the methods of that name, it gives no number.
            "count" if &*module == "itertools" => "cycle",
            name => name,
        };
        let result = self.summarised(node, name, arguments);
        match name {
            _ if module.starts_with("numpy") => return self.arrays(node, name, &first, result),
            _ if among(ITERATORS, name) => self.mark(node, &result, Nature::Iterator),
            "defaultdict" => self.mark(node, &result, Nature::DefaultDict),
            _ => {}
        }
        result
    }

    /// Takes `result` for what numpy's function `name` makes of `first`.
    fn arrays(&mut self, node: &Node, name: &str, first: &Objects, result: Objects) -> Objects {
        if name != "tolist" {
            self.mark(node, &result, Nature::Array);
        }
        if among(VIEWS, name) { &result | &self.those(first, Nature::Array) } else { result }
    }

    pub(super) fn call_method(&mut self, node: &Node, receiver: Obj, name: &str, arguments: &[Argument]) -> Objects {
        let this = Objects::from([receiver]);
        let is_array = self.natures.contains(&(receiver, Nature::Array));
        let result = match *self.flow.object(receiver) {
            Object::Random => {
                self.note(node, Event::Draw);
                self.summarised(node, name, arguments)
            }
            Object::Library(_) => self.summarised(node, name, arguments),
            // `@name.setter`
            Object::Function(_) => return &this | &passed(arguments),
            _ if name == "copy" || name == "_replace" => self.copies(node, &this, false, &mut FxHashMap::default()),
            _ => self.summarised(node, name, &[&[Argument::of(this.clone())], arguments].concat()),
        };
        let draws_array = *self.flow.object(receiver) == Object::Random && !among("choices sample", name);
        if is_array || draws_array { self.arrays(node, name, &this, result) } else { result }
    }

    /// A call of something that the library made. Of a `partial`, the model's own functions are called apart.
    pub(super) fn call_made(&mut self, node: &Node, callee: Obj, arguments: &[Argument]) -> Objects {
        let mut result = Objects::new();
        for function in self.get(Place::Field(callee, "func".into())) {
            if matches!(self.flow.object(function), Object::Library(_) | Object::Method(..)) {
                let fixed = Argument::of(self.get(Place::Field(callee, "args".into())));
                result.extend(self.call(node, function, &[&[fixed], arguments].concat()));
            }
        }
        if self.flow.events(node).iter().all(|event| !matches!(event, Event::Library(_))) {
            result.extend(self.summarised(node, "", arguments));
        }
        result
    }

    fn summarised(&mut self, node: &Node, name: &str, arguments: &[Argument]) -> Objects {
        let passed = passed(arguments);
        let sources: Objects = match among("add append appendleft insert heappush setdefault get", name) {
            true => arguments.iter().take(1).flat_map(|argument| &argument.values).copied().collect(),
            false => passed.clone(),
        };
        let mut items = if among("get pop setdefault values", name) {
            self.items(node, &sources)
        } else {
            self.iterate(node, &sources)
        };
        if !among(SHALLOW, name) {
            self.read_deeply(node, &passed);
        }
        let ignored =
            if among(TEXTS, name) { "__init__ __post_init__" } else { "__init__ __post_init__ __str__ __repr__" };
        let computed = match name {
            "len" => self.special_methods(node, &passed, |name| name == "__len__"),
            _ if among(SHALLOW, name) => Objects::new(),
            _ if among(COMPARES, name) => {
                self.special_methods(node, &(&passed | &items), |name| among(COMPARING, name));
                Objects::new()
            }
            _ => self.special_methods(node, &(&passed | &items), |name| !among(ignored, name)),
        };
        let callable = |object: &Obj| {
            matches!(
                self.flow.object(*object),
                Object::Function(_) | Object::Bound(..) | Object::Class(_) | Object::Method(..)
            )
        };
        let callables: Objects = passed.iter().copied().filter(callable).collect();
        let mut results = Objects::new();
        if !among("add append choice insert isinstance wraps", name) {
            let values = Argument::of(if name == "partial" { passed.clone() } else { items.clone() });
            for &callee in &callables {
                match self.flow.object(callee).clone() {
                    Object::Method(receiver, method) => {
                        results.extend(self.items(node, &[receiver].into()));
                        if among(CHANGES, &method) {
                            self.change(node, &method, &[receiver].into(), &items, &items);
                        }
                    }
                    Object::Class(_) if !among("map defaultdict", name) => {}
                    _ => results.extend(self.call(node, callee, &[values.clone(), values.clone(), values.clone()])),
                }
            }
        }
        if among("map starmap", name) {
            let library = passed
                .iter()
                .filter_map(|&it| if let Object::Library(var) = self.flow.object(it) { Some(*var) } else { None });
            let each = [Argument::of(std::mem::take(&mut items))];
            items.extend(library.collect::<Vec<_>>().into_iter().flat_map(|var| self.call_library(node, var, &each)));
        }
        if name == "sum" {
            items.retain(|&item| *self.flow.object(item) != Object::Text);
        }
        if among("map starmap reduce accumulate defaultdict", name) {
            items.extend(results);
        }
        let rest: Objects = arguments
            .iter()
            .skip(1)
            .filter(|argument| argument.keyword() != Some("key"))
            .flat_map(|it| &it.values)
            .copied()
            .collect();
        if among(CHANGES, name) {
            self.change(node, name, arguments.first().map_or(&rest, |first| &first.values), &rest, &items);
        }
        let mut result: Objects =
            passed.iter().copied().filter(|&it| matches!(self.flow.object(it), Object::Foreign { .. })).collect();
        let acts = |event: &Event| matches!(event, Event::Call(_) | Event::Draw | Event::Write(_));
        if among("chain cycle islice iter", name) || (among(ITERATORS, name) && self.flow.events(node).iter().any(acts))
        {
            // Whatever uses it up must not be sliced away.
            result.extend(self.one(Object::Generator(node.id)));
        }
        let several = arguments.iter().any(|argument| argument.keyword().is_some_and(|name| among("size axis", name)));
        match name {
            _ if among(NUMBERS, name) && !several => {}
            _ if among(DRAWS, name)
                && !several
                && arguments.len() < 3
                && (name != "rand" && name != "random" || arguments.is_empty()) => {}
            _ if among(TEXTS, name) => result.extend(self.one(Object::Text)),
            "get" | "pop" | "setdefault" => {
                result.extend(items);
                result.extend(arguments.iter().skip(2).flat_map(|default| &default.values));
            }
            _ if among(PICKS, name)
                && !several
                && (name != "choice" || arguments.len() == 1 || arguments[1].keyword().is_some()) =>
            {
                result.extend(items.into_iter().chain(computed));
                if arguments.len() > 1 && among("max min next reduce sum", name) {
                    result.extend(rest);
                    result.extend(
                        arguments[0]
                            .values
                            .iter()
                            .filter(|_| name.starts_with('m') && arguments[1].keyword().is_none()),
                    );
                }
            }
            _ if among(CHANGES, name) && name != "popitem" => {}
            _ => result.extend(self.container(node, name, arguments, items, callables)),
        }
        result
    }

    fn change(&mut self, node: &Node, name: &str, containers: &Objects, others: &Objects, items: &Objects) {
        for &container in containers {
            let object = self.flow.object(container);
            if object.is_container() || matches!(object, Object::Instance(..)) {
                self.note(node, Event::Write(Place::Items(container)));
                if among("extend extendleft update", name) {
                    self.put_item(container, None, items);
                } else if among("add append appendleft insert heappush heapreplace insort setdefault", name) {
                    self.put_item(container, None, others);
                }
            }
        }
    }

    fn container(
        &mut self,
        node: &Node,
        name: &str,
        arguments: &[Argument],
        items: Objects,
        callables: Objects,
    ) -> Objects {
        let made = self.number(Object::Made(node.id, 0));
        let mut result = Objects::from([made]);
        let inside = match name {
            _ if among(COPIES, name) && name != "dict" => items,
            "map" => items,
            "zip" | "enumerate" | "items" => {
                let mut columns: Vec<_> =
                    arguments.iter().map(|argument| self.iterate(node, &argument.values)).collect();
                match name {
                    "enumerate" => columns.insert(0, Objects::new()),
                    "items" => {
                        columns.push(arguments.first().map(|dict| self.items(node, &dict.values)).unwrap_or_default())
                    }
                    _ => {}
                }
                self.tuple(node, &columns)
            }
            "dict" | "fromkeys" | "repeat" | "SimpleNamespace" | "" => {
                for (keyword, argument) in arguments.iter().filter_map(|argument| Some((argument.keyword()?, argument)))
                {
                    self.put(Place::Field(made, keyword.into()), &argument.values);
                }
                result.extend(callables);
                let pairs = if name == "dict" { self.items(node, &items) } else { Objects::new() };
                let whole = arguments.iter().enumerate().filter(|(index, it)| {
                    it.keyword().is_some() || (*index > 0 && name != "dict") || !among("dict fromkeys", name)
                });
                whole.flat_map(|(_, argument)| &argument.values).copied().chain(items).chain(pairs).collect()
            }
            _ => {
                // The rows of an array, the tuples of `product`, the values of `defaultdict(list)`.
                let is = |objects: &Objects, test: &dyn Fn(&Object) -> bool| {
                    objects.iter().any(|&it| test(self.flow.object(it)))
                };
                let nested = match name {
                    "defaultdict" => is(
                        &passed(arguments),
                        &|it| matches!(it, &Object::Library(var) if !among("int float bool", self.tree.name(var))),
                    ),
                    _ if among(ARRAYS, name) || among(DRAWS, name) => {
                        is(&items, &Object::is_container)
                            || is(&passed(arguments), &|it| matches!(it, Object::Tuple(_)))
                            || (name == "rand" && arguments.len() > 1)
                            || (name != "array" && is(&passed(arguments), &Object::is_container))
                    }
                    _ => true,
                };
                let (inner, deeper) = (self.number(Object::Made(node.id, 1)), self.items(node, &items));
                self.put_item(inner, None, &(&items | &deeper));
                result.extend(callables);
                let copied = |it: &Obj| name == "array" && self.flow.object(*it).is_container();
                items.into_iter().filter(|it| !copied(it)).chain(nested.then_some(inner)).collect()
            }
        };
        self.put_item(made, None, &inside);
        result
    }

    /// The name of the attribute may be any.
    fn any_field(&mut self, node: &Node, name: &str, arguments: &[Argument]) -> Objects {
        let mut found = passed(arguments.get(2..).unwrap_or_default());
        let stored = found.clone();
        for &object in arguments.first().into_iter().flat_map(|first| &first.values) {
            let class = if let Object::Instance(_, class) = *self.flow.object(object) { class } else { object };
            for place in [self.flow.inside(object), self.flow.inside(class)].concat() {
                let Place::Field(_, field) = place else { continue };
                found.extend(self.attribute(node, object, &field));
                if name == "setattr" {
                    self.put(Place::Field(object, field.clone()), &stored);
                    self.note(node, Event::Write(Place::Field(object, field)));
                }
            }
        }
        found
    }

    fn copies(&mut self, node: &Node, originals: &Objects, deep: bool, done: &mut FxHashMap<Obj, Obj>) -> Objects {
        let copy = |&original: &Obj| {
            if let Some(&copy) = done.get(&original) {
                return copy;
            }
            let copy = match *self.flow.object(original) {
                Object::Instance(_, class) => self.number(Object::Instance(node.id, class)),
                ref other if other.is_container() => self.number(Object::Made(node.id, done.len().min(1) as u8)),
                _ => return original,
            };
            done.insert(original, copy);
            self.note(node, Event::Read(Place::Items(original)));
            for place in self.flow.inside(original).to_vec() {
                let held = self.get(place.clone());
                let held = if deep { self.copies(node, &held, deep, done) } else { held };
                match &place {
                    Place::Field(_, name) => self.put(Place::Field(copy, name.clone()), &held),
                    _ => self.put_item(copy, None, &held),
                }
                self.note(node, Event::Read(place));
            }
            copy
        };
        originals.iter().map(copy).collect()
    }
}

fn passed(arguments: &[Argument]) -> Objects {
    arguments.iter().flat_map(|argument| &argument.values).copied().collect()
}
