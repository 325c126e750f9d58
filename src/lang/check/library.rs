//! The shipped games. A file is parsed only when one of its names is wanted, which keeps start-up short.

use std::sync::LazyLock;

use indexmap::IndexMap;

use crate::syntax::scan;

/// The path and the text of each file.
pub(crate) const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/shipped.rs"));

/// The file of each public name. A shipped declaration is public exactly when it has help text.
pub(crate) static PUBLIC: LazyLock<IndexMap<&'static str, usize>> = LazyLock::new(|| {
    let mut names = IndexMap::new();
    for (file, (_, text)) in FILES.iter().enumerate() {
        let documented = text.lines().zip(text.lines().skip(1)).filter(|(above, _)| above.starts_with("##"));
        names.extend(documented.flat_map(|(_, line)| scan::declared_names(line)).map(|name| (name, file)));
    }
    names
});
