//! Reads `npx …` and `uvx …` lines, and their kin, as the packages that they start.

use std::path::Path;

use verdict_text::listed;

use super::error::{FORMS, quoted};
use super::spelling::split_line;
use super::{Invocation, Target, TargetError, package};

#[derive(Clone, Copy, PartialEq)]
enum Family {
    Npx,
    Uvx,
}

const LAUNCHERS: [(&str, &[&str], Family); 14] = [
    ("uv", &["run"], Family::Uvx),
    ("deno", &["run"], Family::Npx),
    ("npx", &[], Family::Npx),
    ("pnpx", &[], Family::Npx),
    ("bunx", &[], Family::Npx),
    ("npm", &["exec"], Family::Npx),
    ("npm", &["x"], Family::Npx),
    ("bun", &["x"], Family::Npx),
    ("pnpm", &["dlx"], Family::Npx),
    ("yarn", &["dlx"], Family::Npx),
    ("uvx", &[], Family::Uvx),
    ("uv", &["tool", "run"], Family::Uvx),
    ("uv", &["tool", "uvx"], Family::Uvx),
    ("pipx", &["run"], Family::Uvx),
];

/// Options that take a value and do not change which package runs.
const IGNORED_WITH_VALUE: &str = "--cache --cache-dir --loglevel --prefix --userconfig --node-options \
    --allow-build --allow-scripts --reporter --color --link-mode --refresh-package --reinstall-package \
    --upgrade-package -P --python-preference --index-strategy --keyring-provider --prerelease \
    --resolution --exclude-newer --before --env-file --directory --project --config-file --backend \
    --allow-insecure-host --python-platform --torch-backend --no-binary-package --no-build-package";

/// Options that name another registry, where the same name can be another package.
const REGISTRY: &str =
    "--registry --index --default-index --index-url -i --extra-index-url --find-links -f";

/// Options that install or run something other than named packages.
const UNSUPPORTED: &str = "-c --call --shell-mode --with-editable --with-requirements --constraints \
    --constraint --overrides --build-constraints --pip-args --path -e --editable";

/// `npx` for `/usr/bin/npx` and for `C:\nodejs\npx.cmd`.
pub fn program_name(word: &str) -> String {
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word).to_ascii_lowercase();
    name.trim_end_matches(".exe").trim_end_matches(".cmd").to_owned()
}

/// Whether a word with spaces in it is one path, as `C:\Program Files\nodejs\npx.cmd` is.
pub(super) fn is_launcher_path(word: &str) -> bool {
    let name = program_name(word);
    (word.starts_with('/') || word.contains(":\\")) && LAUNCHERS.iter().any(|(n, ..)| *n == name)
}

/// Drops the `cmd /c` that configurations written for Windows put first.
pub(super) fn unwrap_cmd(command: Vec<String>) -> Result<Vec<String>, TargetError> {
    let switch = command.iter().position(|word| word.eq_ignore_ascii_case("/c"));
    match switch.filter(|_| program_name(&command[0]) == "cmd").map(|at| &command[at + 1..]) {
        None => Ok(command),
        Some([]) => Err(TargetError::new("`cmd /c` names no command", FORMS)),
        Some([line]) => split_line(line),
        Some(words) => Ok(words.to_vec()),
    }
}

/// None when the command is not a launcher's.
pub(super) fn parse(command: &[String], folder: &Path) -> Result<Option<Invocation>, TargetError> {
    let Some((program, words)) = command.split_first() else { return Ok(None) };
    let name = program_name(program);
    let quiet = words.iter().take_while(|w| listed("-q --quiet -s --silent -y --yes", w)).count();
    let words = &words[quiet..];
    let Some((_, verbs, family)) = LAUNCHERS.iter().find(|(launcher, verbs, _)| {
        *launcher == name && words.iter().take(verbs.len()).eq(verbs.iter())
    }) else {
        return Ok(None);
    };
    let line = Line::read(&name, *family, &words[verbs.len()..]);
    let mut line = match (name.as_str(), *verbs, line) {
        // These two mostly run the user's own code.
        ("deno", _, Ok(line)) if line.subject.starts_with("npm:") => line,
        ("uv", ["run"], Ok(line)) if line.runs_what_it_adds(words) => {
            Line { from: line.with, with: Vec::new(), ..line }
        }
        ("deno", ..) | ("uv", ["run"], _) => return Ok(None),
        (.., line) => line?,
    };
    if name == "npm"
        && let Some(at) = line.args.iter().position(|word| word == "--")
    {
        line.args.remove(at);
    }
    if *family == Family::Npx && line.from.is_empty() && !line.subject.contains(['/', '@']) {
        // npx prefers a program that the project has installed, such as a TypeScript runner.
        let installed = Path::new("node_modules/.bin").join(&line.subject);
        if folder.join(&installed).is_file() {
            line.args.insert(0, installed.to_string_lossy().into_owned());
            return Ok(Some(
                Target::Local { command: line.args, folder: folder.to_owned() }.into(),
            ));
        }
    }
    line.invocation(*family).map(Some)
}

