//! Which files the paths of `check` and `fmt` stand for.

use std::path::{Path, PathBuf};

use problens_analysis::{AnalysisHost, Dialect, Disk, FileSystem, decode};
use problens_syntax::Likeness;
use rustc_hash::FxHashSet;

use super::input::cannot_read;

/// The given paths, with each folder replaced by the programs anywhere inside it.
pub(super) fn expand(paths: &[PathBuf]) -> Result<Vec<PathBuf>, String> {
    let mut programs = Vec::new();
    for path in paths {
        programs.extend(if path.is_dir() { in_folder(path)? } else { vec![path.clone()] });
    }
    Ok(programs)
}

fn in_folder(folder: &Path) -> Result<Vec<PathBuf>, String> {
    let mut found = Vec::new();
    for entry in Disk::walk(folder) {
        let path = entry.map_err(|error| cannot_read(folder, &error))?;
        if path.is_file() && Dialect::from_extension(&path).is_some() {
            found.push((likeness(&path), path));
        }
    }
    found.retain(|(likeness, _)| *likeness != Likeness::Foreign);
    if found.iter().any(|(likeness, _)| *likeness == Likeness::Unclear) {
        keep_parts_of_models(&mut found)?;
    }
    if found.is_empty() {
        return Err(format!("there is no Probalog or ProbLog program in {}", folder.display()));
    }
    Ok(found.into_iter().map(|(_, path)| path).collect())
}

fn likeness(path: &Path) -> Likeness {
    match Disk.read(path).map(|bytes| decode(&bytes)) {
        Ok(Ok(text)) => Likeness::of(path, &text),
        Ok(Err(_)) if path.extension().is_some_and(|it| it != "problog" && it != "probalog") => {
            Likeness::Foreign
        }
        // The command will say why it cannot be read.
        _ => Likeness::Ours,
    }
}

/// A file of plain rules is ours only if it is loaded together with one that plainly is.
fn keep_parts_of_models(found: &mut Vec<(Likeness, PathBuf)>) -> Result<(), String> {
    let mut host = AnalysisHost::new(Disk);
    let files: Vec<_> = found.iter().map(|(_, path)| host.read(path, None).ok()).collect();
    let readable: Vec<_> = files.iter().flatten().copied().collect();
    let parts = FxHashSet::from_iter(host.analysis().parts_of_models(&readable)?);
    let mut is_part = files.iter().map(|file| file.is_none_or(|file| parts.contains(&file)));
    found.retain(|_| is_part.next() == Some(true));
    Ok(())
}
