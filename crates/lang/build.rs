//! Lists the files of the prelude, so that a new one needs no edit of Rust code.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=prelude");
    let variable = |name| env::var_os(name).expect("Cargo sets this variable");
    let mut rows = Vec::new();
    list(&Path::new(&variable("CARGO_MANIFEST_DIR")).join("prelude"), &[], &mut rows)?;
    rows.sort();
    fs::write(Path::new(&variable("OUT_DIR")).join("prelude.rs"), format!("&[{}]", rows.join(",\n")))
}

fn list(folder: &Path, package: &[&str], rows: &mut Vec<String>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let name = if stem == "__init__" { package.to_vec() } else { [package, &[&stem]].concat() };
        if path.is_dir() {
            list(&path, &name, rows)?;
        } else if path.extension().is_some_and(|extension| extension == "py") {
            rows.push(format!("({:?}, include_str!({path:?}))", name.join(".")));
        }
    }
    Ok(())
}
