//! The second phase: a sandbox with no network and none of the user's settings, where a package's
//! install scripts and source builds run observed.

use std::collections::HashSet;
use std::path::Path;

use verdict_report::words::size;
use verdict_report::{ObstacleKind, Subject};
use verdict_sandbox::{Access, Command, Event, Exit, Mount, Output, Sandbox, Spec};
use verdict_text::pattern;

use super::InstallError;
use super::error::says_disk_is_full;
use super::job::Job;

pub const MOST_EVENTS: usize = 2000;

const ROOT_PROGRAMS: &[&str] =
    &["su", "sudo", "doas", "pkexec", "apt", "apt-get", "dnf", "yum", "apk", "pacman", "systemctl"];

pub struct Workshop<'a> {
    job: &'a Job<'a>,
    subject: &'a Subject,
    pub sandbox: Sandbox,
    pub events: Vec<Event>,
    seen: HashSet<Event>,
    /// Where a build is meant to work, so that what it does there is not kept.
    own_folders: Vec<std::path::PathBuf>,
}

pub struct Step {
    pub output: Output,
    pub tried_network: bool,
    /// It ran a program that takes root, or one that is of no use without.
    pub tried_root: bool,
}

impl Step {
    pub fn ok(&self) -> bool {
        self.output.exit == Some(Exit::Code(0))
    }

    pub fn printed(&self) -> String {
        format!("{}\n{}", self.output.stdout, self.output.stderr)
    }
}

pub fn mount(source: &Path, target: &str, access: Access) -> Mount {
    Mount { source: source.to_owned(), target: target.into(), access }
}

impl<'a> Workshop<'a> {
    pub fn open(
        job: &'a Job<'a>,
        subject: &'a Subject,
        mounts: Vec<Mount>,
    ) -> Result<Self, InstallError> {
        let mut spec = Spec::new(job.options.sandbox_limits);
        spec.quiet_prefixes = mounts.iter().map(|mount| mount.target.clone()).collect();
        spec.mounts = mounts;
        spec.watched.clone_from(&job.options.scripts.watched);
        let sandbox = Sandbox::start(&spec)?;
        sandbox.write(&job.options.scripts.files)?;
        let mut own_folders = spec.quiet_prefixes;
        own_folders.extend(["/tmp".into(), "/dev".into()]);
        Ok(Self { job, subject, sandbox, events: Vec::new(), seen: HashSet::new(), own_folders })
    }

    /// `what` opens a sentence. Fails only for a limit or a fault of this machine.
    pub fn run(&mut self, what: &str, mut command: Command) -> Result<Step, InstallError> {
        for (name, value) in &self.job.options.scripts.env {
            command.env.entry(name.clone()).or_insert_with(|| value.clone());
        }
        let output = self.sandbox.run(&command, self.job.deadline.left())?;
        let events = self.sandbox.drain_events()?;
        let tried_network = events
            .iter()
            .any(|event| matches!(event, Event::Lookup { .. } | Event::Connect { .. }));
        let tried_root = events.iter().any(|event| {
            matches!(event, Event::Exec { path, .. } if ROOT_PROGRAMS.iter().any(|name| path.ends_with(name)))
        });
        self.keep(events);
        let mut step = Step { output, tried_network, tried_root };
        let printed = step.printed();
        step.tried_network |= !step.ok()
            && ["ENOTFOUND", "EAI_AGAIN", "ENETUNREACH", "name resolution"]
                .iter()
                .any(|s| printed.contains(s));
        let over = |message: String| {
            Err(InstallError::obstacle(self.subject, ObstacleKind::OverLimit, message, &printed))
        };
        match step.output.exit {
            None => over(self.job.deadline.missed(what) + "."),
            Some(Exit::OverLimit(limit)) => over(format!(
                "{what} was stopped at the limit of {}.",
                name_sandbox_limit(self.job.options.sandbox_limits, limit)
            )),
            _ if !step.ok() && says_disk_is_full(&printed) => Err(InstallError::full_disk()),
            _ => Ok(step),
        }
    }

