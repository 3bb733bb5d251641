//! The walk that looks for programs, for the command line and for the editor.

use std::path::Path;

use walkdir::{DirEntry, WalkDir};

/// Everything inside a folder, in order of name, but for what is hidden or named in `skipped`.
pub(crate) fn walk(
    folder: &Path,
    skipped: &[&str],
) -> impl Iterator<Item = walkdir::Result<DirEntry>> {
    WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(|entry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || skipped.contains(&&*name))
    })
}
