//! Finding, for each tool, a call that works or a fault that can be proved.

mod attempt;
mod canned;
mod confirm;
mod culprit;
mod examples;
mod findings;
mod outcome;

use std::time::Instant;

use verdict_report::{Item, Note};

pub(crate) use self::attempt::spoils_samples;
use self::findings::Findings;
use crate::callable::{Callable, Kind};
use crate::check::{Progress, Reporter};
use crate::error::Halt;
use crate::input::{Memory, facts_in_arguments};
use crate::role::Role;
use crate::script::{Replayer, Step};
use crate::stage::{Stage, Watch};
use crate::words::Words;

pub(crate) struct Explorer<'a> {
    stage: Stage<'a>,
    tools: &'a [Callable],
    server_name: Words,
    seed: u64,
    memory: Memory,
    /// The calls that worked, in order.
    script: Vec<Step>,
    /// Every call that the present process has had.
    history: Vec<Step>,
    history_began: Instant,
    findings: Vec<Findings>,
    /// The first tool that died only after other calls.
    victim: Option<usize>,
    /// While a trap is being looked for, the call that springs it.
    witness: Option<Step>,
    /// The profile's example that is being tried.
    example: Option<&'a crate::profile::Example>,
    progress: Reporter<'a>,
}

/// How many inputs to try for one tool in each kind of pass.
const SURVEY_ATTEMPTS: usize = 1;
const FIRST_ATTEMPTS: usize = 30;
const LATER_ATTEMPTS: usize = 16;
const LATER_PASSES: usize = 3;

/// The share of an evaluation's time that exploring may take.
const TIME_SHARE: f64 = 0.6;

/// Beside tools, resources are not graded, and a sample of them is enough.
const MOST_RESOURCES_BESIDE_TOOLS: usize = 50;

impl<'a> Explorer<'a> {
    pub fn new(stage: Stage<'a>, tools: &'a [Callable], seed: u64, progress: Reporter<'a>) -> Self {
        let names = [
            stage.rig().installed.subject.name.as_str(),
            stage.session().name.as_deref().unwrap_or(""),
        ];
        Self {
            server_name: Words::of(crate::words::start_of(&names.join(" "), 200)),
            stage,
            tools,
            seed,
            memory: Memory::default(),
            script: Vec::new(),
            history: Vec::new(),
            history_began: Instant::now(),
            findings: tools.iter().map(|_| Findings::default()).collect(),
            victim: None,
            witness: None,
            example: None,
            progress,
        }
    }

    /// Reads first, to learn what exists; then builds, reads again, changes, and at last removes.
    pub fn explore(&mut self) -> Result<(), Halt> {
        let order = self.calling_order();
        let proven = self.try_examples(&order)?;
        let (gentle, destructive) =
            order.split_at(order.partition_point(|tool| self.tools[*tool].role < Role::Remove));
        let has_writers = order.iter().any(|tool| self.tools[*tool].role.changes_state());
        for &tool in gentle.iter().filter(|_| has_writers) {
            if self.tools[tool].role == Role::Read && self.tools[tool].kind == Kind::Tool {
                self.try_tool(tool, SURVEY_ATTEMPTS)?;
            }
        }
        for (done, &tool) in gentle.iter().enumerate() {
            self.announce(done, order.len(), tool);
            self.try_tool(tool, FIRST_ATTEMPTS)?;
        }
        if order.iter().any(|tool| self.tools[*tool].role != Role::Read) {
            self.retry(gentle, LATER_PASSES)?;
        }
        for (done, &tool) in destructive.iter().enumerate() {
            self.announce(gentle.len() + done, order.len(), tool);
            self.try_tool(tool, FIRST_ATTEMPTS)?;
            if self.findings[tool].is_open() && self.replenish(tool)? {
                self.try_tool(tool, LATER_ATTEMPTS)?;
            }
        }
        let undoers: Vec<usize> = gentle
            .iter()
            .copied()
            .filter(|tool| self.tools[*tool].words.any("restore undo recover redo"))
            .collect();
        self.retry(&undoers, 1)?;
        self.call_once_more()?;
        self.credit(proven);
        self.confirm_suspects()
    }

