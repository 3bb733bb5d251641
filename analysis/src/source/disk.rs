//! The files of the operating system.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::contents::{MAX_FILE_BYTES, ReadError};
use super::file_system::FileSystem;

const BUILD_FOLDERS: &[&str] = &["node_modules", "target"];

/// The files of the operating system. It reads only regular files, so it never waits on a pipe.
#[derive(Clone, Copy, Debug, Default)]
pub struct Disk;

impl Disk {
    /// Everything inside a folder, in order of name, but for what is hidden or made by build tools.
    pub fn walk(folder: &Path) -> impl Iterator<Item = io::Result<PathBuf>> {
        let entries = WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(|entry| {
            let name = entry.file_name().to_string_lossy();
            entry.depth() == 0 || !(name.starts_with('.') || BUILD_FOLDERS.contains(&&*name))
        });
        entries.map(|entry| Ok(entry?.into_path()))
    }
}

impl FileSystem for Disk {
    fn read(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
        let metadata = fs::metadata(path)?;
        if metadata.is_dir() {
            return Err(ReadError::Directory);
        } else if !metadata.is_file() {
            return Err(ReadError::NotRegular);
        } else if metadata.len() > MAX_FILE_BYTES as u64 {
            return Err(ReadError::TooLarge);
        }
        // Some files hold more than they claim to.
        let mut bytes = Vec::with_capacity(metadata.len() as usize);
        fs::File::open(path)?.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        if bytes.len() > MAX_FILE_BYTES { Err(ReadError::TooLarge) } else { Ok(bytes) }
    }

    fn canonical(&self, path: &Path) -> PathBuf {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let resolved = path.ancestors().find_map(|ancestor| {
            let rest = path.strip_prefix(ancestor).ok()?;
            Some(ancestor.canonicalize().ok()?.components().chain(rest.components()).collect())
        });
        resolved.unwrap_or(path)
    }

    fn is_link(&self, path: &Path) -> bool {
        path.is_symlink()
    }
}
