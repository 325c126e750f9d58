//! The `grundy` program.

fn main() -> std::process::ExitCode {
    grundy::main()
}
