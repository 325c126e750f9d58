//! What `cargo install --git` needs of the repository.

use std::path::{Path, PathBuf};

use crate::support::root;

/// The packages with a binary in `folder`, found as Cargo finds them: it skips hidden folders and its own builds.
fn packages_with_a_binary(folder: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    if let Ok(manifest) = std::fs::read_to_string(folder.join("Cargo.toml"))
        && (manifest.contains("[[bin]]") || folder.join("src/main.rs").exists() || folder.join("src/bin").exists())
    {
        found.push(folder.to_owned());
    }
    for entry in folder.read_dir().unwrap().map(Result::unwrap) {
        let is_skipped = entry.file_name().to_string_lossy().starts_with('.') || entry.file_name() == "target";
        if entry.file_type().unwrap().is_dir() && !is_skipped {
            found.extend(packages_with_a_binary(&entry.path()));
        }
    }
    found
}

#[test]
fn only_one_package_has_a_binary_so_none_needs_naming() {
    assert_eq!(packages_with_a_binary(root()), [root()]);
}
