//! Which files the paths of `check` and `fmt` stand for.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use problens_analysis::source::{self, Database, Dialect, File};
use problens_syntax::Likeness;
use rustc_hash::FxHashSet;

use super::input::cannot_read;
use crate::folders::walk;

/// The given paths, with each folder replaced by the programs anywhere inside it.
pub(super) fn expand(paths: &[PathBuf]) -> Result<Vec<PathBuf>, String> {
    let mut programs = Vec::new();
    for path in paths {
        programs.extend(if path.is_dir() { in_folder(path)? } else { vec![path.clone()] });
    }
    Ok(programs)
}

/// The files that no other of them consults. Of files that consult each other, the first stays.
pub(super) fn roots(db: &Database, files: &[File]) -> Vec<File> {
    // A file loads at least as much as any that it consults, so this order has it first.
    let mut by_size = files.to_vec();
    by_size.sort_by_key(|&file| Reverse(source::files(db, file).len()));
    let (mut loaded, mut roots) = (FxHashSet::<File>::default(), FxHashSet::default());
    for file in by_size {
        if !loaded.contains(&file) {
            roots.insert(file);
            loaded.extend(source::files(db, file));
        }
    }
    files.iter().copied().filter(|file| roots.remove(file)).collect()
}

fn in_folder(folder: &Path) -> Result<Vec<PathBuf>, String> {
    let mut found = Vec::new();
    for entry in walk(folder) {
        let path = entry.map_err(|error| cannot_read(folder, &error))?.into_path();
        if path.is_file() && Dialect::from_extension(&path).is_some() {
            found.push((likeness(&path), path));
        }
    }
    found.retain(|(likeness, _)| *likeness != Likeness::Foreign);
    if found.iter().any(|(likeness, _)| *likeness == Likeness::Unclear) {
        keep_parts_of_models(&mut found);
    }
    if found.is_empty() {
        return Err(format!("there is no Probalog or ProbLog program in {}", folder.display()));
    }
    Ok(found.into_iter().map(|(_, path)| path).collect())
}

fn likeness(path: &Path) -> Likeness {
    match source::read_bytes(path).map(|bytes| source::decode(&bytes)) {
        Ok(Ok(text)) => Likeness::of(path, &text),
        Ok(Err(_)) if path.extension().is_some_and(|it| it != "problog" && it != "probalog") => {
            Likeness::Foreign
        }
        // The command will say why it cannot be read.
        _ => Likeness::Ours,
    }
}

/// A file of plain rules is ours only if it is loaded together with one that plainly is.
fn keep_parts_of_models(found: &mut Vec<(Likeness, PathBuf)>) {
    let mut db = Database::default();
    let files: Vec<_> = found.iter().map(|(_, path)| db.read(path, None).ok()).collect();
    let is_ours = |file: &File| Likeness::of(file.path(&db), file.text(&db)) == Likeness::Ours;
    let programs = files.iter().flatten().map(|&root| source::files(&db, root));
    let parts: FxHashSet<_> = programs.filter(|it| it.iter().any(is_ours)).flatten().collect();
    let mut is_part = files.iter().map(|file| file.is_none_or(|file| parts.contains(&file)));
    found.retain(|_| is_part.next() == Some(true));
}
