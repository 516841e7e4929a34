#![no_main]

use std::time::Duration;

use foregone::report::{Format, Report, Style};
use foregone::{Cases, Entry, Error, Limits, Model, Numbers, Question, ROUGH, Run, Sampling, Show, Source};

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Err(error) = answer(text) {
        drop(error.to_string());
    }
});

/// The length of the text picks the question, so that any model is a seed and a comment changes what is asked.
fn answer(text: &str) -> Result<(), Error> {
    let run = Run::new(Limits { threads: Some(1), memory: Some(256 << 20), time: Some(Duration::from_millis(300)) })?;
    let source = Source::Text { name: "model.py".into(), text: text.into(), folder: None };
    let model = Model::compile(&source, &Entry::Automatic, Cases::default(), &run)?;
    let mut question = Question::default();
    match text.len() % 8 {
        0 => return model.simulate(Sampling::new(100, Some(0)), &question, &run).map(drop),
        1 => question.options.numbers = ROUGH,
        2 => question.options.numbers = Numbers::Modulo(1_000_000_007_u32.into()),
        3 => question.options.distribution = true,
        4 => question.show = Some(Show::Line),
        5 => question.without.push("wide-keys"),
        _ => {}
    }
    let answers = model.solve(&question, &run)?;
    let report = Report { model: &model, question: &question, answers: &answers };
    report.write(Format::Text, Style { terminal: Some(80) }, &mut Vec::new()).expect("memory can be written to");
    Ok(())
}
