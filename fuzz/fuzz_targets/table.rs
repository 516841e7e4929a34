#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Err(error) = foregone::Table::parse(text, "cases.csv") {
        drop(error.to_string());
    }
});
