//! Valid sample files for a server's workspace, made in memory.
//!
//! Every text sample holds the word "Juniper", and every table holds the same four rows,
//! so that a reply can be checked against a known value. `generate.py` makes the binary ones.

mod file;
mod git;
mod magic;
#[cfg(test)]
mod tests;
mod text;

use std::borrow::Cow;
use std::sync::LazyLock;

pub use file::File;
use git::Repository;
pub use magic::is_of_type;
use verdict_record::COMMIT_SUBJECTS;

macro_rules! embedded {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_bytes!(concat!("files/", $name)))),*]
    };
}

const BINARY: &[(&str, &[u8])] = embedded![
    "sample.db",
    "sample.docx",
    "sample.duckdb",
    "sample.gif",
    "sample.jpg",
    "sample.parquet",
    "sample.pdf",
    "sample.png",
    "sample.pptx",
    "sample.wav",
    "sample.xlsx",
    "sample.zip",
];

/// The bare remote, kept inside `.git` so that listings of the workspace do not show it.
const ORIGIN: &str = ".git/origin.git";

/// Everything but the git settings, which alone depend on where the workspace lies.
static WORKSPACE: LazyLock<Vec<File>> = LazyLock::new(|| {
    let mut repository = Repository::default();
    repository.stage("README.md", text::README.as_bytes());
    repository.commit(COMMIT_SUBJECTS[0]);

    let texts = text::SAMPLES.iter().map(|(path, text)| (*path, text.as_bytes()));
    for (path, bytes) in texts.chain(BINARY.iter().copied()) {
        repository.stage(path, bytes);
    }
    let release = repository.commit(COMMIT_SUBJECTS[1]);
    repository.branch("feature", release);
    repository.tag("v1.0.0", release);
    // One commit behind, so that a push has something to do and a pull cannot conflict.
    repository.origin(ORIGIN, release);

    repository.stage("notes/ideas.md", text::IDEAS.as_bytes());
    repository.commit(COMMIT_SUBJECTS[2]);

    repository.stage("staged.txt", b"Juniper: this file is staged.\n");
    repository.write("README.md", format!("{}\nThis line is not staged.\n", text::README));
    repository.write("untracked.txt", "Juniper: this file is not tracked.\n");
    repository.into_files()
});

/// The sample workspace, itself a git repository. `root` is its absolute path in the sandbox.
pub fn workspace(root: &str) -> Vec<File> {
    let origin = format!("{}/{ORIGIN}", root.trim_end_matches('/'));
    WORKSPACE
        .iter()
        .map(|file| File { path: file.path.clone(), bytes: Cow::Borrowed(&file.bytes) })
        .chain([git::config(&origin)])
        .collect()
}
