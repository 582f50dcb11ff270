//! Trying launches until one starts.

use std::time::Instant;

use verdict_report::{Evaluation, ObstacleKind, Outcome};
use verdict_sandbox::Event;

use super::recipe::{Extent, Recipe};
use super::rehearsal::help_text;
use super::verdict::{Failure, verdict};
use super::{Launch, asked, files, manifest, readme, values};
use crate::check::{Progress, Reporter, Request};
use crate::diagnosis::drift::Inquiry;
use crate::diagnosis::{Clues, DID_NOT_SERVE};
use crate::error::Error;
use crate::evaluate::obstacle_at_start;
use crate::install::{self, Installed};
use crate::target::Target;

const MOST_LAUNCHES: usize = 8;

pub(crate) struct Search<'a> {
    request: &'a Request,
    installed: &'a Installed,
    progress: Reporter<'a>,
    given: Launch,
    recipes: Vec<Recipe>,
    failures: Vec<Failure>,
    /// What `--help` printed, once that was worth asking.
    help: Option<String>,
}

/// Evaluates one launch, and hands back what a failed start left.
type Trial<'t> = &'t dyn Fn(&Launch) -> Result<(Evaluation, Clues), Error>;

impl<'a> Search<'a> {
    pub fn new(
        request: &'a Request,
        installed: &'a Installed,
        progress: Reporter<'a>,
    ) -> Result<Self, Error> {
        let declared = installed
            .server_json
            .as_deref()
            .and_then(|text| manifest::recipe(text, &installed.subject.name));
        let mut recipes: Vec<_> = declared.into_iter().chain(readme::recipes(installed)).collect();
        recipes.retain(|_| request.discovers);
        if matches!(request.invocation.target, Target::Local { .. }) || request.endpoint.is_some() {
            // A local command holds its own program and arguments, and a recipe's would choose stdio.
            recipes = recipes
                .into_iter()
                .map(|recipe| Recipe {
                    env: recipe.env,
                    source: recipe.source,
                    ..Recipe::default()
                })
                .collect();
        }
        let given = match Launch::as_given(request, installed) {
            Ok(given) => given,
            Err(error) => as_module(request, installed, &recipes).ok_or(error)?,
        };
        Ok(Self { request, installed, progress, given, recipes, failures: Vec::new(), help: None })
    }

    /// The launch to use, and its first evaluation.
    pub fn run(
        mut self,
        options: &install::Options,
        trial: Trial,
    ) -> Result<(Launch, Evaluation), Error> {
        let first = self.first();
        if matches!(self.request.invocation.target, Target::Remote { .. }) {
            return trial(&first).map(|(evaluation, _)| (first, evaluation));
        }
        if let Some(started) = self.until_started(first, trial)? {
            return self.or_more_useful(started, trial);
        }
        let Self { request, installed, progress, given, failures, .. } = self;
        Ok(verdict(failures, given.has_stand_ins, |Failure { launch, clues, .. }| {
            Inquiry { request, options, installed, launch, progress }.cure(&clues.output.whole)
        }))
    }

    fn has_user_settings(&self) -> bool {
        !self.given.args.is_empty()
            || !self.given.env.is_empty()
            || matches!(self.request.invocation.target, Target::Local { .. })
    }

    fn first(&self) -> Launch {
        let documented = self.documented(Extent::Lean).next();
        documented.filter(|_| !self.has_user_settings()).unwrap_or_else(|| self.given.clone())
    }

    fn documented(&self, extent: Extent) -> impl Iterator<Item = Launch> {
        let launches = self.recipes.iter().map(move |recipe| match self.request.invocation.bin {
            Some(_) => recipe.applied_to(&self.given, extent),
            None => recipe.applied_to(&recipe.program_in(self.installed, &self.given), extent),
        });
        launches.filter(|launch| self.may_try(launch))
    }

    /// A made-up key is never offered to a real service.
    fn may_try(&self, launch: &Launch) -> bool {
        (self.request.allow_hosts.is_empty() || !launch.has_dummies())
            && !self.failures.iter().any(|failure| failure.launch.is_same_as(launch))
    }

    pub(super) fn until_started(
        &mut self,
        mut launch: Launch,
        trial: Trial,
    ) -> Result<Option<(Launch, Evaluation)>, Error> {
        let began = Instant::now();
        loop {
            let (evaluation, clues) = trial(&launch)?;
            let Some(obstacle) = obstacle_at_start(&evaluation).cloned() else {
                return Ok(Some((launch, evaluation)));
            };
            self.failures.push(Failure { launch, evaluation, obstacle, clues });
            let may_go_on = self.request.discovers
                && self.failures.len() < MOST_LAUNCHES
                && began.elapsed() < self.request.limits.evaluation / 2;
            match may_go_on.then(|| self.next()).flatten() {
                Some(next) => launch = next,
                None => return Ok(None),
            }
            (self.progress)(Progress::Step("Trying other settings".to_owned()));
        }
    }

