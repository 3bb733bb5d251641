//! How the files of a folder make up programs.

use std::cmp::Reverse;

use problens_syntax::Likeness;
use rustc_hash::FxHashSet;

use super::assembly;
use super::file::{Db, FileId};

/// The files that no other of them consults or learns from. Of files that consult each other, the first stays.
pub(crate) fn roots(db: &dyn Db, files: &[FileId]) -> Vec<FileId> {
    // A file loads at least as much as any that it consults, so this order has it first.
    let mut by_size = files.to_vec();
    by_size.sort_by_key(|&file| Reverse(assembly::files(db, file).len()));
    let examples = files.iter().flat_map(|&file| {
        assembly::example_files(db, file).iter().copied().filter(move |it| *it != file)
    });
    let (mut loaded, mut roots) = (examples.collect::<FxHashSet<_>>(), FxHashSet::default());
    for file in by_size {
        if !loaded.contains(&file) {
            roots.insert(file);
            loaded.extend(assembly::files(db, file));
        }
    }
    files.iter().copied().filter(|file| roots.remove(file)).collect()
}

/// The files that are loaded together with one that is plainly Probalog or ProbLog.
pub(crate) fn parts_of_models(db: &dyn Db, files: &[FileId]) -> FxHashSet<FileId> {
    let is_ours = |file: &FileId| Likeness::of(file.path(db), file.text(db)) == Likeness::Ours;
    let programs = files.iter().map(|&root| assembly::files(db, root));
    programs.filter(|program| program.iter().any(is_ours)).flatten().copied().collect()
}
