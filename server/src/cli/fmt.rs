//! `problens fmt`.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use problens_analysis::{Dialect, Disk, FileSystem, ReadError, decode, is_network};
use problens_syntax::{Likeness, format};

use super::input::{DialectOption, cannot_read, standard_input};
use super::{Status, print, programs, report};

#[derive(clap::Args)]
pub(super) struct FmtArguments {
    /// Programs, or folders of them; - formats standard input to standard output
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Change nothing: list the files that would change, and exit with 1 if there are any
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    input: DialectOption,
}

pub(super) fn run(arguments: &FmtArguments) -> Result<Status, String> {
    let statuses = programs::expand(&arguments.paths)?.into_iter().map(|path| {
        format_file(&path, arguments).unwrap_or_else(|message| report::failure(&message))
    });
    Ok(statuses.max().unwrap_or(Status::Fine))
}

fn format_file(path: &Path, arguments: &FmtArguments) -> Result<Status, String> {
    if is_network(path) {
        return Err(format!("{} is a network; only programs are formatted", path.display()));
    }
    let is_standard_input = path == Path::new("-");
    let bytes = if is_standard_input { standard_input() } else { Disk.read(path) };
    let text = bytes.and_then(exact_text).map_err(|error| cannot_read(path, &error))?;
    let dialect = arguments.input.dialect.or_else(|| Dialect::detect(path, &text));
    let dialect = dialect.ok_or_else(|| cannot_read(path, &ReadError::UnknownDialect))?;
    if arguments.input.dialect.is_none() && Likeness::of(path, &text) == Likeness::Foreign {
        let path = path.display();
        return Err(format!("{path} is in another language; pass --dialect to format it anyway"));
    }
    let formatted = format(dialect, &text);
    if arguments.check && formatted != text {
        print(|out| writeln!(out, "{}", path.display()))?;
        return Ok(Status::ProgramError);
    } else if is_standard_input && !arguments.check {
        print(|out| out.write_all(formatted.as_bytes()))?;
    } else if formatted != text {
        replace(path, formatted.as_bytes())
            .map_err(|error| format!("cannot write {}: {}", path.display(), error.kind()))?;
    }
    Ok(Status::Fine)
}

/// The text that gives exactly these bytes when it is written back.
fn exact_text(bytes: Vec<u8>) -> Result<String, ReadError> {
    decode(&bytes)?;
    String::from_utf8(bytes).map_err(|_| {
        ReadError::Other("it is not valid UTF-8, so rewriting it would damage it".to_owned())
    })
}

/// Leaves either the old text or the new, whatever happens. A symbolic link stays a link.
pub(super) fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let target = path.canonicalize()?;
    let metadata = fs::metadata(&target)?;
    if metadata.permissions().readonly() {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    let mut new = tempfile::NamedTempFile::new_in(target.parent().unwrap_or(&target))?;
    new.write_all(bytes)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only the superuser may give a file away; for anyone else it stays theirs.
        fchown(new.as_file(), Some(metadata.uid()), Some(metadata.gid())).ok();
    }
    new.as_file().set_permissions(metadata.permissions())?;
    new.as_file().sync_all()?;
    new.persist(&target)?;
    Ok(())
}
