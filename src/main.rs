//! The `grundy` program.

#[cfg(not(target_family = "wasm"))]
fn main() -> std::process::ExitCode {
    grundy::main()
}

/// WebAssembly has no terminal, so only the library is of use there.
#[cfg(target_family = "wasm")]
fn main() {}
