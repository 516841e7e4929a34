#![no_main]

use std::time::Duration;

use foregone::{Cases, Entry, Limits, Model, Question, Run, Source};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let limits = Limits { threads: Some(1), memory: Some(256 << 20), time: Some(Duration::from_millis(200)) };
    let run = Run::new(limits).unwrap();
    let source = Source::Text { name: "model.py".into(), text: text.into(), folder: None };
    let model = Model::compile(&source, &Entry::Automatic, Cases::default(), &run);
    if let Err(error) = model.and_then(|model| model.solve(&Question::default(), &run)) {
        drop(error.to_string());
    }
});
