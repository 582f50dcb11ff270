//! Unpacks a zip that may be hostile: nothing lands outside its folder, or past the limit.

use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::{Component, Path, PathBuf};

use verdict_report::words::size;
use zip::ZipArchive;

use crate::install::InstallError;

const MOST_ENTRIES: usize = 200_000;
/// What the smallest file or folder takes on a disk.
const BLOCK_BYTES: u64 = 4096;
const LONGEST_LINK: u64 = 4096;

pub struct Archive {
    zip: ZipArchive<BufReader<File>>,
    name: String,
    limit: u64,
}

impl Archive {
    /// Refuses at once an archive that says it is over the limit.
    pub fn open(path: &Path, name: &str, limit: u64) -> Result<Self, InstallError> {
        let refusal = |cause: String| InstallError::input(format!("cannot read {name}: {cause}"));
        let file = File::open(path).map_err(|error| refusal(error.to_string()))?;
        let length = file.metadata().map_or(0, |file| file.len());
        if length > limit {
            return Err(too_large(name, limit));
        }
        let zip = ZipArchive::new(BufReader::new(file))
            .map_err(|error| refusal(format!("it is not a zip archive ({error})")))?;
        if zip.len() > MOST_ENTRIES {
            return Err(refusal(format!("it passes the limit of {MOST_ENTRIES} files")));
        }
        if zip.decompressed_size().is_some_and(|bytes| bytes > limit.into()) {
            return Err(too_large(name, limit));
        }
        Ok(Self { zip, name: name.to_owned(), limit })
    }

    /// The start of one file. None if there is no such file.
    pub fn head(&mut self, file: &str, most: u64) -> Result<Option<Vec<u8>>, InstallError> {
        let Some(index) = self.zip.index_for_name(file) else { return Ok(None) };
        let mut bytes = Vec::new();
        let entry = self.zip.by_index(index).map_err(|error| damaged(&self.name, error))?;
        entry.take(most).read_to_end(&mut bytes).map_err(|error| damaged(&self.name, error))?;
        Ok(Some(bytes))
    }

    /// Into a new folder. Returns the files, relative to it.
    pub fn unpack(&mut self, folder: &Path) -> Result<Vec<PathBuf>, InstallError> {
        let (name, limit) = (&self.name, self.limit);
        let leaves = |entry: &str| {
            InstallError::input(format!("{name} is refused: `{entry}` leads outside its folder"))
        };
        let (mut files, mut links, mut used) = (Vec::new(), Vec::new(), 0);
        for index in 0..self.zip.len() {
            let mut entry = self.zip.by_index(index).map_err(|error| damaged(name, error))?;
            let written = entry.name().map_err(|error| damaged(name, error))?.replace('\\', "/");
            let relative = inside(&written).ok_or_else(|| leaves(&written))?;
            let path = folder.join(&relative);
            let failed = |error| failure(name, &path, error);
            let is_folder = entry.is_dir() || written.ends_with('/');
            let parent = if is_folder { &path } else { path.parent().unwrap_or(folder) };
            used += BLOCK_BYTES * parent.ancestors().take_while(|p| !p.exists()).count() as u64;
            if used > limit {
                return Err(too_large(name, limit));
            }
            fs::create_dir_all(parent).map_err(failed)?;
            if entry.is_symlink() {
                let mut target = String::new();
                entry.take(LONGEST_LINK).read_to_string(&mut target).map_err(failed)?;
                if !link_stays_inside(&relative, Path::new(&target)) {
                    return Err(leaves(&written));
                }
                links.push((target, path));
            } else if !is_folder {
                let mode = 0o644 | entry.unix_mode().map_or(0, |mode| mode & 0o111);
                let mut file = File::options();
                let mut file =
                    file.write(true).create_new(true).mode(mode).open(&path).map_err(failed)?;
                // The sizes that an archive states can be false.
                used +=
                    io::copy(&mut (&mut entry).take(limit - used), &mut file).map_err(failed)?;
                if entry.read(&mut [0]).map_err(failed)? > 0 {
                    return Err(too_large(name, limit));
                }
                files.push(relative);
            }
        }
        // Links come last, when every folder is a real one, so nothing is written through a link.
        for (target, path) in links {
            symlink(target, &path).map_err(|error| failure(name, &path, error))?;
        }
        Ok(files)
    }
}

fn inside(name: &str) -> Option<PathBuf> {
    let has_drive = name.as_bytes().get(1) == Some(&b':');
    let parts = Path::new(name).components().filter(|part| *part != Component::CurDir);
    parts.map(|part| (matches!(part, Component::Normal(_)) && !has_drive).then_some(part)).collect()
}

/// `..` is allowed only at the start, where it climbs real folders. Later it could climb a link.
fn link_stays_inside(link: &Path, target: &Path) -> bool {
    let ups = target.components().take_while(|part| *part == Component::ParentDir).count();
    let descends = |part| matches!(part, Component::Normal(_) | Component::CurDir);
    ups < link.components().count() && target.components().skip(ups).all(descends)
}

fn too_large(name: &str, limit: u64) -> InstallError {
    InstallError::input(format!("{name} unpacks past the limit of {} (--max-disk)", size(limit)))
}

fn damaged(name: &str, error: impl ToString) -> InstallError {
    InstallError::input(format!("cannot unpack {name}: {}", error.to_string()))
}

fn failure(name: &str, path: &Path, error: io::Error) -> InstallError {
    use io::ErrorKind::{PermissionDenied, QuotaExceeded, ReadOnlyFilesystem, StorageFull};
    match error.kind() {
        StorageFull | QuotaExceeded | PermissionDenied | ReadOnlyFilesystem => {
            InstallError::writing(path)(error)
        }
        _ => damaged(name, format!("`{}`: {error}", crate::install::host::file_name(path))),
    }
}
