//! What is known of the server's state while it is explored.

use std::collections::HashMap;
use std::time::Instant;
use verdict_text::pattern;

use verdict_judge::model::{Callable, Role, facts_in_arguments};
use verdict_judge::outcomes::Findings;
use verdict_provision::Watch;
use verdict_report::CallId;
use verdict_text::{Words, start_of};

use super::common_failure::CommonFailure;
use crate::budget::Work;
use crate::error::Halt;
use crate::input::Memory;
use crate::profile::Saved;
use crate::scenario::{Replayer, Runner, ScriptCall};
use crate::session::Session;

pub(crate) struct Explorer<'a> {
    pub runner: &'a Runner<'a>,
    pub session: Session<'a>,
    /// The calls that worked, in order.
    pub script: Vec<ScriptCall>,
    pub(super) tools: &'a [Callable],
    pub(super) server_name: Words,
    pub(super) memory: Memory,
    pub(super) saved: Saved,
    /// Every call that the present process has had.
    pub(super) history: Vec<ScriptCall>,
    pub(super) history_began: Instant,
    pub(super) efforts: Vec<Effort>,
    pub(super) common_failure: CommonFailure,
    /// Each call that met a fault, and how much of the script came before it.
    pub(super) faulty: HashMap<CallId, (ScriptCall, usize)>,
    /// The first call of each tool that succeeded with nothing in its reply.
    pub(super) answered_with_nothing: Vec<ScriptCall>,
    /// The first tool that died only after other calls.
    pub(super) victim: Option<usize>,
    /// While a trap is being looked for, the call that springs it.
    pub(super) witness: Option<ScriptCall>,
}

/// What has been spent on one tool.
#[derive(Clone, Default)]
pub(super) struct Effort {
    /// How often the server died or hung on its turn without that happening again.
    pub mishaps: u32,
    pub steps_at_last_try: usize,
}

const MOST_MISHAPS: u32 = 3;

impl<'a> Explorer<'a> {
    pub fn new(runner: &'a Runner<'a>, session: Session<'a>) -> Self {
        let package = &runner.context.world.installed.subject.name;
        let names = format!("{package} {}", session.handshake().name.unwrap_or_default());
        Self {
            runner,
            session,
            script: Vec::new(),
            tools: runner.tools,
            // The language that a script is written in says nothing of the files that it works on.
            server_name: Words::of(
                &pattern!(r"\.(?:py|[cm]?[jt]s)(?-u:\b)").replace_all(start_of(&names, 200), ""),
            ),
            memory: Memory::default(),
            saved: Saved::default(),
            history: Vec::new(),
            history_began: Instant::now(),
            efforts: vec![Effort::default(); runner.tools.len()],
            common_failure: CommonFailure::default(),
            faulty: HashMap::new(),
            answered_with_nothing: Vec::new(),
            victim: None,
            witness: None,
        }
    }

    pub(super) fn found<T>(&self, tool: usize, question: impl FnOnce(&Findings) -> T) -> T {
        self.runner.ask(|judge, _| question(&judge.ledger().findings[tool]))
    }

    /// True while another try could change the outcome.
    pub(super) fn is_open(&self, tool: usize) -> bool {
        self.found(tool, Findings::is_open) && !self.is_closed(tool)
    }

    /// True when it must not be called again.
    pub(super) fn is_closed(&self, tool: usize) -> bool {
        self.found(tool, Findings::is_closed) || self.efforts[tool].mishaps >= MOST_MISHAPS
    }

    /// Their calls stay in the script for their effects, but are not repeated.
    pub(super) fn retire_broken_tools(&mut self) {
        for step in &mut self.script {
            step.is_best &=
                self.runner.ask(|judge, _| judge.ledger().findings[step.tool].broken.is_none());
        }
    }

    pub(super) fn is_out_of_time(&self) -> bool {
        self.runner.is_too_late_for(Work::Exploring)
    }

    /// A fresh sandbox, brought to where the script left off.
    pub(super) fn rebuild(&mut self) -> Result<(), Halt> {
        self.session = Session::start(self.runner.context, Watch::Observed)?;
        (self.history, self.history_began) = (Vec::new(), Instant::now());
        self.memory = Memory::default();
        let mut replayer = Replayer::default();
        for step in &mut self.script {
            let arguments = replayer.arguments(step);
            if step.is_worth_replaying(self.tools) && self.session.is_usable() {
                step.facts = replayer.play(self.runner, &mut self.session, step)?.facts().to_vec();
                step.arguments = arguments;
                self.history.push(step.clone());
            }
            remember(&mut self.memory, &self.tools[step.tool], step);
        }
        self.saved = replayer.saved;
        if !self.session.is_usable() {
            // A flaky server may die on the way; going on without its state is better than stopping.
            self.session.restart()?;
            (self.history, self.history_began) = (Vec::new(), Instant::now());
        }
        Ok(())
    }
}

pub(super) fn remember(memory: &mut Memory, tool: &Callable, step: &ScriptCall) {
    if tool.role < Role::Remove && !step.is_undone {
        if tool.role != Role::Read {
            memory.learn(tool, &facts_in_arguments(&step.arguments));
        }
        memory.learn(tool, &step.facts);
    }
}
