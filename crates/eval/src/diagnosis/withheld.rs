//! Something that we did not give a server, which is no fault of its own.

use std::path::Path;

use verdict_client::Reply;
use verdict_report::Obstacle;
use verdict_report::ObstacleKind::{
    NeedsCredentials, NeedsNetwork, NeedsProgram, NeedsRuntime, NeedsSettings,
};
use verdict_sandbox::{Event, Exit};

use super::{Output, Remains, missing_program, obstacle};
use crate::json::pattern;
use crate::judge::{excerpt, needs};
use crate::launch::variables_asked_for;
use crate::observed::{hosts_refused, missing_programs};
use crate::rig::Rig;
use crate::scene::WORKSPACE;
use crate::target::Target;

const GIVE_SETTINGS: &str = "Give arguments after `--`, and variables with --env NAME=VALUE.";

struct Failure<'a> {
    rig: &'a Rig<'a>,
    reply: &'a Reply,
    remains: &'a Remains,
    output: &'a Output,
}

pub(super) fn find(
    rig: &Rig,
    reply: &Reply,
    remains: &Remains,
    output: &Output,
) -> Option<Obstacle> {
    if matches!(reply, Reply::Error { code: -32601, .. } | Reply::Invalid(_)) {
        return None;
    }
    let failure = Failure { rig, reply, remains, output };
    let of_the_machine = failure
        .runtime()
        .or_else(|| failure.system())
        .or_else(|| failure.mistyped())
        .or_else(|| super::hidden::import(rig, output))
        .or_else(|| failure.unfinished_install());
    if of_the_machine.is_some() || output.is_unloadable() {
        return of_the_machine;
    }
    failure
        .http()
        .or_else(|| failure.usage())
        .or_else(|| failure.credentials())
        .or_else(|| failure.program())
        .or_else(|| failure.network())
        .or_else(|| failure.file())
        .or_else(|| failure.settings())
        .or_else(|| failure.plain_program())
}

