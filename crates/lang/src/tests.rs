use std::path::Path;

use crate::bytecode::{Argument, Function, Op, Operand, Program, Register};
use crate::syntax::{Tree, file, parse, prelude};
use crate::{Entry, Error, Kind, Model, Source};

fn load(text: &str, entry: &str, arguments: &[&str]) -> Result<Model, Error> {
    let source = Source::Text { name: "model.py".into(), text: text.into(), folder: None };
    let entry = if entry.is_empty() { Entry::Automatic } else { Entry::parse(entry) };
    crate::load(&source, &entry, arguments).inspect(|model| check(&model.program))
}

fn message(text: &str) -> String {
    load(text, "", &[]).expect_err("the model is refused").to_string()
}

/// The invariants at the top of `bytecode.rs`.
fn check(program: &Program) {
    for function in &program.functions {
        let last = function.code.len() - 1;
        let mut loops: Vec<(usize, usize)> = Vec::new();
        for (pc, instruction) in function.code.iter().enumerate() {
            assert_eq!(matches!(instruction.op, Op::Return(_)), pc == last, "{function}");
            let mut targets: Vec<_> = instruction.handler.iter().map(|(target, _)| *target).collect();
            match instruction.op {
                Op::Loop { latch, .. } => {
                    assert!(loops.last().is_none_or(|&(_, outer)| (latch as usize) < outer), "{function}");
                    loops.push((pc, latch as usize));
                }
                Op::Jump(target) if loops.last().is_some_and(|&(_, latch)| latch == pc) => {
                    assert_eq!(loops.pop(), Some((target as usize, pc)), "{function}");
                }
                Op::Jump(target) | Op::Next { done: target, .. } => targets.push(target),
                Op::Branch { then, otherwise, .. } => targets.extend([then, otherwise]),
                _ => {}
            }
            for target in targets.into_iter().map(|target| target as usize) {
                let mut skipped = function.code[pc + 1..target].iter();
                assert!(
                    !skipped.any(|it| matches!(it.op, Op::Loop { latch, .. } if latch as usize >= target)),
                    "{function}"
                );
                assert!(target <= last, "{function}");
            }
            check_operands(program, function, &instruction.op);
        }
        assert!(loops.is_empty(), "{function}");
    }
}

fn check_operands(program: &Program, function: &Function, op: &Op) {
    match op {
        Op::MakeFunction { function: made, captures, defaults, .. } => {
            let made = &program.functions[made.0 as usize];
            assert_eq!(made.captures as usize, captures.len());
            assert_eq!(made.parameters.iter().filter(|parameter| parameter.has_default).count(), defaults.len());
            captures.iter().for_each(|cell| assert!(is_cell(function, *cell), "{function}"));
        }
        Op::LoadCell { cell, .. } | Op::StoreCell { cell, .. } => assert!(is_cell(function, *cell), "{function}"),
        Op::Call { arguments, .. } => {
            let cell =
                |it: &Argument| matches!(it, Argument::Positional(Operand::Register(it)) if is_cell(function, *it));
            assert!(!arguments.iter().any(cell), "{function}");
        }
        Op::Yield(_) => assert!(function.generator, "{function}"),
        Op::Refuse { message, .. } => {
            assert!(!function.library || &*function.name == "<refuse>", "{message} in {function}")
        }
        _ => {}
    }
}

fn is_cell(function: &Function, register: Register) -> bool {
    let first = function.parameters.len() as u32;
    (first..first + function.captures).contains(&register.0)
        || function.code.iter().any(|instruction| matches!(instruction.op, Op::MakeCell { to, .. } if to == register))
}

#[test]
fn every_model_among_the_cases_keeps_the_invariants() {
    let mut checked = 0;
    for folder in std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/cases")).unwrap() {
        for path in std::fs::read_dir(folder.unwrap().path()).into_iter().flatten().map(|entry| entry.unwrap().path()) {
            let text = std::fs::read_to_string(&path).unwrap_or_default();
            let names = text.lines().filter_map(|line| line.strip_prefix("def ")?.split('(').next());
            for entry in names.map(Entry::parse).chain([Entry::Automatic]) {
                checked += crate::load(&Source::File(path.clone()), &entry, &[]).map_or(0, |model| {
                    check(&model.program);
                    1
                });
            }
        }
    }
    assert!(checked > 100);
}

#[test]
fn the_library_is_cut_where_its_statements_start() {
    use ruff_text_size::Ranged;
    for (name, text) in prelude::MODULES.iter() {
        let body = parse::module(text, 0).unwrap();
        let starts: Vec<_> = body.iter().skip(1).map(|statement| statement.start().to_usize()).collect();
        let cuts: Vec<_> = prelude::statements(text).into_iter().map(|(range, _)| range.start).collect();
        assert_eq!(starts, cuts, "{name}");
    }
}

