//! Where the files that are not open come from.

use std::path::{Component, Path, PathBuf};

use rustc_hash::FxHashMap;

use super::contents::ReadError;

/// The files that a program may load. Nothing else in this crate touches a disk.
pub trait FileSystem: Send + Sync + 'static {
    /// The contents of a file.
    fn read(&self, path: &Path) -> Result<Vec<u8>, ReadError>;

    /// One path for all the ways to name a file, whether or not it exists.
    fn canonical(&self, path: &Path) -> PathBuf;

    /// Whether a path is a symbolic link, so that `..` after it need not lead back.
    fn is_link(&self, _path: &Path) -> bool {
        false
    }
}

/// A fixed set of files in memory, collected from paths and contents.
///
/// ```
/// use problens_analysis::{AnalysisHost, Dialect, MemoryFiles};
///
/// let mut host = AnalysisHost::new(MemoryFiles::from_iter([("lib/coin.pl", "0.5::heads.")]));
/// let text = ":- consult('../lib/coin'). query(heads).";
/// let file = host.open("models/main.pl", Dialect::Problog, text);
/// assert_eq!(host.analysis().diagnostics(file), Ok(Vec::new()));
/// ```
#[derive(Clone, Debug, Default)]
pub struct MemoryFiles(FxHashMap<PathBuf, Vec<u8>>);

impl FileSystem for MemoryFiles {
    fn read(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
        self.0.get(&self.canonical(path)).cloned().ok_or(ReadError::Missing)
    }

    fn canonical(&self, path: &Path) -> PathBuf {
        joined(self, Path::new("/"), path)
    }
}

impl<P: AsRef<Path>, C: Into<Vec<u8>>> FromIterator<(P, C)> for MemoryFiles {
    fn from_iter<I: IntoIterator<Item = (P, C)>>(files: I) -> Self {
        let mut all = Self::default();
        for (path, contents) in files {
            all.0.insert(all.canonical(path.as_ref()), contents.into());
        }
        all
    }
}

/// Joins paths, folding `..` away where no symbolic link makes that wrong.
pub(super) fn joined(files: &dyn FileSystem, folder: &Path, name: &Path) -> PathBuf {
    let mut path = folder.to_owned();
    for component in name.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if path.file_name().is_some() && !files.is_link(&path) => {
                path.pop();
            }
            _ => path.push(component),
        }
    }
    path
}
