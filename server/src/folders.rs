//! The walk that looks for programs, for the command line and for the editor.

use std::path::Path;

use walkdir::{DirEntry, WalkDir};

const BUILD_FOLDERS: &[&str] = &["node_modules", "target"];

/// Everything inside a folder, in order of name, but for what is hidden or made by build tools.
pub(crate) fn walk(folder: &Path) -> impl Iterator<Item = walkdir::Result<DirEntry>> {
    WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(|entry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || BUILD_FOLDERS.contains(&&*name))
    })
}
