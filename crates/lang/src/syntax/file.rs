//! Reading scripts and notebooks.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use serde_json::Value;

use crate::{Error, SourceFile};

/// A notebook holds its plots as well as its code.
const MAX_FILE: u64 = 64 << 20;

pub fn read(path: &Path) -> Result<SourceFile, Error> {
    let name = path.display().to_string();
    let mut text = String::new();
    match File::open(path).and_then(|file| file.take(MAX_FILE).read_to_string(&mut text)) {
        Ok(_) => prepare(name, &text),
        Err(error) if error.kind() == io::ErrorKind::InvalidData => {
            Err(Error::usage(format!("`{name}` is not UTF-8 text"), "save it as UTF-8"))
        }
        Err(error) => Err(Error::Usage { message: format!("cannot read `{name}`: {error}"), help: None }),
    }
}

/// The code of a file, with no byte order mark and with `\n` for every line end.
pub fn prepare(name: String, text: &str) -> Result<SourceFile, Error> {
    let text = text.trim_start_matches('\u{feff}');
    let unix = |text: &str| text.replace("\r\n", "\n").replace('\r', "\n");
    if !name.ends_with(".ipynb") {
        return Ok(SourceFile { name, text: unix(text).into(), cells: Vec::new() });
    }
    let wrong = |why: String| Error::usage(format!("`{name}` is not a notebook: {why}"), "save it again from Jupyter");
    let notebook: Value = serde_json::from_str(text).map_err(|error| wrong(error.to_string()))?;
    let all = notebook["cells"].as_array().ok_or_else(|| wrong("it has no list of cells".into()))?;
    let (mut code, mut cells) = (String::new(), Vec::new());
    for cell in all.iter().filter(|cell| cell["cell_type"] == "code") {
        let source = match &cell["source"] {
            Value::Array(lines) => lines.iter().filter_map(Value::as_str).collect(),
            other => other.as_str().unwrap_or_default().to_owned(),
        };
        cells.push(code.len() as u32);
        code += &without_magics(&unix(&source));
    }
    Ok(SourceFile { name, text: code.into(), cells })
}

/// Keeps the number of lines.
fn without_magics(cell: &str) -> String {
    let magic = cell.trim_start().strip_prefix("%%").and_then(|rest| rest.split_whitespace().next());
    let python = magic.is_none_or(|magic| ["time", "timeit", "capture", "prun"].contains(&magic));
    let lines = cell.lines().map(|line| {
        let code = line.trim_start();
        let indent = &line[..line.len() - code.len()];
        // `% n` and `!= n` continue an expression.
        let command = code.strip_prefix(['%', '!', '?']).is_some_and(|rest| !rest.starts_with([' ', '=', '(']))
            || code.starts_with("! ");
        let help =
            code.strip_suffix('?').is_some_and(|name| name.chars().all(|c| c.is_alphanumeric() || "._?".contains(c)));
        match code.strip_prefix("%time ") {
            _ if !python => "\n".to_owned(),
            Some(statement) => format!("{indent}{}\n", statement.trim_start()),
            None if command || help => format!("{indent}pass\n"),
            None => format!("{line}\n"),
        }
    });
    lines.collect()
}
