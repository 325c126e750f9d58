//! Embeds every `.game` file under `games/`, so that the binary works from any folder, and decides whether
//! rules can be compiled to machine code.
#![allow(
    clippy::disallowed_methods,
    clippy::disallowed_macros,
    reason = "a build script runs on the machine that builds"
)]

use std::fmt::Write;
use std::path::Path;
use std::{env, fs, io};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=games");
    println!("cargo::rustc-check-cfg=cfg(jit)");
    let is_wasm = env::var("CARGO_CFG_TARGET_FAMILY").is_ok_and(|families| families.contains("wasm"));
    if env::var_os("CARGO_FEATURE_NATIVE").is_some() && !is_wasm {
        println!("cargo::rustc-cfg=jit");
    }
    let mut table = String::from("&[\n");
    for folder in ["paper", "classics", "partizan"] {
        let entries = fs::read_dir(Path::new("games").join(folder))?;
        let mut names =
            entries.map(|entry| Ok(entry?.file_name().display().to_string())).collect::<io::Result<Vec<_>>>()?;
        names.sort();
        for name in names.iter().filter(|name| name.ends_with(".game")) {
            let path = format!("games/{folder}/{name}");
            writeln!(table, "({path:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\", {path:?}))),")?;
        }
    }
    fs::write(Path::new(&env::var("OUT_DIR")?).join("shipped.rs"), table + "]")?;
    Ok(())
}