    fn calling_order(&mut self) -> Vec<usize> {
        let has_tools = self.tools.iter().any(|tool| tool.kind == Kind::Tool);
        let mut resources = 0;
        let mut order = Vec::new();
        for (index, tool) in self.tools.iter().enumerate() {
            resources += usize::from(tool.kind == Kind::Resource);
            if self.stage.rig().holds_back_writes() && !tool.is_marked_read_only() {
                self.findings[index].is_held_back = true;
            } else if !(has_tools
                && tool.kind == Kind::Resource
                && resources > MOST_RESOURCES_BESIDE_TOOLS)
            {
                order.push(index);
            }
        }
        let cost_of_removal = |tool: &Callable| {
            // Parts go before wholes, and one thing before everything.
            let parts = tool.shape().properties().len()
                + tool.definition["inputSchema"].to_string().matches("\"properties\"").count();
            (tool.words.any("all clear reset purge"), std::cmp::Reverse(parts))
        };
        order.sort_by_cached_key(|index| {
            let tool = &self.tools[*index];
            let is_last = tool.role == Role::Finish && !tool.words.any(crate::role::LOCKS);
            (tool.role, is_last, (tool.role == Role::Remove).then(|| cost_of_removal(tool)))
        });
        order
    }

    /// Tries the open tools again for as long as that opens doors.
    fn retry(&mut self, tools: &[usize], passes: usize) -> Result<(), Halt> {
        for pass in 0..passes {
            let steps = self.script.len();
            for &tool in tools {
                if self.findings[tool].is_open()
                    && self.findings[tool].steps_at_last_try < self.script.len()
                {
                    if pass == 1 && self.tools[tool].role == Role::Update {
                        self.replenish(tool)?;
                    }
                    self.try_tool(tool, LATER_ATTEMPTS)?;
                }
            }
            if self.script.len() == steps {
                break;
            }
        }
        Ok(())
    }

    /// Makes again what an earlier call took away. False when there is nothing to make.
    fn replenish(&mut self, remover: usize) -> Result<bool, Halt> {
        let nouns = &self.tools[remover].nouns;
        let makes_it = |step: &&Step| {
            let maker = &self.tools[step.tool];
            step.is_best
                && maker.role.makes()
                && (maker.role == Role::SetUp || maker.nouns.shared_with(nouns) > 0)
        };
        let mut makers: Vec<Step> = self.script.iter().filter(makes_it).cloned().collect();
        // Only the closest relatives, in the order in which they were first called.
        let kinship = |step: &Step| self.tools[step.tool].nouns.shared_with(nouns);
        let closest = makers.iter().map(kinship).max().unwrap_or(0);
        makers.retain(|step| kinship(step) == closest);
        makers.truncate(4);
        for maker in &makers {
            self.repeat_step(maker)?;
        }
        Ok(!makers.is_empty())
    }

    /// A fresh sandbox, brought to where the script left off.
    fn rebuild(&mut self) -> Result<(), Halt> {
        self.stage = Stage::start(self.stage.rig(), Watch::Observed)?;
        (self.history, self.history_began) = (Vec::new(), Instant::now());
        self.memory = Memory::default();
        let mut replayer = Replayer::default();
        for step in &mut self.script {
            let arguments = replayer.arguments(step);
            if step.is_worth_replaying(self.tools) && self.stage.is_usable() {
                step.facts = replayer.play(&mut self.stage, self.tools, step)?.facts;
                step.arguments = arguments;
                self.history.push(step.clone());
            }
            remember(&mut self.memory, &self.tools[step.tool], step);
        }
        if !self.stage.is_usable() {
            // A flaky server may die on the way; going on without its state is better than stopping.
            self.stage.restart()?;
            (self.history, self.history_began) = (Vec::new(), Instant::now());
        }
        Ok(())
    }

    fn is_out_of_time(&self) -> bool {
        self.stage.rig().has_spent(TIME_SHARE)
    }

    fn announce(&self, done: usize, total: usize, tool: usize) {
        (self.progress)(Progress::Items {
            step: "Calling",
            done,
            total,
            name: self.tools[tool].name.clone(),
        });
    }

    pub fn script(&self) -> &[Step] {
        &self.script
    }

    pub fn stage(&mut self) -> &mut Stage<'a> {
        &mut self.stage
    }

    /// One item for each entry of the catalogue, and the notes that exploring gave rise to.
    pub fn outcomes(&self) -> (Vec<Item>, Vec<Note>) {
        let unmet_runtime = self.stage.rig().installed.unmet_runtime.as_deref();
        let items = outcome::items(self.tools, &self.findings, unmet_runtime);
        (items, outcome::notes(self.tools, &self.findings))
    }
}

fn remember(memory: &mut Memory, tool: &Callable, step: &Step) {
    if tool.role < Role::Remove && !step.is_undone {
        if tool.role != Role::Read {
            memory.learn(tool, &facts_in_arguments(&step.arguments));
        }
        memory.learn(tool, &step.facts);
    }
}
