//! The library's source. It is cut into top-level statements by its lines, so that only those in use are parsed.

use std::ops::Range;

/// Each module's dotted name and text, in order of name.
pub const MODULES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/prelude.rs"));

#[derive(Debug, PartialEq, Eq)]
pub enum Purpose<'a> {
    Imports,
    /// A function, a class or an assignment to these names.
    Defines(Vec<&'a str>),
    /// Any other statement, which runs whenever the module is used.
    Runs,
}

/// The top-level statements of a module, less its docstring.
pub fn statements(text: &str) -> Vec<(Range<usize>, Purpose<'_>)> {
    let mut found: Vec<(Range<usize>, Purpose)> = Vec::new();
    let (mut offset, mut quoted, mut decorated) = (0, false, None);
    for line in text.split_inclusive('\n') {
        let continues = ["else:", "elif ", "except ", "except:", "finally:"];
        let starts = !quoted && line.starts_with(|first: char| first.is_ascii_alphabetic() || "_@".contains(first));
        if starts && !continues.iter().any(|word| line.starts_with(word)) {
            let start = *decorated.get_or_insert(offset);
            if !line.starts_with('@') {
                if let Some((previous, _)) = found.last_mut() {
                    previous.end = start;
                }
                found.push((start..text.len(), purpose(line)));
                decorated = None;
            }
        }
        if line.as_bytes().contains(&b'"') {
            quoted ^= line.matches("\"\"\"").count() % 2 == 1;
        }
        offset += line.len();
    }
    found
}

fn purpose(line: &str) -> Purpose<'_> {
    let in_name = |character: char| character.is_ascii_alphanumeric() || character == '_';
    if line.starts_with("import ") || line.starts_with("from ") {
        return Purpose::Imports;
    }
    if let Some(rest) = line.strip_prefix("def ").or_else(|| line.strip_prefix("class ")) {
        return Purpose::Defines(rest.split(|character| !in_name(character)).take(1).collect());
    }
    let targets = line.split_inclusive(" = ").map_while(|target| target.strip_suffix(" = "));
    let names = targets.flat_map(|target| target.split(':').next().unwrap_or_default().split(", "));
    let names: Vec<_> = names.take_while(|name| name.chars().all(in_name)).collect();
    if names.is_empty() { Purpose::Runs } else { Purpose::Defines(names) }
}

/// The methods of a class that matter only if their names are used, each with all its definitions.
pub fn optional_methods(class: &str) -> Vec<(&str, Range<usize>)> {
    let mut members: Vec<(&str, Range<usize>)> = Vec::new();
    let (mut offset, mut decorated, mut others) = (0, None, String::new());
    for line in class.split_inclusive('\n') {
        let member = line
            .strip_prefix("    ")
            .filter(|rest| rest.starts_with(|it: char| it.is_ascii_alphabetic() || "_@".contains(it)));
        if let Some(member) = member {
            let start = *decorated.get_or_insert(offset);
            if !member.starts_with('@') {
                let name = member.strip_prefix("def ").and_then(|rest| rest.split('(').next()).unwrap_or_default();
                others.push_str(if name.is_empty() { member } else { "" });
                if members.last().is_none_or(|(last, _)| *last != name) {
                    members.last_mut().into_iter().for_each(|(_, range)| range.end = start);
                    members.push((name, start..class.len()));
                }
                decorated = None;
            }
        }
        offset += line.len();
    }
    // As in `__add__ = _refuse`, a method may be used under another name.
    members.retain(|(name, _)| !name.is_empty() && !name.starts_with("__") && !others.contains(&format!("= {name}\n")));
    members
}
