//! Reads a server from what people have at hand: a name, a command, a page's address or a
//! client's configuration.

use verdict_report::words::shell_line;

use super::pages::{self, Page};
use crate::{Launch, Result, Target};

/// The words that begin a command, and the kind of package that follows.
const LAUNCHERS: [(&str, &str); 14] = [
    ("npx", "npm"),
    ("bunx", "npm"),
    ("npm exec", "npm"),
    ("npm install", "npm"),
    ("npm i", "npm"),
    ("pnpm dlx", "npm"),
    ("yarn dlx", "npm"),
    ("uvx", "pypi"),
    ("uv tool run", "pypi"),
    ("uv tool install", "pypi"),
    ("pipx run", "pypi"),
    ("pipx install", "pypi"),
    ("pip install", "pypi"),
    ("pip3 install", "pypi"),
];
/// A launcher's options that name the package, and those that change what is installed.
const NAMING: [&str; 3] = ["--package", "--from", "--spec"];
const ALTERING: [&str; 7] =
    ["--with", "--python", "-p", "--registry", "--index", "--index-url", "--default-index"];

#[derive(Debug, PartialEq)]
pub enum Pasted {
    Server(Launch),
    /// A command that installs the package in a way that a listing cannot keep.
    Altered {
        target: Target,
        line: String,
    },
    /// It could be an npm or a PyPI package's.
    Name(String),
    /// The address of its source, and the name that this ends in.
    Repository {
        address: String,
        name: String,
    },
}

impl Pasted {
    /// The error is the reason why it is no target.
    pub fn read(text: &str) -> Result<Self> {
        let text = text.trim().trim_matches('`');
        let is_json = text.contains("\":") || text.contains("\" :");
        let words = if is_json { quoted(text) } else { shlex::split(text).unwrap_or_default() };
        let found = match &words[..] {
            [word] => of_word(word),
            [program, _, word, ..] if program == "mcp-verdict" => of_word(word),
            _ => of_command(&words).or_else(|| remote_among(&words).filter(|_| is_json)),
        };
        found.map_or_else(|| text.parse().map(|target: Target| Self::Server(target.into())), Ok)
    }

    /// The servers that it can mean.
    pub fn targets(&self) -> Vec<Target> {
        match self {
            Self::Server(Launch { target, .. }) | Self::Altered { target, .. } => {
                vec![target.clone()]
            }
            Self::Name(name) => {
                ["npm", "pypi"].iter().flat_map(|kind| package(kind, name)).collect()
            }
            Self::Repository { .. } => Vec::new(),
        }
    }
}

impl Target {
    /// The server that a target, a command or a package's page names, less any range of versions.
    /// A repository's page names none.
    pub fn named_by(text: &str) -> Option<Self> {
        let [target] = Pasted::read(text).ok()?.targets().try_into().ok()?;
        Some(target)
    }
}

/// The strings of a configuration, up to the end of its first list of arguments.
fn quoted(json: &str) -> Vec<String> {
    let pieces: Vec<_> = json.split('"').collect();
    let strings = pieces.chunks_exact(2).take_while(|pair| !pair[0].contains(']'));
    strings.map(|pair| pair[1].to_owned()).filter(|word| word != "args").collect()
}

fn of_word(word: &str) -> Option<Pasted> {
    let server = |target: Option<Target>| target.map(|target| Pasted::Server(target.into()));
    match word.split_once(':') {
        Some((kind @ ("npm" | "pypi"), spec)) => server(package(kind, spec)),
        Some(_) => of_page(word).or_else(|| server(word.parse().ok())),
        None if word.starts_with('@') => server(package("npm", word)),
        None if word.contains('/') => of_page(&format!("https://{word}")),
        None if word.contains(['=', '[']) => server(package("pypi", word)),
        None => package("npm", word).map(|_| Pasted::Name(word.to_owned())),
    }
}

fn of_page(address: &str) -> Option<Pasted> {
    pages::read(address).map(|page| match page {
        Page::Package(target) => Pasted::Server(target.into()),
        Page::Repository { address, name } => Pasted::Repository { address, name },
    })
}

