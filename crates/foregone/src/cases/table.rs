//! A CSV table of cases, as people and spreadsheets save it.

use csv::{Reader, ReaderBuilder, StringRecord};
use dashu_ratio::RBig;
use rustc_hash::FxHashMap;

use super::{Cases, argument, check_count, is_name, read_text};
use crate::{Datum, Error, words};

const DELIMITERS: [u8; 4] = *b",;\t|";
/// How many lines of title may stand above the header.
const MAX_TITLE_ROWS: usize = 20;

/// One case for each row, under a header that holds the names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table(pub(super) Cases);

impl Table {
    /// Reads the file `name`, or standard input for `-`.
    pub fn read(name: &str) -> Result<Self, Error> {
        Self::parse(&read_text(name)?, if name == "-" { "standard input" } else { name })
    }

    /// `origin` names the table in messages.
    pub fn parse(text: &str, origin: &str) -> Result<Self, Error> {
        let headers = DELIMITERS.into_iter().rev().filter_map(|delimiter| Header::find(text, delimiter));
        let Some(header) = headers.max_by_key(|header| header.names().count()) else {
            return Err(Error::usage(format!("{origin} has no header"))
                .help("begin the table with a row of the arguments' names, such as `n,sides`"));
        };
        let mut cases = Cases { names: header.names().map(str::to_owned).collect(), distinct: vec![], order: vec![] };
        let mut places: FxHashMap<Box<str>, u32> = FxHashMap::default();
        let mut values = Values { decimal_commas: header.delimiter == b';', known: FxHashMap::default() };
        let (mut rows, mut row, mut key) = (Rows::new(text, header.delimiter), StringRecord::new(), String::new());
        while rows.next(&mut row) {
            if start(&row) <= start(&header.row) || cells(&row).eq(cells(&header.row)) {
                continue;
            }
            key.clear();
            cells(&row).for_each(|cell| key.extend([cell, "\0"]));
            let place = match places.get(key.as_str()) {
                Some(&place) => place,
                None => {
                    let refuse = |why| Error::usage(format!("{origin}, line {}: {why}", line(text, &row)));
                    cases.distinct.push(header.case(&row, &mut values).map_err(refuse)?);
                    *places.entry(key.as_str().into()).or_insert(cases.distinct.len() as u32 - 1)
                }
            };
            cases.order.push(place);
            check_count(cases.len())?;
        }
        if cases.order.is_empty() {
            return Err(Error::usage(format!("{origin} has no rows below its header")));
        }
        cases.with_unique_names().map(Self)
    }
}

/// The rows that are neither empty nor comments.
struct Rows<'a>(Reader<&'a [u8]>);

impl<'a> Rows<'a> {
    fn new(text: &'a str, delimiter: u8) -> Self {
        Self(ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes()))
    }

    fn next(&mut self, row: &mut StringRecord) -> bool {
        while self.0.read_record(row).expect("text in memory, in rows of any length, can be read") {
            // Not any `#`: a spreadsheet's `#DIV/0!` must not make its row vanish.
            if filled(row).next().is_some_and(|cell| cell != "#" && !cell.starts_with("# ") && !cell.starts_with("```"))
            {
                return true;
            }
        }
        false
    }
}

fn cells(row: &StringRecord) -> impl Iterator<Item = &str> {
    row.iter().map(str::trim)
}

fn filled(row: &StringRecord) -> impl Iterator<Item = &str> {
    cells(row).filter(|cell| !cell.is_empty())
}

fn start(row: &StringRecord) -> usize {
    row.position().map_or(0, |position| position.byte() as usize)
}

/// A row's position is the end of the row before it, so blank lines between them must be stepped over.
fn line(text: &str, row: &StringRecord) -> usize {
    let before = &text[..text.len() - text[start(row)..].trim_start_matches(['\r', '\n']).len()];
    before.matches('\n').count().max(before.matches('\r').count()) + 1
}

struct Header {
    delimiter: u8,
    row: StringRecord,
}

