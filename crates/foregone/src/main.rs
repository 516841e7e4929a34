use std::process::ExitCode;

fn main() -> ExitCode {
    foregone::cli::main(std::env::args_os()).into()
}
