//! The shipped games. A file is parsed only when one of its names is wanted, which keeps start-up short.

use std::sync::LazyLock;

use indexmap::IndexMap;

use crate::syntax::scan;

/// The path and the text of each file in `games/`, as the build script has embedded them.
pub(crate) const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/shipped.rs"));

/// For each public name, the index of its file in [`FILES`]. A shipped declaration is public exactly when it has help
/// text, so the names are found without parsing: they are on the lines below those that start with `##`.
pub(crate) static PUBLIC: LazyLock<IndexMap<&'static str, usize>> = LazyLock::new(|| {
    let mut names = IndexMap::new();
    for (file, (_, text)) in FILES.iter().enumerate() {
        for (above, line) in text.lines().zip(text.lines().skip(1)) {
            if above.starts_with("##") {
                names.extend(scan::declared_names(line).map(|name| (name, file)));
            }
        }
    }
    names
});