#[derive(Default)]
struct Line {
    from: Vec<String>,
    with: Vec<String>,
    python: Option<String>,
    /// The first word that is no option: a package, or a program of the `from` package.
    subject: String,
    args: Vec<String>,
}

impl Line {
    fn read(launcher: &str, family: Family, words: &[String]) -> Result<Self, TargetError> {
        let mut line = Self::default();
        let mut words = words.iter();
        while let Some(word) = words.next() {
            if !word.starts_with('-') {
                line.subject.clone_from(word);
                line.args = words.cloned().collect();
                return Ok(line);
            }
            let (option, inline) =
                word.split_once('=').map_or((&**word, None), |(o, v)| (o, Some(v)));
            let mut value = || {
                inline.or_else(|| words.next().map(String::as_str)).map(str::to_owned).ok_or_else(
                    || TargetError::new(format!("{} needs a value", quoted(option)), FORMS),
                )
            };
            match (family, option) {
                (Family::Npx, "-p" | "--package") | (Family::Uvx, "--from" | "--spec") => {
                    line.from.push(value()?);
                }
                (Family::Uvx, "--with" | "-w") => line.with.extend(split_requirements(&value()?)),
                (Family::Uvx, "--python" | "-p") => line.python = Some(value()?),
                _ if listed(REGISTRY, option) => {
                    return Err(TargetError::new(
                        format!("`{launcher} {option}` names another registry"),
                        "drop the option, and set npm_config_registry or UV_DEFAULT_INDEX instead",
                    ));
                }
                _ if listed(UNSUPPORTED, option) => {
                    let message = format!("`{launcher} {option}` is not supported");
                    return Err(TargetError::new(message, FORMS));
                }
                _ if listed(IGNORED_WITH_VALUE, option) => drop(value()?),
                _ => {}
            }
        }
        Err(TargetError::new(format!("the `{launcher}` line names nothing to run"), FORMS))
    }

    /// As in `uv run --with a-server a-server`.
    fn runs_what_it_adds(&self, words: &[String]) -> bool {
        let is_local = |word: &String| {
            word.contains(".py") || word.starts_with("--directory") || word.starts_with("--project")
        };
        let names_it = |spec: &String| {
            spec.split(['[', '=', '<', '>', '@', '~']).next() == Some(&self.subject)
        };
        self.with.iter().any(names_it) && !words.iter().any(is_local)
    }

    fn invocation(mut self, family: Family) -> Result<Invocation, TargetError> {
        let (spec, bin) = match self.from.is_empty() {
            true => (self.subject, None),
            false => {
                let owner = self.from.iter().position(|spec| spec.contains(&self.subject));
                (
                    self.from.remove(owner.unwrap_or(0)),
                    Some(self.subject.trim_end_matches(".exe").to_owned()),
                )
            }
        };
        let spec = spec.strip_prefix("npm:").unwrap_or(&spec);
        if spec.starts_with(['.', '/', '~']) || spec.contains(':') {
            return Err(TargetError::new(
                "the line names a folder, a URL or a repository, not a published package",
                "install it yourself, then check the command that starts it: -- COMMAND",
            ));
        }
        let target = match family {
            Family::Npx => package::npm(spec)?,
            Family::Uvx => package::pypi(spec)?,
        };
        self.with.append(&mut self.from);
        let invocation = Invocation {
            bin,
            args: self.args,
            with: self.with,
            python: self.python,
            ..target.into()
        };
        invocation.validate()?;
        Ok(invocation)
    }
}

/// Splits `a,b[x,y],c>=1,<2` at the commas that begin another package.
fn split_requirements(list: &str) -> Vec<String> {
    let mut requirements: Vec<String> = Vec::new();
    for piece in list.split(',').map(str::trim) {
        match requirements.last_mut() {
            Some(last)
                if piece.starts_with(['<', '>', '=', '!', '~'])
                    || (last.contains('[') && !last.contains(']')) =>
            {
                last.push(',');
                last.push_str(piece);
            }
            _ => requirements.push(piece.to_owned()),
        }
    }
    requirements
}
