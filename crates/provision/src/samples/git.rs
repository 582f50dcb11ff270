//! Writes a git repository as plain files, so that making one needs no git and no process.

use std::collections::BTreeMap;
use std::fmt;

use sha1::{Digest, Sha1};

use super::File;

const USER_NAME: &str = "Sample";
const USER_EMAIL: &str = "sample@sample.example";
/// 2024-01-15 10:00 UTC. Fixed times keep the commit ids the same in every run.
const FIRST_COMMIT_TIME: usize = 1_705_312_800;
const SECONDS_BETWEEN_COMMITS: usize = 86_400;
const REGULAR_FILE_MODE: u32 = 0o100_644;
const MAIN_HEAD: &str = "ref: refs/heads/main\n";

#[derive(Clone, Copy, Default)]
pub struct ObjectId([u8; 20]);

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

/// A repository with `main` checked out.
#[derive(Default)]
pub struct Repository {
    files: BTreeMap<String, Vec<u8>>,
    /// Each staged path's blob and size. Byte order of whole paths is also git's tree order.
    index: BTreeMap<String, (ObjectId, usize)>,
    commits: Vec<ObjectId>,
}

impl Repository {
    /// Writes a file without staging it.
    pub fn write(&mut self, path: impl Into<String>, bytes: impl Into<Vec<u8>>) {
        self.files.insert(path.into(), bytes.into());
    }

    pub fn stage(&mut self, path: &str, bytes: &[u8]) {
        let blob = self.store("blob", bytes);
        self.index.insert(path.to_owned(), (blob, bytes.len()));
        self.write(path, bytes);
    }

    pub fn commit(&mut self, message: &str) -> ObjectId {
        let index = self.index.clone();
        let staged: Vec<_> = index.iter().map(|(path, (blob, _))| (path.as_str(), *blob)).collect();
        let tree = self.store_tree(&staged);
        let parent = self.commits.last().copied();
        let parent_line = parent.map(|id| format!("parent {id}\n")).unwrap_or_default();
        let who = self.signature();
        let text =
            format!("tree {tree}\n{parent_line}author {who}\ncommitter {who}\n\n{message}\n");
        let commit = self.store("commit", text.as_bytes());

        let subject = message.lines().next().unwrap_or_default();
        let entry = format!("{} {commit} {who}\tcommit: {subject}\n", parent.unwrap_or_default());
        self.files.entry(".git/logs/HEAD".to_owned()).or_default().extend(entry.bytes());
        self.commits.push(commit);
        self.branch("main", commit);
        commit
    }

    pub fn branch(&mut self, name: &str, commit: ObjectId) {
        self.write(format!(".git/refs/heads/{name}"), format!("{commit}\n"));
    }

    /// An annotated tag, since `git describe` passes over the other kind.
    pub fn tag(&mut self, name: &str, commit: ObjectId) {
        let who = self.signature();
        let text = format!("object {commit}\ntype commit\ntag {name}\ntagger {who}\n\n{name}\n");
        let tag = self.store("tag", text.as_bytes());
        self.write(format!(".git/refs/tags/{name}"), format!("{tag}\n"));
    }

    /// A bare remote in `folder`, a child of `.git`. It borrows this repository's objects.
    pub fn origin(&mut self, folder: &str, main: ObjectId) {
        self.write(format!("{folder}/HEAD"), MAIN_HEAD);
        self.write(format!("{folder}/config"), "[core]\n\tbare = true\n");
        self.write(format!("{folder}/objects/info/alternates"), "../../objects\n");
        self.write(format!("{folder}/refs/heads/main"), format!("{main}\n"));
        self.write(".git/refs/remotes/origin/main", format!("{main}\n"));
    }

    /// Every file but the settings, which [`config`] gives.
    pub fn into_files(mut self) -> Vec<File> {
        self.write(".git/HEAD", MAIN_HEAD);
        self.write(".git/index", self.encode_index());
        self.files.into_iter().map(|(path, bytes)| File::new(path, bytes)).collect()
    }

    fn signature(&self) -> String {
        let time = FIRST_COMMIT_TIME + self.commits.len() * SECONDS_BETWEEN_COMMITS;
        format!("{USER_NAME} <{USER_EMAIL}> {time} +0000")
    }

    fn store(&mut self, kind: &str, content: &[u8]) -> ObjectId {
        let object = [format!("{kind} {}\0", content.len()).as_bytes(), content].concat();
        let id = ObjectId(Sha1::digest(&object).into());
        let hex = id.to_string();
        let path = format!(".git/objects/{}/{}", &hex[..2], &hex[2..]);
        self.write(path, miniz_oxide::deflate::compress_to_vec_zlib(&object, 0));
        id
    }

    fn store_tree(&mut self, sorted: &[(&str, ObjectId)]) -> ObjectId {
        let mut tree = Vec::new();
        for group in sorted.chunk_by(|a, b| a.0.split('/').next() == b.0.split('/').next()) {
            let (path, blob) = group[0];
            let (label, id) = match path.split_once('/') {
                None => (format!("{REGULAR_FILE_MODE:o} {path}\0"), blob),
                Some((folder, _)) => {
                    let inside: Vec<_> = group
                        .iter()
                        .filter_map(|(path, blob)| Some((path.split_once('/')?.1, *blob)))
                        .collect();
                    (format!("40000 {folder}\0"), self.store_tree(&inside))
                }
            };
            tree.extend(label.bytes().chain(id.0));
        }
        self.store("tree", &tree)
    }

    /// Version 2. Times and inodes are zero, so git compares each file by its content.
    fn encode_index(&self) -> Vec<u8> {
        const LONGEST_RECORDED_PATH: usize = 0xfff;
        let mut index = b"DIRC".to_vec();
        index.extend([2, self.index.len() as u32].into_iter().flat_map(u32::to_be_bytes));
        for (path, (blob, size)) in &self.index {
            let status = [0, 0, 0, 0, 0, 0, REGULAR_FILE_MODE, 0, 0, *size as u32];
            let mut entry: Vec<u8> = status.into_iter().flat_map(u32::to_be_bytes).collect();
            entry.extend(blob.0);
            entry.extend((path.len().min(LONGEST_RECORDED_PATH) as u16).to_be_bytes());
            entry.extend(path.bytes());
            entry.resize((entry.len() + 1).next_multiple_of(8), 0);
            index.extend(entry);
        }
        index.extend(Sha1::digest(&index));
        index
    }
}

/// The settings of a repository whose `main` follows the remote at `origin`.
pub fn config(origin: &str) -> File {
    let url = origin.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n");
    let text = format!(
        "[core]\n\trepositoryformatversion = 0\n\tfilemode = false\n\tbare = false\n\
         [user]\n\tname = {USER_NAME}\n\temail = {USER_EMAIL}\n\
         [remote \"origin\"]\n\turl = \"{url}\"\n\tfetch = +refs/heads/*:refs/remotes/origin/*\n\
         [branch \"main\"]\n\tremote = origin\n\tmerge = refs/heads/main\n"
    );
    File::new(".git/config", text)
}
