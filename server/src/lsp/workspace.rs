//! The programs in the editor's folders, open or not. A rename must reach those that consult
//! the renamed file. They are looked for only when a request needs them.

use std::path::PathBuf;

use problens_analysis::{Dialect, Disk};

/// A home directory opened as a folder must not stall the server.
const MAX_ENTRIES: usize = 20_000;
const MAX_BYTES: u64 = 32 << 20;

/// The files with a program's extension, outside hidden folders and those of build tools.
pub(super) fn program_paths(folders: &[PathBuf]) -> Vec<PathBuf> {
    let mut room = MAX_BYTES;
    let is_program = |path: &PathBuf| {
        let size = || path.symlink_metadata().ok().filter(|it| it.is_file()).map(|it| it.len());
        let left = Dialect::from_extension(path).and_then(|_| room.checked_sub(size()?));
        room = left.unwrap_or(room);
        left.is_some()
    };
    let entries = folders.iter().flat_map(|folder| Disk::walk(folder)).take(MAX_ENTRIES);
    entries.flatten().filter(is_program).collect()
}
