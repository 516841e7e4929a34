//! Prints the bytecode of a model: `bytecode FILE [ENTRY] [ARGUMENT...]`, with `-` for the automatic entry.

use foregone_lang::{Entry, Error, Source};

fn main() {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let Some((file, rest)) = words.split_first() else {
        return eprintln!("usage: bytecode FILE [ENTRY] [ARGUMENT...]");
    };
    let entry = rest.first().filter(|entry| *entry != "-").map_or(Entry::Automatic, |entry| Entry::parse(entry));
    let arguments: Vec<_> = rest.iter().skip(1).map(String::as_str).collect();
    let start = std::time::Instant::now();
    match foregone_lang::load(&Source::File(file.into()), &entry, &arguments) {
        Ok(model) => {
            let (elapsed, functions) = (start.elapsed(), model.program.functions.len());
            let settings: Vec<_> = model.settings.iter().map(|setting| &setting.name).collect();
            print!("entry {}, {:?}, sees {:?}, settings {settings:?}, ", model.entry, model.kind, model.sees);
            println!("{functions} functions in {elapsed:?}\n{:?}\n{}", model.trial, model.program);
        }
        Err(Error::Fault { fault, sources }) => {
            let span = fault.places[0].0;
            println!("{}:{}: {} ({:?})", sources.file(span).name, sources.locate(span), fault.message, fault.help);
        }
        Err(usage) => println!("{usage:?}"),
    }
}
