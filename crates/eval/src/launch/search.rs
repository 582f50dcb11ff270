//! Trying launches until one starts, and deciding what to report when none does.

use std::time::{Duration, Instant};

use verdict_report::{Evaluation, Obstacle, ObstacleKind, Outcome};
use verdict_sandbox::Event;

use super::recipe::{Extent, Recipe};
use super::{Launch, asked, files, manifest, readme, values};
use crate::catalogue::Catalogue;
use crate::check::{Progress, Reporter, Request};
use crate::diagnosis::Clues;
use crate::diagnosis::drift::Inquiry;
use crate::error::{Error, Halt};
use crate::evaluate::stopped_by;
use crate::install::{self, Installed};
use crate::rig::Rig;
use crate::scene::Scene;
use crate::stage::{Stage, Watch};
use crate::target::Target;

const MOST_LAUNCHES: usize = 8;
const HELP_TIMEOUT: Duration = Duration::from_secs(15);
const ITS_ERROR: &str = "its error message";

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

struct Failure {
    launch: Launch,
    evaluation: Evaluation,
    obstacle: Obstacle,
    clues: Clues,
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
        match self.until_started(first, trial)? {
            Some(started) => self.or_more_useful(started, trial),
            None => Ok(self.verdict(options)),
        }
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

    fn until_started(
        &mut self,
        mut launch: Launch,
        trial: Trial,
    ) -> Result<Option<(Launch, Evaluation)>, Error> {
        let began = Instant::now();
        loop {
            let (evaluation, clues) = trial(&launch)?;
            let has_listed = evaluation.graded_items().next().is_some();
            let obstacle = evaluation
                .obstacle
                .clone()
                .filter(|obstacle| !has_listed && obstacle.kind != ObstacleKind::TooLittleTested);
            let Some(obstacle) = obstacle else { return Ok(Some((launch, evaluation))) };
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
                launch.add_variable(&name, value, ITS_ERROR);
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
                || failure.obstacle.message.contains("did not serve")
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

    /// Nothing started. It is the server's fault only if the settings made no difference.
    fn verdict(mut self, options: &install::Options) -> (Launch, Evaluation) {
        let failures = &self.failures;
        let is_own = |failure: &Failure| failure.obstacle.kind.is_servers_fault();
        let is_unloadable =
            |failure: &Failure| is_own(failure) && failure.clues.output.is_unloadable();
        let unloadable = failures.iter().position(is_unloadable);
        let crashed = unloadable.or_else(|| failures.iter().position(is_own));
        let cure = crashed.and_then(|at| {
            let Self { request, installed, progress, .. } = self;
            let inquiry =
                Inquiry { request, options, installed, launch: &failures[at].launch, progress };
            inquiry.cure(&failures[at].clues.output.whole)
        });
        // A stand-in was in every launch, so it may be what they all tripped over.
        let is_always_alike = !self.given.has_stand_ins
            && failures
                .iter()
                .all(|failure| failure.obstacle.message == failures[0].obstacle.message);
        let blamed = crashed.filter(|_| unloadable.is_some() || cure.is_some() || is_always_alike);
        // Of the launches that lacked something, the one that got furthest, with the fewest additions.
        let furthest =
            failures.iter().rev().filter(|failure| !is_own(failure)).max_by_key(|failure| {
                (
                    failure.obstacle.kind != ObstacleKind::NeedsSettings,
                    !failure.launch.has_dummies(),
                )
            });
        let lacking = furthest.and_then(|furthest| {
            failures
                .iter()
                .position(|failure| failure.obstacle.message == furthest.obstacle.message)
        });
        let Failure { mut launch, mut evaluation, mut obstacle, .. } =
            self.failures.swap_remove(blamed.or(lacking).unwrap_or(0));
        if let Some(cure) = cure {
            cure.add_to(&mut obstacle);
        } else if blamed.or(lacking).is_none() {
            obstacle.kind = ObstacleKind::NeedsSettings;
            let how = match self.given.has_stand_ins {
                true => "with stand-ins for its real keys, addresses or files",
                false => "in different ways with the settings that we could guess",
            };
            obstacle.message = format!("It fails {how}. {}", obstacle.message);
            obstacle.hint = Some(
                "Give real arguments after `--`, and variables with --env NAME=VALUE.".to_owned(),
            );
            evaluation.functional = None;
            launch.is_beyond_guessing = true;
        }
        evaluation.obstacle = Some(obstacle);
        (launch, evaluation)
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

fn help_text(request: &Request, installed: &Installed, given: &Launch) -> String {
    let mut launch = given.clone();
    launch.args.push("--help".to_owned());
    let scene = Scene::new(request, installed);
    let rig = Rig::new(request, installed, &launch, &scene, None);
    let output = rig.sandbox(Watch::Sealed).ok().and_then(|sandbox| {
        sandbox.run(&rig.command(Watch::Sealed), HELP_TIMEOUT.min(request.limits.start)).ok()
    });
    output.map(|output| format!("{}\n{}", output.stdout, output.stderr)).unwrap_or_default()
}

/// Whether it starts and lists its tools, with this launch or a repair of it. No tool is called.
pub(crate) fn can_start(request: &Request, installed: &Installed, launch: Launch) -> bool {
    let rehearse = |launch: &Launch| {
        let scene = Scene::new(request, installed);
        let rig = Rig::new(request, installed, launch, &scene, None);
        let listed =
            Stage::start(&rig, Watch::Observed).and_then(|mut stage| Catalogue::read(&mut stage));
        match listed {
            Ok(_) => Ok((Evaluation::default(), Clues::default())),
            Err(Halt::Obstacle(obstacle)) => Ok((stopped_by(*obstacle, 0), rig.clues.take())),
            Err(Halt::Ours(error)) => Err(error),
        }
    };
    let search = Search::new(request, installed, &|_| {});
    search
        .and_then(|mut search| search.until_started(launch, &rehearse))
        .is_ok_and(|started| started.is_some())
}
