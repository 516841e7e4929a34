//! Small pieces of English for messages.

use std::borrow::Cow;

/// `1234567` as `1,234,567`.
pub fn thousands(number: u64) -> String {
    let digits = number.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// `1 state`, `1,200 states`.
pub fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", thousands(number), if number == 1 { "" } else { "s" })
}

/// `a`, `a and b`, `a, b and c`.
pub fn listed(items: impl IntoIterator<Item = impl ToString>) -> String {
    let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    match items.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => items.concat(),
    }
}

/// In the binary units that `--max-memory` reads.
pub fn bytes(count: usize) -> String {
    match count >> 20 {
        0 => format!("{} KB", count >> 10),
        megabytes @ ..1024 => format!("{megabytes} MB"),
        megabytes => format!("{:.1} GB", megabytes as f64 / 1024.0),
    }
}

/// `text` on one line of at most `most` characters, safe to print.
pub fn brief(text: &str, most: usize) -> String {
    let mut words = text.split_whitespace().flat_map(|word| " ".chars().chain(word.chars())).skip(1);
    let mut line: String = words.by_ref().take(most).collect();
    if words.next().is_some() {
        line.pop();
        line.push('…');
    }
    printable(&line).into_owned()
}

/// `text` with its control characters escaped, so that it cannot drive a terminal.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(char::is_control) {
        return text.into();
    }
    let escape = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.to_string() };
    text.chars().map(escape).collect::<String>().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn phrases() {
        assert_eq!(counted(1, "state"), "1 state");
        assert_eq!(counted(1_234_567, "state"), "1,234,567 states");
        assert_eq!(listed(["a", "b", "c"]), "a, b and c");
        assert_eq!(brief("[1,\n   2, 3]", 7), "[1, 2,…");
        assert_eq!(printable("\u{1b}[2J"), "\\u{1b}[2J");
    }
}