    fn next(&mut self) -> Option<Launch> {
        let last = self.failures.last()?;
        let as_module = as_module(self.request, self.installed, &self.recipes);
        let is_about_settings = match last.obstacle.kind {
            ObstacleKind::NeedsRuntime | ObstacleKind::OverLimit => return None,
            ObstacleKind::NeedsSettings => true,
            _ => false,
        };
        if last.clues.output.is_unloadable() {
            return as_module.filter(|launch| self.may_try(launch));
        }
        let repaired = Some(self.repaired(last)).filter(|launch| self.may_try(launch));
        if let Some(launch) = repaired {
            return Some(launch);
        }
        let full = self.documented(Extent::Full).next();
        if !is_about_settings {
            let is_first_detour =
                self.failures.len() < 3 && last.obstacle.kind != ObstacleKind::NeedsNetwork;
            let others = full
                .filter(|_| is_first_detour)
                .into_iter()
                .chain([self.given.clone()])
                .chain(as_module);
            return others.into_iter().find(|launch| self.may_try(launch));
        }
        let serving = self.serving();
        let programs = self.installed.programs.iter().filter(|program| {
            self.request.invocation.bin.is_none()
                && ["mcp", "stdio", "server"].iter().any(|sign| program.name.contains(sign))
        });
        let programs = programs.map(|program| {
            let recipe = Recipe {
                bin: Some(program.name.clone()),
                source: "the package's programs",
                ..Recipe::default()
            };
            recipe.program_in(self.installed, &self.given)
        });
        let others = serving
            .into_iter()
            .chain([self.given.clone()])
            .chain(full)
            .chain(programs)
            .chain(as_module);
        others.into_iter().find(|launch| self.may_try(launch))
    }

    /// The failed launch, with whatever it asked for.
    fn repaired(&self, failure: &Failure) -> Launch {
        let (mut launch, output) = (failure.launch.clone(), &failure.clues.output);
        for name in
            asked::variables_asked_for(output).into_iter().chain(asked::variables_read(output))
        {
            let mut documented = self.recipes.iter().flat_map(|recipe| &recipe.env);
            let example =
                documented.find(|(known, _)| *known == name).map_or("", |(_, example)| example);
            let (purpose, value) = values::adapt(&name, example);
            if purpose != values::Purpose::Alters {
                launch.add_variable(&name, value, "its error message");
            }
        }
        launch.add_args(asked::arguments_asked_for(output, &launch.args), "its usage text");
        for name in files::looked_for(&failure.clues, self.installed, &failure.launch) {
            launch.add_file(name, "what it looked for");
        }
        launch
    }

    /// Launches that choose stdio, for one that printed its usage or served something else.
    fn serving(&mut self) -> Vec<Launch> {
        let is_astray = |failure: &&Failure| {
            failure.clues.events.iter().any(|event| matches!(event, Event::Listen { .. }))
                || failure.obstacle.message.contains(DID_NOT_SERVE)
        };
        let Some(failure) = self.failures.iter().find(is_astray) else { return Vec::new() };
        let mut ways = asked::ways_to_serve(&failure.clues.output.whole);
        if ways.is_empty() {
            let help = self
                .help
                .get_or_insert_with(|| help_text(self.request, self.installed, &self.given));
            ways = asked::ways_to_serve(help);
        }
        let launch = |way| {
            let mut launch = Launch { args: self.given.args.clone(), ..failure.launch.clone() };
            launch.chosen.retain(|(what, _)| !what.starts_with('`'));
            launch.add_args(way, "its usage text");
            launch
        };
        ways.into_iter().map(launch).collect()
    }

    /// A server that started and could do nothing may need a folder that only a later example gives.
    fn or_more_useful(
        &self,
        started: (Launch, Evaluation),
        trial: Trial,
    ) -> Result<(Launch, Evaluation), Error> {
        let worked = |evaluation: &Evaluation| {
            evaluation.graded_items().filter(|item| item.outcome == Outcome::Worked).count()
        };
        let is_idle = started
            .1
            .obstacle
            .as_ref()
            .is_some_and(|obstacle| obstacle.kind == ObstacleKind::TooLittleTested);
        let mut others = self
            .documented(Extent::Lean)
            .filter(|other| !other.is_same_as(&started.0) && !other.chosen.is_empty());
        let Some(other) = others.next().filter(|_| is_idle && !self.has_user_settings()) else {
            return Ok(started);
        };
        let (evaluation, _) = trial(&other)?;
        Ok(if worked(&evaluation) > worked(&started.1) { (other, evaluation) } else { started })
    }
}

/// The README's `python -m` line, for a package whose own program is absent or broken.
fn as_module(request: &Request, installed: &Installed, recipes: &[Recipe]) -> Option<Launch> {
    let recipe = recipes.iter().find(|recipe| recipe.module.is_some())?;
    let python =
        installed.other_programs.iter().find(|program| program.name.starts_with("python"))?;
    let mut launch = recipe.applied_to(&Launch::of(request, python), Extent::Lean);
    let module = recipe.module.clone().filter(|_| request.invocation.bin.is_none())?;
    launch.chosen.insert(0, (format!("`python -m {module}`"), recipe.source));
    launch.args.splice(..0, ["-m".to_owned(), module]);
    Some(launch)
}