fn of_command(words: &[String]) -> Option<Pasted> {
    let (line, length, kind) = (0..words.len()).find_map(|at| {
        let mut line = words[at..].to_vec();
        line[0] = line[0].rsplit('/').next()?.to_owned();
        LAUNCHERS.iter().find_map(|(launcher, kind)| {
            let launcher = Vec::from_iter(launcher.split(' ').map(str::to_owned));
            line.starts_with(&launcher).then(|| (line.clone(), launcher.len(), *kind))
        })
    })?;
    let (mut rest, mut named, mut is_altered) = (line[length..].iter(), None, false);
    let program = loop {
        let word = rest.next()?;
        if !word.starts_with('-') {
            break word;
        }
        let (option, value) = word.split_once('=').map_or((&**word, None), |(o, v)| (o, Some(v)));
        let mut value = || value.or_else(|| rest.next().map(String::as_str));
        if NAMING.contains(&option) || (option, kind) == ("-p", "npm") {
            is_altered |= named.is_some();
            named = value();
        } else if ALTERING.contains(&option) {
            is_altered = value().is_some();
        }
    };
    let target = package(kind, named.unwrap_or(program))?;
    let args: Vec<_> = rest.cloned().collect();
    Some(match remote_among(&args) {
        // That package is only a bridge to the URL.
        Some(remote) if target.name() == "mcp-remote" => remote,
        _ if is_altered => Pasted::Altered { target, line: shell_line(&line) },
        _ => Pasted::Server(Launch { bin: named.map(|_| program.clone()), args, ..target.into() }),
    })
}

fn remote_among(words: &[String]) -> Option<Pasted> {
    let mut targets = words.iter().filter_map(|word| word.parse().ok());
    let remote = targets.find(|target| matches!(target, Target::Remote { .. }))?;
    Some(Pasted::Server(remote.into()))
}

/// A range of versions stands for the newest.
fn package(kind: &str, spec: &str) -> Option<Target> {
    let marks = ['@', '=', '<', '>', '~', '!'];
    let end = spec.match_indices(marks).map(|(at, _)| at).find(|at| *at > 0);
    let (name, rest) = spec.split_at(end.unwrap_or(spec.len()));
    let target: Target = format!("{kind}:{name}").parse().ok()?;
    match rest.strip_prefix('@').or(rest.strip_prefix("==")) {
        // A path or a URL in a version's place is another package.
        _ if rest.contains([':', '/']) => None,
        Some(version) => Some(target.at(version).unwrap_or(target)),
        None => Some(target),
    }
}

#[cfg(test)]
mod tests {
    use super::pages::{NPM_SITE, PYPI_SITE};
    use super::*;

    fn read(text: &str) -> String {
        match Pasted::read(text) {
            Ok(Pasted::Server(launch)) => launch.check_args().join(" "),
            Ok(Pasted::Altered { line, .. }) => format!("altered {line}"),
            Ok(Pasted::Name(name)) => format!("name {name}"),
            Ok(Pasted::Repository { name, .. }) => format!("repository {name}"),
            Err(_) => "nothing".to_owned(),
        }
    }

    #[test]
    fn a_server_is_read_from_what_people_have() {
        let config = r#"{"mcpServers": {"n": {"command": "/usr/bin/npx", "args": ["-y", "notes", "a b"],
            "env": {"KEY": "x"}}}}"#;
        for (text, meant) in [
            ("npm:@a/notes@1.0.0", "npm:@a/notes@1.0.0"),
            ("npm:notes@^1", "npm:notes"),
            ("pkg:pypi/notes@1.0", "pypi:notes==1.0"),
            ("@a/notes", "npm:@a/notes"),
            ("notes==1.0", "pypi:notes==1.0"),
            (" `notes` ", "name notes"),
            ("npx -y @a/notes@latest --root /tmp", "npm:@a/notes@latest -- --root /tmp"),
            ("client mcp add n -- uvx Note_Keeper@1.2", "pypi:note-keeper==1.2"),
            ("uvx --from notes[all] serve", "pypi:notes[all] --bin=serve"),
            ("uvx --with extra notes", "altered uvx --with extra notes"),
            ("pip install 'notes>=2'", "pypi:notes"),
            ("mcp-verdict check npm:notes --seed 1", "npm:notes"),
            ("npx mcp-remote https://a.example/mcp", "https://a.example/mcp"),
            (config, "npm:notes -- a b"),
            (r#"{"n": {"url": "https://a.example/mcp"}}"#, "https://a.example/mcp"),
            (&format!("www.{NPM_SITE}/package/@a/notes?activeTab=readme"), "npm:@a/notes"),
            (&format!("https://{PYPI_SITE}/project/notes/#files"), "pypi:notes"),
            ("https://github.com/a/notes.git", "repository notes"),
            ("https://github.com/a/servers/tree/main/src/notes", "repository notes"),
            ("https://gitlab.com/api/v4/mcp", "https://gitlab.com/api/v4/mcp"),
            ("uvx --from git+https://a.example/x notes", "nothing"),
            ("npx notes@file:/x", "nothing"),
            ("https://me:pw@a.example/mcp", "nothing"),
            ("plain words", "nothing"),
        ] {
            assert_eq!(read(text), meant, "{text}");
        }
    }

    #[test]
    fn a_package_s_page_reads_back_as_that_version() {
        for (target, pinned) in [("npm:@a/b", "npm:@a/b@1.0.0"), ("pypi:b", "pypi:b==1.0.0")] {
            assert_eq!(read(&target.parse::<Target>().unwrap().page("1.0.0").unwrap()), pinned);
        }
    }
}
