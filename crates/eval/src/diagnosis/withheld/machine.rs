//! What the sandbox or this machine lacks: a runtime, a library, a program or the network.

use verdict_report::Obstacle;
use verdict_report::ObstacleKind::{NeedsNetwork, NeedsProgram, NeedsRuntime};
use verdict_sandbox::Exit;

use super::Failure;
use crate::diagnosis::{missing_program, obstacle};
use crate::json::pattern;
use crate::judge::{excerpt, needs};
use crate::observed::{hosts_refused, missing_programs};

impl Failure<'_> {
    pub(super) fn runtime(&self) -> Option<Obstacle> {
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

    pub(super) fn system(&self) -> Option<Obstacle> {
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

    pub(super) fn program(&self) -> Option<Obstacle> {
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

    pub(super) fn network(&self) -> Option<Obstacle> {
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
}
