//! What the sandbox or this machine lacks: a runtime, a library, a program or the network.

use verdict_record::{Event, Exit, LOOPBACK};
use verdict_report::Obstacle;
use verdict_report::ObstacleKind::{NeedsNetwork, NeedsProgram, NeedsRuntime};
use verdict_text::excerpt;

use super::failure::Failure;
use crate::data;
use crate::events::{hosts_refused, missing_programs};
use crate::reply::needs;
use crate::startup::obstacles::{missing_program, obstacle};

impl Failure<'_> {
    pub(super) fn runtime(&self) -> Option<Obstacle> {
        const INSTALL: &str = "Install that runtime and check again.";
        const SIGILL_AND_SIGSYS: [i32; 2] = [4, 31];
        if let Some(unmet) = &self.conditions.package.unmet_runtime {
            return Some(obstacle(NeedsRuntime, format!("It {unmet}."), INSTALL));
        }
        if matches!(self.stop.exit, Some(Exit::Signal(n)) if SIGILL_AND_SIGSYS.contains(&n)) {
            let message = "It uses an instruction or a system call that this machine refuses.";
            return Some(obstacle(NeedsRuntime, message, "Check it on another machine."));
        }
        let quote = self.plea(&data::OTHER_RUNTIME)?;
        let message = format!("It needs another runtime or system: {quote}.");
        Some(obstacle(NeedsRuntime, message, INSTALL))
    }

    pub(super) fn system(&self) -> Option<Obstacle> {
        if let Some(quote) = self.plea(&data::NO_DISPLAY) {
            let hint = "The sandbox has none. Give the server's headless option, if it has one.";
            return Some(obstacle(NeedsProgram, format!("It needs a display: {quote}."), hint));
        }
        let quote = self.plea(&data::NO_LIBRARY)?;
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
        if let Some(name) = missing_programs(&self.stop.events).iter().find(is_named) {
            return Some(missing_program(&excerpt(name)));
        }
        let quote = self.plea(&data::NO_PROGRAM_AT_START)?;
        let message = format!("It needs a program that the sandbox does not have: {quote}.");
        Some(obstacle(NeedsProgram, message, "Install it system-wide, or show it with --mount."))
    }

    pub(super) fn network(&self) -> Option<Obstacle> {
        let hosts = hosts_refused(&self.stop.events);
        let quote = self.output.plea(needs::tells_of_no_network);
        let closed_port = self.stop.events.iter().find_map(|event| match event {
            Event::Connect { host, port, .. } if host == LOOPBACK => Some(format!("{host}:{port}")),
            _ => None,
        });
        let needed = hosts.iter().find(|host| !needs::is_telemetry(host) && **host != LOOPBACK);
        match needed.copied().or(closed_port.as_deref()) {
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