#[test]
fn the_whole_library_lowers_with_every_name_found() {
    let mut tree = Tree::new(file::prepare("model.py".into(), "").unwrap(), None).unwrap();
    let mut lines = String::new();
    for (module, text) in prelude::MODULES.iter() {
        let methods = text.lines().filter_map(|line| line.strip_prefix("    def ")?.split('(').next());
        lines.extend(methods.map(|method| format!("    x.{method}\n")));
        if let Some(id) = tree.find_module(module, false) {
            lines += &format!("    import {module}\n");
            lines.extend(
                tree.names(id)
                    .iter()
                    .filter(|name| !name.starts_with('_'))
                    .map(|name| format!("    {module}.{name}\n")),
            );
        }
    }
    let model = load(
        &format!("def play(x=0):\n{lines}    match x:\n        case [a, *b] | {{1: a, **b}} | int(a, b): pass\n"),
        "",
        &[],
    );
    assert!(model.unwrap().program.functions.len() > 600);
}

#[test]
fn a_small_model_loads_little_of_the_library() {
    let model = load("from random import randint\ndef play():\n    return randint(1, 6) % 2\n", "", &[]).unwrap();
    let names: Vec<_> = model.program.functions.iter().map(|function| &*function.name).collect();
    assert!(names.contains(&"randrange") && !names.contains(&"shuffle") && !names.contains(&"format"));
}

#[test]
fn deep_and_long_code_is_refused_or_lowered() {
    let play = |value: String| format!("def play():\n    x = 1\n    return {value}\n");
    for piece in ["-", "not ", "x ** ", "x + ", "lambda: ", "x if x else ", "[", "lambda a, b: "] {
        assert!(message(&play(piece.repeat(50_000) + "x")).contains("nested too deeply"), "{piece}");
    }
    for suffix in [".a", "()", "[0]"] {
        assert!(message(&play(format!("x{}", suffix.repeat(100_000)))).contains("nested too deeply"), "{suffix}");
    }
    assert!(message(&format!("x = 1\nif x: pass\n{}", "elif x: pass\n".repeat(50_000))).contains("nested too deeply"));
    assert!(message(&"x = 1\n".repeat(200_000)).contains("1 MiB"));
    for piece in ["x + ", "-", "x if x else "] {
        load(&play(piece.repeat(900) + "x"), "", &[]).unwrap();
    }
    load(&play("x or ".repeat(20_000) + "x"), "", &[]).unwrap();
}

#[test]
fn the_analysis_of_a_chain_of_attributes_ends() {
    load("def play(node=[]):\n    while node:\n        node = node.next\n    return 1\n", "", &[]).unwrap();
}

#[test]
fn misplaced_statements_are_syntax_errors() {
    for text in [
        "return 1",
        "break",
        "def f():\n    continue",
        "yield 1",
        "def f(a, a): pass",
        "def f():\n    nonlocal x\n    x = 1",
    ] {
        assert!(message(text).starts_with("syntax error"), "{text}");
    }
}

#[test]
fn the_kind_follows_the_calls_that_the_entry_reaches() {
    let text = "from foregone import *\nfrom random import randint\n\
        def count(): return each([1, 2])\n\
        def score():\n    roll = randint(1, 6)\n    return maximize([roll, 3])\n\
        def mixed(): return count() + score()\n";
    let (count, score) = (load(text, "count", &[]).unwrap(), load(text, "score", &[]).unwrap());
    assert_eq!((count.kind, count.chance), (Kind::Count, false));
    assert_eq!((score.kind, score.maximizes, score.sees), (Kind::Score, true, vec!["roll".into()]));
    let Err(Error::Fault { fault, .. }) = load(text, "mixed", &[]) else { panic!("kinds are mixed") };
    assert_eq!(fault.places.len(), 2);
}

#[test]
fn settings_are_what_is_used_and_not_given() {
    let text = "A = 2\nB = A * 3\nUNUSED = 1\ndef play(n=1/3, m=5):\n    return n + m + B\n";
    let model = load(text, "", &["m", "UNUSED"]).unwrap();
    let settings: Vec<_> = model.settings.iter().map(|it| (&*it.name, &*it.text, it.value.is_some())).collect();
    assert_eq!(settings, [("n", "1/3", true), ("A", "2", true), ("B", "A * 3", false)]);
    assert!(matches!(load(text, "", &["other"]), Err(Error::Usage { .. })));
}

#[test]
fn a_notebook_loses_its_magics_and_keeps_its_lines() {
    let notebook = r#"{"cells": [{"cell_type": "code", "source": ["%%bash\n", "ls"]}, {"cell_type": "markdown", "source": "x"},
        {"cell_type": "code", "source": "!pip list\r\n%time x = (5\n % 2)\nlen?"}]}"#;
    let file = file::prepare("a.ipynb".into(), notebook).unwrap();
    assert_eq!((&*file.text, file.cells), ("\n\npass\nx = (5\n % 2)\npass\n", vec![0, 2]));
}
