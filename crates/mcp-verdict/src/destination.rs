//! A file that a command writes: checked before the work starts, and replaced in one step.

use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::exit::Failure;

pub struct Destination {
    path: PathBuf,
    /// An open device or pipe, which cannot be replaced.
    stream: Option<File>,
}

impl Destination {
    /// Fails now if the file could not be written later. It leaves nothing behind.
    pub fn prepare(path: &Path) -> Result<Self, Failure> {
        let prepare = || {
            let stream = match File::options().append(true).open(path) {
                Ok(file) => (!file.metadata()?.is_file()).then_some(file),
                Err(error) if error.kind() == ErrorKind::NotFound => None,
                Err(error) => return Err(error),
            };
            if path.file_name().is_none() || path.as_os_str().as_encoded_bytes().ends_with(b"/") {
                return Err(ErrorKind::IsADirectory.into());
            }
            let destination = Self { path: path.to_owned(), stream };
            if destination.stream.is_none() {
                destination.draft(b"\n")?;
            }
            Ok(destination)
        };
        prepare().map_err(|error| failure(path, &error))
    }

    pub fn write(mut self, text: &str) -> Result<(), Failure> {
        let written = match &mut self.stream {
            Some(stream) => stream.write_all(text.as_bytes()),
            None => self.replace(text.as_bytes()),
        };
        written.map_err(|error| failure(&self.path, &error))
    }

    fn replace(&self, bytes: &[u8]) -> io::Result<()> {
        let draft = self.draft(bytes)?;
        draft.as_file().sync_all()?;
        draft.persist(real_path(&self.path))?;
        Ok(())
    }

    fn draft(&self, bytes: &[u8]) -> io::Result<NamedTempFile> {
        let path = real_path(&self.path);
        // Opening the file ourselves keeps the draft's name out of any error.
        let mut draft = tempfile::Builder::new()
            .prefix(".mcp-verdict-")
            .make_in(path.parent().unwrap_or(&path), |name| File::create_new(name))?;
        if let Ok(existing) = fs::metadata(&path) {
            let mode = existing.permissions().mode() & 0o777;
            draft.as_file().set_permissions(Permissions::from_mode(mode))?;
        }
        draft.as_file_mut().write_all(bytes)?;
        Ok(draft)
    }
}

/// A file and the words that gave it, such as `--output`.
type Named<'a> = (&'a str, Option<&'a Path>);

/// Refuses to write one file twice, or over one that is read. A device or a pipe may be shared.
pub fn keep_apart(written: &[Named], read: &[Named]) -> Result<(), Failure> {
    let file = |(_, path): &Named| path.filter(|p| p.is_file() || !p.exists()).map(real_path);
    for (index, one) in written.iter().enumerate().filter(|(_, one)| file(one).is_some()) {
        let mut others = written[index + 1..].iter().chain(read);
        if let Some(other) = others.find(|other| file(other) == file(one)) {
            let message = format!("{} and {} name the same file", one.0, other.0);
            return Err(Failure::input(message).with_hint(format!("give {} another", one.0)));
        }
    }
    Ok(())
}

/// Absolute, and with links followed so that they are not replaced. The file need not exist.
fn real_path(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let in_real_folder = || Some(fs::canonicalize(path.parent()?).ok()?.join(path.file_name()?));
    fs::canonicalize(&path).ok().or_else(in_real_folder).unwrap_or(path)
}

fn failure(path: &Path, error: &io::Error) -> Failure {
    use ErrorKind::*;
    let message = format!("cannot write to {}: {error}", path.display());
    match error.kind() {
        NotFound => Failure::input(message).with_hint("create its folder first"),
        PermissionDenied | IsADirectory | NotADirectory | InvalidFilename | ReadOnlyFilesystem => {
            Failure::input(message)
        }
        _ => Failure::machine(message),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_old_file_stays_until_the_new_one_is_whole() {
        let folder = tempfile::tempdir().unwrap();
        let (file, link) = (folder.path().join("report"), folder.path().join("link"));
        fs::write(&file, "old").unwrap();
        fs::set_permissions(&file, Permissions::from_mode(0o640)).unwrap();
        std::os::unix::fs::symlink(&file, &link).unwrap();

        let destination = Destination::prepare(&link).unwrap();
        assert_eq!(fs::read_to_string(&file).unwrap(), "old");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);

        destination.write("new").unwrap();
        assert_eq!(fs::read_to_string(&file).unwrap(), "new");
        assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o640);
        assert!(link.is_symlink());
    }

    #[test]
    fn a_bad_path_is_the_users_fault_and_a_full_disk_is_not() {
        let folder = tempfile::tempdir().unwrap();
        for path in ["", "missing/report", "missing/"] {
            let refusal = Destination::prepare(&folder.path().join(path)).err();
            assert!(matches!(refusal, Some(Failure::Input { .. })), "{path}");
        }
        let full = Destination::prepare(Path::new("/dev/full")).unwrap().write("report");
        assert!(matches!(full, Err(Failure::Machine { .. })));
    }
}
