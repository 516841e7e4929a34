//! Where a piece of source stands for its author: in a file, in a notebook's cell, or wherever a marker says.

use std::ops::Range;

use foregone_lang::SourceFile;

/// The Python package gathers a function and its helpers into one text, each below a line `#line 12 NAME`.
const MARKER: &str = "\n#line ";

/// A stretch of a file whose lines are numbered together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Page {
    pub name: String,
    pub bytes: Range<usize>,
    pub first_line: usize,
}

impl Page {
    pub fn around(file: &SourceFile, at: u32) -> Self {
        let SourceFile { name, text, cells } = file;
        let cell = cells.partition_point(|&start| start <= at);
        let Some(index) = cell.checked_sub(1) else {
            let whole = || Self { name: name.clone(), bytes: 0..text.len(), first_line: 1 };
            return Self::marked(text, at as usize).unwrap_or_else(whole);
        };
        let end = cells.get(cell).map_or(text.len(), |&next| next as usize);
        Self { name: format!("{name}, cell {cell}"), bytes: cells[index] as usize..end, first_line: 1 }
    }

    fn marked(text: &str, at: usize) -> Option<Self> {
        let marker = text[..at].rfind(MARKER).filter(|_| text.starts_with(MARKER))? + MARKER.len();
        let (line, _) = text[marker..at].split_once('\n')?;
        let (number, name) = line.split_once(' ')?;
        Some(Self {
            name: name.to_owned(),
            bytes: marker + line.len() + 1..text.len(),
            first_line: number.parse::<u32>().ok()? as usize,
        })
    }

    pub fn line(&self, file: &SourceFile, at: u32) -> usize {
        self.first_line + file.text[self.bytes.start..at as usize].matches('\n').count()
    }
}
