//! Files and folders that a server looked for in the workspace and did not find.

use std::fs;
use std::path::Path;

use verdict_provision::install::{Installed, children};
use verdict_record::WORKSPACE;
use verdict_sandbox::Event;
use verdict_text::pattern;

use super::failure::Failure;

const MOST_FILES: usize = 6;
const MOST_SOURCE_FILES: usize = 400;
const MOST_SOURCE_BYTES: u64 = 8 << 20;

/// Relative paths. A folder's ends in `/`.
pub(super) fn looked_for(failure: &Failure, installed: &Installed) -> Vec<String> {
    let absent = pattern!(
        r"(?i)ENOENT|no such|not found|not exist|n't exist|missing|not a valid|(?:cannot|could not|unable to|failed to) (?:find|open|read|load)"
    );
    let said = failure.diagnosis.output.pleas().iter().filter(|line| absent.is_match(line));
    let said = said.cloned().collect::<Vec<_>>().join("\n");
    let mut names = Vec::new();
    for event in failure.events() {
        if let Event::Open { path, ok: false, write, directory, .. } = event
            && let Some(name) = path.strip_prefix(WORKSPACE).ok().and_then(Path::to_str)
            && path.file_name().is_some_and(|file| said.contains(&*file.to_string_lossy()))
        {
            names.extend(match (write, directory) {
                (true, _) => name.rsplit_once('/').map(|(folder, _)| format!("{folder}/")),
                (_, true) => Some(format!("{name}/")),
                _ => Some(name.to_owned()),
            });
        }
    }
    // A look with `stat` leaves no event, so its words count too.
    if names.is_empty() {
        let inside = format!("{WORKSPACE}/");
        let is_in_workspace = installed.cwd.is_none() || said.contains(WORKSPACE);
        let bare = pattern!(
            r"^(?:\.[a-z][A-Za-z0-9_/.-]+|[A-Za-z0-9_-][A-Za-z0-9_/.-]*\.(?:json|ya?ml|toml|ini|cfg|conf))$"
        );
        for word in said.split(|c: char| c.is_whitespace() || "'\"`(),:".contains(c)) {
            let word = word.trim_end_matches('.').trim_start_matches("./");
            let name = word
                .strip_prefix(&inside)
                .or((is_in_workspace && bare.is_match(word)).then_some(word));
            let Some(name) = name.map(|name| name.trim_end_matches('/')) else { continue };
            if Path::new(name).extension().is_some() || name == ".env" || name.ends_with("rc") {
                names.push(name.to_owned());
            } else if failure.launch.files.contains_key(&format!("{name}/")) {
                // The empty folder was not enough.
                let files =
                    installed.package_folder.iter().flat_map(|code| named_beside(code, name));
                names.extend(files.map(|file| format!("{name}/{file}")));
            } else {
                names.push(format!("{name}/"));
            }
        }
    }
    names.truncate(MOST_FILES);
    names
}

/// The settings files that the server's code names right after it names this folder.
fn named_beside(code: &Path, folder: &str) -> Vec<String> {
    let file = pattern!(r#"["'/]([A-Za-z0-9_-]+\.(?:json|ya?ml|toml|ini|cfg|conf))["']"#);
    let mut names = Vec::new();
    let mut pending = vec![code.to_owned()];
    let mut left = MOST_SOURCE_FILES;
    while let Some(path) = pending.pop().filter(|_| left > 0) {
        left -= 1;
        let Ok(metadata) = fs::symlink_metadata(&path) else { continue };
        let is_source = path
            .extension()
            .is_some_and(|kind| ["js", "mjs", "cjs", "py"].iter().any(|known| kind == *known));
        if metadata.is_dir() && !path.ends_with("node_modules") {
            pending.extend(children(&path));
        } else if metadata.is_file() && is_source && metadata.len() <= MOST_SOURCE_BYTES {
            let source = fs::read_to_string(&path).unwrap_or_default();
            for (at, _) in source.match_indices(folder).take(50) {
                let near = verdict_text::start_of(&source[at..], 200);
                names.extend(file.captures(near).map(|found| found[1].to_owned()));
            }
        }
    }
    names.sort();
    names.dedup();
    names
}