impl Failure<'_> {
    fn plea(&self, pattern: &regex::Regex) -> Option<String> {
        self.output.plea(|line| pattern.is_match(line))
    }

    fn local_command(&self) -> Option<&[String]> {
        match &self.rig.request.invocation.target {
            Target::Local { command, .. } => Some(command),
            _ => None,
        }
    }

    fn runtime(&self) -> Option<Obstacle> {
        const INSTALL: &str = "Install that runtime and check again.";
        const SIGILL_AND_SIGSYS: [i32; 2] = [4, 31];
        if let Some(unmet) = &self.rig.installed.unmet_runtime {
            return Some(obstacle(NeedsRuntime, format!("It {unmet}."), INSTALL));
        }
        if matches!(self.remains.exit, Some(Exit::Signal(n)) if SIGILL_AND_SIGSYS.contains(&n)) {
            let message = "It uses an instruction or a system call that this machine refuses.";
            return Some(obstacle(NeedsRuntime, message, "Check it on another machine."));
        }
        let quote = self.plea(pattern!(
            r"ERR_UNKNOWN_BUILTIN_MODULE|No such built-in module|NODE_MODULE_VERSION|GLIBC(?:XX)?_[0-9]|(?:Bun|Deno) is not defined|protocol 'bun:'",
            r"|node: bad option|Exec format error|(?i:(?:requires?|needs?|unsupported) (?:node(?:\.?js)?|python|bun|deno)\b",
            r"|(?:node(?:\.?js)?|python) (?:version )?(?:>= ?)?v?[0-9.+]+.{0,24}(?:required|not supported)",
            r"|unsupported (?:platform|os|operating system|architecture)|only (?:supported|available|works|runs) on|requires (?:macos|windows))",
            r"|No module named '(?:win32[a-z]*|winreg|msvcrt|pythoncom|pywintypes|AppKit|Foundation|Quartz|objc)'|'windll'",
        ))?;
        let message = format!("It needs another runtime or system: {quote}.");
        Some(obstacle(NeedsRuntime, message, INSTALL))
    }

    fn system(&self) -> Option<Obstacle> {
        let display = pattern!(
            r"\$DISPLAY|'DISPLAY'|\.Xauthority|(?i:(?:open|connect to|no) (?:an? )?(?:x11? )?display|x server|DisplayConnectionError|DisplayNameError)",
        );
        if let Some(quote) = self.plea(display) {
            let hint = "The sandbox has none. Give the server's headless option, if it has one.";
            return Some(obstacle(NeedsProgram, format!("It needs a display: {quote}."), hint));
        }
        let quote = self.plea(pattern!(
            r"cannot open shared object|error while loading shared|No module named '_?(?:tkinter|sqlite3|ssl|lzma|bz2|ctypes|curses)'",
            r"|(?i:library (?:was )?not found|(?:failed|unable) to (?:find|load) lib|no library called|(?:cannot|could not) load library)",
        ))?;
        let message = format!("It needs a system library that the sandbox does not have: {quote}.");
        Some(obstacle(NeedsProgram, message, "Install it system-wide, and check again."))
    }

    /// A local command that names a script or module that is not there.
    fn mistyped(&self) -> Option<Obstacle> {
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
    fn unfinished_install(&self) -> Option<Obstacle> {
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
        self.local_command()?;
        let import = pattern!(
            r"(?:Cannot find (?:module|package)|No module named) '(@[^/']+/[^/']+|[^./']+)"
        );
        let found = import.captures(self.output.exception()?)?;
        let name = found[1].to_lowercase().replace('_', "-");
        let declares = |manifest: &&str| {
            let path = installed.cwd.as_ref().map(|folder| folder.join(manifest));
            let text = path.and_then(|path| verdict_report::read_text(&path, 1 << 20).ok());
            let text = text.unwrap_or_default().to_lowercase().replace('_', "-");
            text.split(|c: char| !c.is_alphanumeric() && !"@/-".contains(c))
                .any(|word| word == name)
        };
        let manifest =
            ["package.json", "pyproject.toml", "requirements.txt"].into_iter().find(declares)?;
        Some(obstacle(
            NeedsProgram,
            format!(
                "It needs `{}`, which {manifest} declares and is not installed.",
                excerpt(&name)
            ),
            "Run `npm install` or `uv sync` first, and name that environment's runtime.",
        ))
    }

    fn http(&self) -> Option<Obstacle> {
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

    fn usage(&self) -> Option<Obstacle> {
        let usage =
            self.plea(pattern!(r"(?i)^usage\b|\busage:|^(?:available )?commands:|--help\b"))?;
        let complaint = self.plea(pattern!(r"(?i)error:|^error|^missing|^unknown|^no such"));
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

    fn credentials(&self) -> Option<Obstacle> {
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

    fn program(&self) -> Option<Obstacle> {
        let pleas = self.output.pleas();
        let is_named = |name: &&String| {
            let mut words =
                pleas.iter().flat_map(|line| line.split(|c: char| " '\"`:,/()".contains(c)));
            words.any(|word| word.trim_end_matches('.').eq_ignore_ascii_case(name))
        };
        if let Some(name) = missing_programs(&self.remains.events).iter().find(is_named) {
            return Some(missing_program(&excerpt(name)));
        }
        let quote = self.plea(pattern!(
            r"(?i)command not found|not installed|please install|(?:executable|binary|browser|chrome|chromium).{0,30}(?:not found|doesn't exist|does not exist)",
            r"|(?:in|on) (?:your |the |system )*\$?PATH\b|spawn(?:Sync)? [^ ]+ ENOENT|bad git executable|docker (?:daemon|is not)|(?:could not|cannot|unable to) (?:find|locate) .{0,30}(?:executable|binary|installation)",
        ))?;
        let message = format!("It needs a program that the sandbox does not have: {quote}.");
        Some(obstacle(NeedsProgram, message, "Install it system-wide, or show it with --mount."))
    }

    fn network(&self) -> Option<Obstacle> {
        let hosts = hosts_refused(&self.remains.events);
        let quote = self.output.plea(needs::tells_of_no_network);
        match hosts.iter().find(|host| !needs::is_telemetry(host)) {
            Some(host) => Some(obstacle(
                NeedsNetwork,
                format!("It needs to reach {} to start.", excerpt(host)),
                format!("Let it through with --allow-host {}.", excerpt(host)),
            )),
            None => Some(obstacle(
                NeedsNetwork,
                format!("It needs to reach a service to start: {}.", quote?),
                "Give it the service's address, and let it through with --allow-host.",
            )),
        }
    }

    /// A file that is not part of the server, and that it could not read or write.
    fn file(&self) -> Option<Obstacle> {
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

    fn settings(&self) -> Option<Obstacle> {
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

    fn plain_program(&self) -> Option<Obstacle> {
        let has_done_a_job = self.remains.exit == Some(Exit::Code(0))
            && self.remains.stdout.lines().filter(|line| !line.trim().is_empty()).count() >= 4
            && !self.remains.stdout.contains("\"jsonrpc\"")
            && self.output.exception().is_none();
        has_done_a_job.then(|| {
            obstacle(
                NeedsSettings,
                "It ran as a command-line program and ended, and did not serve.",
                "Give the arguments that start its MCP server after `--`, or choose it with --bin.",
            )
        })
    }
}
