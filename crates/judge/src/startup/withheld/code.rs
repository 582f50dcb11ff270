//! Code that is missing because of how the server was named or installed here.

use verdict_report::Obstacle;
use verdict_report::ObstacleKind::{NeedsNetwork, NeedsProgram, NeedsRuntime, NeedsSettings};
use verdict_text::excerpt;

use super::failure::Failure;
use crate::data;
use crate::startup::obstacles::obstacle;
use crate::startup::output::Output;

impl Failure<'_> {
    /// A local command that names a script or module that is not there.
    pub(super) fn mistyped(&self) -> Option<Obstacle> {
        let command = self.conditions.command.local.as_ref()?;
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
        let mut lacking = words.filter(|word| {
            is_run(word) && self.stop.local.absent.iter().any(|absent| absent == word)
        });
        let said = self.output.pleas();
        let word = lacking.find(|word| {
            said.iter().any(|line| data::SCRIPT_NOT_FOUND.is_match(line) && is_named_by(line, word))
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
        let package = &self.conditions.package;
        if package.scripts_lacked_network && self.plea(&data::LACKS_A_FILE).is_some() {
            return Some(obstacle(
                NeedsNetwork,
                format!("It lacks a file, and its install script had no network: {cause}."),
                "Install it yourself, then check it as a local command.",
            ));
        }
        let own = |spec: &str| spec.replace('_', "-").starts_with(&format!("{}[", package.name));
        let said = self.output.pleas().iter();
        if let Some(found) = said
            .filter_map(|line| data::EXTRA_TO_INSTALL.captures(line))
            .find(|found| own(&found[1]))
        {
            let message = format!("It needs an optional part of its package: {cause}.");
            return Some(obstacle(NeedsSettings, message, format!("Check 'pypi:{}'.", &found[1])));
        }
        if package.lacks_packages && cause.contains("No module named") {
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
        let manifest = self.stop.local.declared_in.as_ref()?;
        let name = excerpt(&missing_dependency(self.output)?);
        Some(obstacle(
            NeedsProgram,
            format!("It needs `{name}`, which {manifest} declares and is not installed."),
            "Run `npm install` or `uv sync` first, and name that environment's runtime.",
        ))
    }

    /// Code that a local command imports, and that is on this machine but out of the sandbox's view.
    pub(super) fn hidden_import(&self) -> Option<Obstacle> {
        let path = excerpt(self.stop.local.hidden_import.as_ref()?);
        Some(obstacle(
            NeedsSettings,
            format!("It imports `{path}`, which the sandbox does not show."),
            "Show it with --mount, or run the check from a project folder that holds it.",
        ))
    }
}

/// The package that it could not import, in lower case and with dashes.
pub fn missing_dependency(output: &Output) -> Option<String> {
    Some(data::MISSING_PACKAGE.captures(output.exception()?)?[1].to_lowercase().replace('_', "-"))
}

/// The path or the module that it could not import.
pub fn missing_import(output: &Output) -> Option<&str> {
    Some(
        data::MISSING_MODULE
            .captures(output.exception()?)?
            .iter()
            .skip(1)
            .flatten()
            .next()?
            .as_str(),
    )
}
