//! What the server must be given: arguments, variables, credentials or a file.

use std::path::Path;

use verdict_client::Reply;
use verdict_report::Obstacle;
use verdict_report::ObstacleKind::{NeedsCredentials, NeedsSettings};
use verdict_sandbox::{Event, Exit};

use super::{DID_NOT_SERVE, Failure};
use crate::diagnosis::obstacle;
use crate::json::pattern;
use crate::judge::{excerpt, needs};
use crate::launch::variables_asked_for;
use crate::scene::WORKSPACE;

const GIVE_SETTINGS: &str = "Give arguments after `--`, and variables with --env NAME=VALUE.";

impl Failure<'_> {
    pub(super) fn http(&self) -> Option<Obstacle> {
        let denied = pattern!(r"(?i)listen EACCES|bind.{0,80}permission denied");
        if let Some(quote) = self.plea(denied) {
            let message = format!("It wants a port that only root may open: {quote}.");
            return Some(obstacle(NeedsSettings, message, "Give it a port from 1024 up."));
        }
        let port = self.remains.events.iter().find_map(|event| match event {
            Event::Listen { port } if *self.reply == Reply::TimedOut => Some(port),
            _ => None,
        })?;
        Some(obstacle(
            NeedsSettings,
            format!("It listens on port {port}, and answers MCP neither there nor on stdio."),
            "Give its path with --endpoint, or the argument that chooses stdio after `--`.",
        ))
    }

    pub(super) fn usage(&self) -> Option<Obstacle> {
        let usage =
            self.plea(pattern!(r"(?i)^usage\b|\busage:|^(?:available )?commands:|--help\b"))?;
        let complaint = self.plea(pattern!(r"(?i)error:|^error|^missing|^unknown|^no such"));
        if complaint.as_deref().is_some_and(needs::wants_credentials) {
            return None;
        }
        let message =
            format!("It printed its usage, and {DID_NOT_SERVE}: {}.", complaint.unwrap_or(usage));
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
        let denied = pattern!(
            r"EROFS|Read-only file system|EACCES|Permission denied|EPERM|Operation not permitted"
        );
        if let Some(quote) = self.plea(denied) {
            let hint = "Point it at {workspace}, or give it the folder with --mount.";
            return Some(obstacle(
                NeedsSettings,
                format!("The sandbox refused it: {quote}."),
                hint,
            ));
        }
        let absent = pattern!(
            r"(?i)ENOENT|no such file|not found|not exist|n't exist|not a directory|unable to open"
        );
        let installed = self.rig.installed;
        let is_own = |path: &str| {
            let is_a_setting =
                pattern!(r"(?i)(?:config|settings|credentials|\.env)[^/]*$").is_match(path);
            let folders = installed.code_folders.iter().chain(&installed.cwd);
            let whole = installed.cwd.as_deref().unwrap_or(Path::new(WORKSPACE)).join(path);
            !is_a_setting && folders.into_iter().any(|folder| whole.starts_with(folder))
        };
        let named = pattern!(r#"['"`]([^'"` ]*[./][^'"` ]+)['"`]|(?:^|[ (])(~?/[^ '"`):,]+)"#);
        let lines = self.output.pleas().iter().rev();
        let path =
            lines.filter(|line| absent.is_match(line)).find_map(|line| named.captures(line))?;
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
        let wanting = pattern!(
            r"(?i)environment variable|env var|(?:is|are) required|required (?:argument|option|parameter|setting)|field required",
            r"|missing (?:required |argument|option|command)|must (?:be )?(?:set|provide|specif|configure|suppl)|not (?:set|configured|provided|specified)\b",
            r"|please (?:provide|specify|set|configure|run|create|enter|pass)|no .{1,40} (?:provided|specified|configured|given)|at least one",
            r"|(?:missing|invalid|incomplete|no|load|read|find)\b.{0,40}\b(?:config|configuration|settings)\b|\b(?:config|configuration|settings)\b.{0,30}(?:missing|not found|invalid|error|failed)",
            r"|not a (?:valid )?.{0,30}(?:repository|project|directory|folder|workspace)|(?:unknown|unrecognized|invalid) (?:option|argument|command)|^enter (?:your|the)|请设置|未设置|环境变量",
        );
        let flags = self.flags();
        let quote =
            self.plea(wanting).or_else(|| self.output.cause().filter(|_| flags.is_some()))?;
        let hint =
            flags.map_or(GIVE_SETTINGS.to_owned(), |flags| format!("Give them with {flags}."));
        Some(obstacle(NeedsSettings, format!("It needs settings to start: {quote}."), hint))
    }

    pub(super) fn plain_program(&self) -> Option<Obstacle> {
        let has_done_a_job = self.remains.exit == Some(Exit::Code(0))
            && self.remains.stdout.lines().filter(|line| !line.trim().is_empty()).count() >= 4
            && !self.remains.stdout.contains("\"jsonrpc\"")
            && self.output.exception().is_none();
        has_done_a_job.then(|| {
            obstacle(
                NeedsSettings,
                format!("It ran as a command-line program and ended, and {DID_NOT_SERVE}."),
                "Give the arguments that start its MCP server after `--`, or choose it with --bin.",
            )
        })
    }
}