    /// Keeps what tells of reach, and drops the bulk of a compiler's work.
    fn keep(&mut self, events: Vec<Event>) {
        let watched = &self.job.options.scripts.watched;
        let is_decoy = |path: &Path| watched.iter().any(|decoy| path.starts_with(decoy));
        let mut dropped = 0;
        for event in events {
            let (routine, telling) = match &event {
                Event::Open { path, ok, .. } | Event::Change { path, ok, .. } => (
                    !ok || self.own_folders.iter().any(|folder| path.starts_with(folder)),
                    is_decoy(path),
                ),
                Event::Exec { ok, .. } => (!ok, false),
                _ => (false, true),
            };
            if (routine && !telling) || self.seen.contains(&event) {
                continue;
            }
            // Half the room is saved, so that noise cannot push out a decoy's or the network's events.
            if self.events.len() < if telling { MOST_EVENTS } else { MOST_EVENTS / 2 } {
                self.seen.insert(event.clone());
                self.events.push(event);
            } else {
                dropped += 1;
            }
        }
        if dropped > 0 {
            self.events.push(Event::Dropped { count: dropped });
        }
    }
}

/// Names a limit of the sandbox, with its value and its setting.
pub fn name_sandbox_limit(
    limits: verdict_sandbox::Limits,
    limit: verdict_sandbox::Limit,
) -> String {
    use verdict_sandbox::Limit;
    match limit {
        Limit::Memory => format!("{} of memory (--max-memory)", size(limits.memory_bytes)),
        Limit::Processes => format!("{} processes (--max-processes)", limits.processes),
        Limit::Scratch => format!("{} of scratch disk (--max-disk)", size(limits.scratch_bytes)),
    }
}

/// Who is to blame for a failed script or build, and the words that say why.
pub fn blame(step: &Step) -> (ObstacleKind, &'static str) {
    let missing_program = pattern!(
        r"(?im)command not found|: not found$|not found: \w|spawn(Sync)? \S+ ENOENT|find any Python|can't find Rust|cannot find -l",
        r"|\.h(pp)?: No such file|command '\S+' failed: No such|pkg-config|executable not found|not (found|installed) (in|on) (the |your )?PATH",
    );
    let build_tools = pattern!(
        r"(?i)gyp ERR!|make(\[\d+\])?: \*\*\*|cmake|\b(gcc|g\+\+|cc|clang|cargo|rustc|meson)\b"
    );
    let asks_for_root = pattern!(
        r"(?i)\b(as|be|you|requires?|needs?) root\b|(root|superuser) (privileg|permission|access)"
    );
    let printed = step.printed();
    if missing_program.is_match(&printed) || step.output.exit == Some(Exit::Code(127)) {
        (ObstacleKind::NeedsProgram, "needs a program or library that this machine lacks")
    } else if build_tools.is_match(&printed) {
        (ObstacleKind::NeedsProgram, "does not compile with this machine's tools")
    } else if step.tried_network {
        (ObstacleKind::NeedsNetwork, "needs the network, which the sandbox does not give")
    } else if step.tried_root || asks_for_root.is_match(&printed) {
        (ObstacleKind::NeedsSettings, "needs root, which the sandbox does not give")
    } else if matches!(step.output.exit, Some(Exit::Signal(_)))
        || ["EROFS", "EPERM", "EACCES", "Read-only file", "not permitted", "Permission denied"]
            .iter()
            .any(|s| printed.contains(s))
    {
        (ObstacleKind::NeedsSettings, "needs something that the sandbox does not allow")
    } else {
        (ObstacleKind::DoesNotInstall, "fails")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_is_blamed_only_when_nothing_else_explains_it() {
        for (stderr, tried_network, kind) in [
            ("Error: Cannot find module './setup.js'", false, ObstacleKind::DoesNotInstall),
            ("This installer must be run as root", false, ObstacleKind::NeedsSettings),
            ("Error: download failed", true, ObstacleKind::NeedsNetwork),
            ("gyp ERR! stack Error: not found: make", true, ObstacleKind::NeedsProgram),
            (
                "a.c:1: fatal error: libpq-fe.h: No such file or directory",
                false,
                ObstacleKind::NeedsProgram,
            ),
            (
                "EROFS: read-only file system, mkdir '/usr/share/a'",
                false,
                ObstacleKind::NeedsSettings,
            ),
        ] {
            let output =
                Output { exit: Some(Exit::Code(1)), stdout: String::new(), stderr: stderr.into() };
            assert_eq!(
                blame(&Step { output, tried_network, tried_root: false }).0,
                kind,
                "{stderr}"
            );
        }
    }
}
