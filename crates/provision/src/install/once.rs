//! Entries of the cache that never change once they are made.

use std::fs;
use std::path::Path;

use super::job::Job;
use super::{InstallError, cache, host, prune};

/// Written last, so an entry without it was never finished.
const FINISHED: &str = "finished.json";

/// What `make` returned when it filled these folders of the entry, on this run or an earlier one.
pub(super) fn get_or_make(
    job: &Job,
    (entry, folders): (&Path, &[&str]),
    title: &str,
    make: impl FnOnce() -> Result<String, InstallError>,
) -> Result<(String, Option<prune::Hold>), InstallError> {
    let finished = || fs::read_to_string(entry.join(FINISHED));
    let hold = prune::hold(entry);
    if let Ok(text) = finished() {
        return Ok((text, hold.ok()));
    }
    if !job.manner.downloads {
        return Err(InstallError::machine("--no-download forbids fetching it")
            .with_hint("leave that option out once"));
    }
    let hold = hold.map_err(InstallError::writing(entry))?;
    let _lock = cache::lock(job, entry)?;
    if finished().is_err() {
        (job.progress)(&format!("Fetching {title}, which is kept for later checks"));
        let clear = || folders.iter().for_each(|name| _ = fs::remove_dir_all(entry.join(name)));
        prune::making_room(entry, job.options.cache_bytes, || {
            clear();
            // Readers take no lock, and the disk may fill, so it must never be seen half written.
            let draft = entry.join("draft.json");
            host::write(&draft, make().inspect_err(|_| clear())?)?;
            fs::rename(draft, entry.join(FINISHED)).map_err(InstallError::writing(entry))
        })?;
    }
    Ok((finished().map_err(InstallError::writing(entry))?, Some(hold)))
}
