//! Reads what a package holds, trusting neither its links nor its sizes.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use sha2::{Digest, Sha256};

use super::{Program, host};

const LARGEST_TEXT: u64 = 1 << 20;

/// The start of a regular file that really lies within `root`.
pub fn read(root: &Path, path: impl AsRef<Path>) -> Option<String> {
    let real = root.join(path).canonicalize().ok()?;
    if !real.starts_with(root.canonicalize().ok()?) {
        return None;
    }
    head(&real, LARGEST_TEXT)
}

pub fn head(path: &Path, bytes: u64) -> Option<String> {
    let mut content = Vec::new();
    File::open(path.is_file().then_some(path)?).ok()?.take(bytes).read_to_end(&mut content).ok()?;
    Some(String::from_utf8_lossy(&content).into_owned())
}

pub fn readme(folder: &Path) -> Option<String> {
    let files = host::children(folder);
    let named =
        |name: &str| files.iter().find(|path| host::file_name(path).eq_ignore_ascii_case(name));
    ["readme.md", "readme.markdown", "readme.rst", "readme.txt", "readme"]
        .iter()
        .find_map(|name| read(folder, named(name)?))
}

/// The program that a script's `#!` line asks for, past any `env`, and the arguments for it.
pub fn interpreter(script: &str) -> Option<(&str, Vec<&str>)> {
    let mut words = script.lines().next()?.strip_prefix("#!")?.split_whitespace();
    let first = words.next()?;
    let program = if first.ends_with("/env") {
        words.find(|w| !w.starts_with('-') && !w.contains('='))?
    } else {
        first
    };
    Some((program, words.collect()))
}

/// Puts first the entry point most likely to be an MCP server on stdio.
pub fn rank(programs: &mut [Program], package: &str) {
    let words = |name: &str| -> Vec<String> {
        name.split(|c: char| !c.is_ascii_alphanumeric())
            .filter(|w| !w.is_empty())
            .map(str::to_lowercase)
            .collect()
    };
    let own = words(package.rsplit('/').next().unwrap_or(package));
    programs.sort_by_cached_key(|program| {
        let name = words(&program.name);
        let weight = |word: &String| match word.as_str() {
            "mcp" => 5,
            "stdio" => 2,
            "server" | "serve" => 1,
            _ if own.contains(word) => 0,
            "http" | "sse" | "streamable" | "web" | "ui" | "setup" | "install" | "remove"
            | "uninstall" | "init" | "auth" | "login" | "client" | "test" | "config" | "dev"
            | "inspector" => -8,
            _ => -1,
        };
        let likelihood: i32 =
            name.iter().map(weight).sum::<i32>() + if name == own { 3 } else { 0 };
        (-likelihood, program.name.len(), program.name.clone())
    });
}

pub fn sha256_hex(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

pub fn sha256_of_file(path: &Path) -> Option<Vec<u8>> {
    let (mut file, mut hasher, mut buffer) = (File::open(path).ok()?, Sha256::new(), [0; 1 << 14]);
    loop {
        match file.read(&mut buffer).ok()? {
            0 => return Some(hasher.finalize().to_vec()),
            count => hasher.update(&buffer[..count]),
        }
    }
}

/// A SHA-256 digest in Subresource Integrity form, as a report gives it.
pub fn integrity(digest: &[u8]) -> String {
    format!("sha256-{}", STANDARD.encode(digest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stdio_server_ranks_first() {
        for (package, names, first) in [
            ("@s/notes-mcp", ["notes-mcp-http", "setup", "notes-mcp"], "notes-mcp"),
            ("notes", ["notes", "notes-mcp", "notes-mcp-install"], "notes-mcp"),
            ("notes", ["remove", "setup", "notes"], "notes"),
            ("web-mcp", ["web_mcp", "web-mcp-auth", "mcp-client"], "web_mcp"),
        ] {
            let mut programs = names.map(|name| Program { name: name.into(), argv: Vec::new() });
            rank(&mut programs, package);
            assert_eq!(programs[0].name, first);
        }
    }

    #[test]
    fn a_link_out_of_the_package_is_not_read() {
        let folder = tempfile::tempdir().unwrap();
        let package = folder.path().join("package");
        std::fs::create_dir(&package).unwrap();
        std::fs::write(folder.path().join("private"), "private").unwrap();
        std::os::unix::fs::symlink("../private", package.join("README.md")).unwrap();
        assert_eq!(readme(&package), None);
        std::fs::write(package.join("readme.txt"), "public").unwrap();
        assert_eq!(readme(&package).as_deref(), Some("public"));
    }
}
