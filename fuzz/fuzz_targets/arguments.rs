#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    // `@` would read files, and a second sweep or a long one would only be slow.
    let is_long_sweep =
        |word: &str| word.contains("..") && (word.len() > 9 || word.contains(['e', 'E', '*', 'x', 'X']));
    if !text.contains('@') && text.matches("..").count() < 2 && !text.lines().any(is_long_sweep) {
        if let Err(error) = foregone::Cases::parse(&text.lines().collect::<Vec<_>>(), None) {
            drop(error.to_string());
        }
    }
});
