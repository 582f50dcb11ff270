//! What the server must be given: arguments, variables, credentials or a file.

use verdict_record::{Event, Exit, Reply};
use verdict_report::Obstacle;
use verdict_report::ObstacleKind::{NeedsCredentials, NeedsSettings};
use verdict_text::excerpt;

use super::failure::Failure;
use crate::data;
use crate::reply::needs;
use crate::startup::asked::variables_asked_for;
use crate::startup::obstacles::obstacle;

const GIVE_SETTINGS: &str = "Give arguments after `--`, and variables with --env NAME=VALUE.";

impl Failure<'_> {
    pub(super) fn http(&self) -> Option<Obstacle> {
        if let Some(quote) = self.plea(&data::PRIVILEGED_PORT) {
            let message = format!("It wants a port that only root may open: {quote}.");
            return Some(obstacle(NeedsSettings, message, "Give it a port from 1024 up."));
        }
        let port = self.stop.events.iter().find_map(|event| match event {
            Event::Listen { port } if matches!(self.stop.reply, Reply::TimedOut) => Some(port),
            _ => None,
        })?;
        Some(obstacle(
            NeedsSettings,
            format!("It listens on port {port}, and answers MCP neither there nor on stdio."),
            "Give its path with --endpoint, or the argument that chooses stdio after `--`.",
        ))
    }

    pub(super) fn usage(&self) -> Option<Obstacle> {
        let usage = self.plea(&data::USAGE)?;
        let complaint = self.plea(&data::USAGE_COMPLAINT);
        if complaint.as_deref().is_some_and(needs::wants_credentials) {
            return None;
        }
        let message =
            format!("It printed its usage, and did not serve: {}.", complaint.unwrap_or(usage));
        Some(obstacle(
            NeedsSettings,
            message,
            "Give the arguments that start its MCP server after `--`.",
        ))
    }

    pub(super) fn credentials(&self) -> Option<Obstacle> {
        let quote = self.output.plea(needs::wants_credentials)?;
        let variables = self.flags().unwrap_or_else(|| "--env NAME=VALUE".to_owned());
        Some(obstacle(
            NeedsCredentials,
            format!("It needs credentials to start: {quote}."),
            format!("Give them with {variables}, and its service with --allow-host."),
        ))
    }

    /// The flags that would set the variables that it asked for.
    fn flags(&self) -> Option<String> {
        let names = variables_asked_for(self.output);
        let flags: Vec<_> =
            names.iter().take(4).map(|name| format!("--env {name}=VALUE")).collect();
        (!flags.is_empty()).then(|| flags.join(" "))
    }

    /// A file that is not part of the server, and that it could not read or write.
    pub(super) fn file(&self) -> Option<Obstacle> {
        if let Some(quote) = self.plea(&data::REFUSED_BY_THE_SANDBOX) {
            let hint = "Point it at {workspace}, or give it the folder with --mount.";
            return Some(obstacle(
                NeedsSettings,
                format!("The sandbox refused it: {quote}."),
                hint,
            ));
        }
        let package = &self.conditions.package;
        let is_own = |path: &str| {
            let is_a_setting = data::SETTINGS_FILE.is_match(path);
            let folders = package.code_folders.iter().chain(&package.cwd);
            let whole = package.working_folder().join(path);
            !is_a_setting && folders.into_iter().any(|folder| whole.starts_with(folder))
        };
        let lines = self.output.pleas().iter().rev();
        let path = lines
            .filter(|line| data::NO_SUCH_FILE.is_match(line))
            .find_map(|line| data::NAMED_PATH.captures(line))?;
        let path = path.iter().skip(1).flatten().next()?.as_str();
        (!is_own(path)).then(|| {
            obstacle(
                NeedsSettings,
                format!("It needs `{}`, which it was not given.", excerpt(path)),
                "Show it yours with --mount, or add it to the workspace with a --profile.",
            )
        })
    }

    pub(super) fn settings(&self) -> Option<Obstacle> {
        let flags = self.flags();
        let quote = self
            .plea(&data::WANTS_SETTINGS)
            .or_else(|| self.output.cause().filter(|_| flags.is_some()))?;
        let hint =
            flags.map_or(GIVE_SETTINGS.to_owned(), |flags| format!("Give them with {flags}."));
        Some(obstacle(NeedsSettings, format!("It needs settings to start: {quote}."), hint))
    }

    pub(super) fn plain_program(&self) -> Option<Obstacle> {
        let has_done_a_job = self.stop.exit == Some(Exit::Code(0))
            && self.stop.stdout.lines().filter(|line| !line.trim().is_empty()).count() >= 4
            && !self.stop.stdout.contains("\"jsonrpc\"")
            && self.output.exception().is_none();
        has_done_a_job.then(|| {
            obstacle(
                NeedsSettings,
                "It ran as a command-line program and ended, and did not serve.".to_owned(),
                "Give the arguments that start its MCP server after `--`, or choose it with --bin.",
            )
        })
    }
}