impl Header {
    /// The first row of several names, if only titles stand above it; failing that, the first single name.
    fn find(text: &str, delimiter: u8) -> Option<Self> {
        let (mut rows, mut row, mut single) = (Rows::new(text, delimiter), StringRecord::new(), None);
        for _ in 0..=MAX_TITLE_ROWS {
            if !rows.next(&mut row) {
                break;
            }
            let shape = (filled(&row).count(), filled(&row).all(is_name));
            match shape {
                (1, true) => single = single.or_else(|| Some(row.clone())),
                (1, false) => {}
                (_, true) => return Some(Self { delimiter, row }),
                (_, false) => break,
            }
        }
        single.map(|row| Self { delimiter, row })
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        filled(&self.row)
    }

    fn case(&self, row: &StringRecord, values: &mut Values) -> Result<Vec<Datum>, String> {
        let mut case = Vec::with_capacity(self.row.len());
        for column in 0..self.row.len().max(row.len()) {
            let [name, cell] = [&self.row, row].map(|row| row.get(column).unwrap_or_default().trim());
            match (name, cell) {
                ("", "") => {}
                // A data frame saves its row numbers in a first column without a name.
                ("", _) if column == 0 => {}
                ("", _) => {
                    let cell = words::brief(cell, 30);
                    return Err(format!("`{cell}` is under no name; a value that holds commas needs double quotes"));
                }
                _ => case.push(values.read(cell).map_err(|why| {
                    let unclosed = cell.starts_with(['(', '[', '{']) && !cell.ends_with([')', ']', '}']);
                    let why = if unclosed { "a value that holds commas needs double quotes" } else { &why };
                    format!("cannot read `{name}`: {}", words::brief(why, 200))
                })?),
            }
        }
        Ok(case)
    }
}

struct Values {
    decimal_commas: bool,
    /// Parsing Python costs far more than a copy.
    known: FxHashMap<String, Datum>,
}

impl Values {
    fn read(&mut self, cell: &str) -> Result<Datum, String> {
        if let Ok(number) = cell.parse::<i64>() {
            return Ok(Datum::Int(number.into()));
        }
        if let Some(value) = self.known.get(cell) {
            return Ok(value.clone());
        }
        let value = match self.parse(cell)? {
            // A data frame saves a column of whole numbers as `2.0` if it ever held a gap.
            Datum::Ratio(whole) if whole.is_int() && cell.ends_with('0') => Datum::Int(whole.into_parts().0),
            value => value,
        };
        self.known.insert(cell.to_owned(), value.clone());
        Ok(value)
    }

    fn parse(&self, cell: &str) -> Result<Datum, String> {
        if let Some(percent) = cell.strip_suffix('%').filter(|percent| !percent.contains('%')) {
            let share = self.parse(percent.trim())?.number().ok_or(format!("`{cell}` is not a percentage"))?;
            return Ok(Datum::Ratio(share / RBig::from(100)));
        }
        if let Some(size) = cell.strip_prefix('\u{2212}').filter(|size| !size.contains('\u{2212}')) {
            return self.parse(&format!("-{size}"));
        }
        let bracketed = cell.strip_prefix('(').and_then(|inner| inner.strip_suffix(')'));
        if let Some(size) = bracketed.filter(|inner| inner.parse::<f64>().is_ok()) {
            return Err(format!("`{cell}` is ambiguous; write -{size}, {size} or the tuple ({size},)"));
        }
        let digits = cell.trim_start_matches(['-', '+']);
        let is_mark = |c: char| matches!(c, ',' | '.' | ' ' | '\'' | '\u{a0}' | '\u{202f}');
        let groups: Vec<_> = digits.split(is_mark).collect();
        if groups.len() < 2
            || !groups.iter().all(|group| !group.is_empty() && group.bytes().all(|b| b.is_ascii_digit()))
        {
            return argument::literal(cell);
        }
        let thousands = groups[0].len() <= 3 && groups[1].len() == 3 && !groups[0].starts_with('0');
        match (groups.len(), digits[groups[0].len()..].chars().next()) {
            (2, Some(',')) if self.decimal_commas && !thousands => argument::literal(&cell.replace(',', ".")),
            (2, Some('.')) if !(self.decimal_commas && thousands) => argument::literal(cell),
            _ => Err(format!("`{cell}` is ambiguous; write a number as 1234.5, and a tuple as (1, 2)")),
        }
    }
}
