//! Code that is missing because of how the server was named or installed here.

use std::path::{Path, PathBuf};

use verdict_report::Obstacle;
use verdict_report::ObstacleKind::{NeedsNetwork, NeedsProgram, NeedsRuntime, NeedsSettings};

use super::Failure;
use crate::diagnosis::obstacle;
use crate::install::MANIFESTS;
use crate::json::pattern;
use crate::judge::excerpt;
use crate::target::Target;

const ENDINGS: [&str; 6] = ["", ".js", ".mjs", ".cjs", ".json", ".py"];

impl Failure<'_> {
    fn local_command(&self) -> Option<&[String]> {
        match &self.rig.request.invocation.target {
            Target::Local { command, .. } => Some(command),
            _ => None,
        }
    }

    /// A local command that names a script or module that is not there.
    pub(super) fn mistyped(&self) -> Option<Obstacle> {
        let absent = pattern!(
            r"(?i)no such file|cannot find module|no module named|can't open|cannot open|not found|missing script|does not exist|failed to spawn"
        );
        let command = self.local_command()?;
        let folder = self.rig.installed.cwd.as_deref().unwrap_or(Path::new("/"));
        let words = command.iter().skip(1).flat_map(|word| word.split([' ', '=']));
        let is_named_by = |line: &str, word: &str| {
            let tail = format!("/{}", word.trim_start_matches("./"));
            let mut names = line.split([' ', '\'', '"', '`', ':']);
            names.any(|name| name == word || name.ends_with(&tail))
        };
        let is_run = |word: &str| {
            word.contains(['/', '.'])
                || command
                    .windows(2)
                    .any(|pair| ["-m", "run"].contains(&&*pair[0]) && pair[1] == word)
        };
        let mut lacking = words.filter(|word| is_run(word) && !folder.join(word).exists());
        let said = self.output.pleas();
        let word = lacking.find(|word| {
            said.iter().any(|line| absent.is_match(line) && is_named_by(line, word))
        })?;
        Some(obstacle(
            NeedsSettings,
            format!("The command names `{}`, which was not found.", excerpt(word)),
            "Check the path, and build the server first if it needs that.",
        ))
    }

    /// A file or package that is absent because of how it was installed here.
    pub(super) fn unfinished_install(&self) -> Option<Obstacle> {
        let cause = self.output.cause()?;
        let installed = self.rig.installed;
        let lacks_a_file = pattern!(
            r"(?i)ENOENT|no such file|not found|cannot find|could not (?:find|locate|load)|no module named|install"
        );
        if installed.scripts_lacked_network && self.plea(lacks_a_file).is_some() {
            return Some(obstacle(
                NeedsNetwork,
                format!("It lacks a file, and its install script had no network: {cause}."),
                "Install it yourself, then check it as a local command.",
            ));
        }
        let extra = pattern!(r#"install ['"`]?([A-Za-z0-9_.-]+\[[A-Za-z0-9_,-]+\])"#);
        let own = |spec: &str| {
            spec.replace('_', "-").starts_with(&format!("{}[", installed.subject.name))
        };
        let said = self.output.pleas().iter();
        if let Some(found) =
            said.filter_map(|line| extra.captures(line)).find(|found| own(&found[1]))
        {
            let message = format!("It needs an optional part of its package: {cause}.");
            return Some(obstacle(NeedsSettings, message, format!("Check 'pypi:{}'.", &found[1])));
        }
        if installed.lacks_packages && cause.contains("No module named") {
            return Some(obstacle(
                NeedsRuntime,
                format!("It brings no Python packages, and may count on a user's own: {cause}."),
                "Unpack it, and check it as a local command in an environment that has them.",
            ));
        }
        None
    }

    /// A dependency that a local project declares, and that nobody installed.
    pub(super) fn uninstalled_dependency(&self) -> Option<Obstacle> {
        self.local_command()?;
        let import = pattern!(
            r"(?:Cannot find (?:module|package)|No module named) '(@[^/']+/[^/']+|[^./']+)"
        );
        let found = import.captures(self.output.exception()?)?;
        let name = found[1].to_lowercase().replace('_', "-");
        let declares = |manifest: &&str| {
            let path = self.rig.installed.cwd.as_ref().map(|folder| folder.join(manifest));
            let text = path.and_then(|path| verdict_report::read_text(&path, 1 << 20).ok());
            let text = text.unwrap_or_default().to_lowercase().replace('_', "-");
            text.split(|c: char| !c.is_alphanumeric() && !"@/-".contains(c))
                .any(|word| word == name)
        };
        let manifest = MANIFESTS.into_iter().find(declares)?;
        Some(obstacle(
            NeedsProgram,
            format!(
                "It needs `{}`, which {manifest} declares and is not installed.",
                excerpt(&name)
            ),
            "Run `npm install` or `uv sync` first, and name that environment's runtime.",
        ))
    }

    /// Code that a local command imports, and that is on this machine but out of the sandbox's view.
    pub(super) fn hidden_import(&self) -> Option<Obstacle> {
        let Self { rig, output, .. } = self;
        let Target::Local { command, folder } = &rig.request.invocation.target else { return None };
        let import = pattern!(r"Cannot find module '([./][^']+)'|No module named '([^'.]+)");
        let found = import.captures(output.exception()?)?;
        let name = found.iter().skip(1).flatten().next()?.as_str();
        let scripts =
            command.iter().skip(1).map(|word| folder.join(word)).filter(|path| path.is_file());
        let beside = scripts.filter_map(|script| script.parent().map(Path::to_owned));
        let path = beside
            .chain([folder.clone()])
            .flat_map(|base| ENDINGS.map(|ending| base.join(format!("{name}{ending}"))))
            .find_map(|path| path.canonicalize().ok())?;
        let mounted = rig.installed.mounts.iter().map(|mount| &mount.target);
        let mut shown = mounted.chain(&rig.request.mounts);
        let shows_it =
            |place: &PathBuf| place.canonicalize().is_ok_and(|real| path.starts_with(real));
        (!shown.any(shows_it)).then(|| {
            let path = excerpt(&path.to_string_lossy());
            obstacle(
                NeedsSettings,
                format!("It imports `{path}`, which the sandbox does not show."),
                "Show it with --mount, or run the check from a project folder that holds it.",
            )
        })
    }
}
