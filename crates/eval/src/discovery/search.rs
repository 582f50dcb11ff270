//! Trying launches until one starts.

use std::time::Instant;
use verdict_text::names_a_secret;

use verdict_judge::startup::{Diagnosis, variables_asked_for, variables_read};
use verdict_provision::install::Installed;
use verdict_provision::launch::{self, Extent, Launch, Recipe};
use verdict_provision::settings::{UserSettings, values};
use verdict_provision::target::Target;
use verdict_report::{Cause, ObstacleKind, Outcome};
use verdict_sandbox::Event;

use super::drift::Inquiry;
use super::failure::{Failure, Found, most_telling};
use super::rehearsal::{help_text, rehearse};
use super::{asked, files};
use crate::equipped::Equipped;
use crate::error::Error;
use crate::pipeline::Tested;
use crate::progress::{Progress, Reporter};
use crate::request::Request;

const MOST_LAUNCHES: usize = 8;

pub(crate) struct Search<'a> {
    request: &'a Request,
    user: &'a UserSettings,
    equipped: &'a Equipped,
    installed: &'a Installed,
    progress: Reporter<'a>,
    given: Launch,
    has_user_settings: bool,
    recipes: Vec<Recipe>,
    failures: Vec<Failure>,
    /// What `--help` printed, once that was worth asking.
    help: Option<String>,
}

/// Evaluates one launch.
type Trial<'t> = &'t dyn Fn(&Launch) -> Result<Tested, Error>;

impl<'a> Search<'a> {
    pub fn new(
        request: &'a Request,
        user: &'a UserSettings,
        equipped: &'a Equipped,
        progress: Reporter<'a>,
    ) -> Result<Self, Error> {
        let installed = &equipped.installed;
        let mut recipes = launch::recipes(installed);
        recipes.retain(|_| request.discovers);
        if matches!(request.invocation.target, Target::Local { .. }) || user.endpoint.is_some() {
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
        let given = match Launch::as_given(user, installed) {
            Ok(given) => given,
            Err(error) => as_module(user, installed, &recipes).ok_or(error)?,
        };
        let readme = installed.readme.as_deref().filter(|_| request.discovers).unwrap_or_default();
        let has_user_settings = !given.args.is_empty()
            || !given.env.is_empty()
            || matches!(request.invocation.target, Target::Local { .. });
        let given = given.pointed_at(&equipped.provided, readme);
        recipes.sort_by_key(|recipe| !given.leads_to_a_service(&recipe.args));
        Ok(Self {
            request,
            user,
            equipped,
            has_user_settings,
            installed,
            progress,
            given,
            recipes,
            failures: Vec::new(),
            help: None,
        })
    }

    pub fn run(mut self, trial: Trial) -> Result<Found, Error> {
        let first = self.first();
        if matches!(self.request.invocation.target, Target::Remote { .. }) {
            return trial(&first).map(|tested| Found::Tested(Box::new((first, tested))));
        }
        Ok(match self.until_started(first, trial)? {
            Some(started) => Found::Tested(Box::new(
                self.or_more_useful(self.or_with_keys(started, trial)?, trial)?,
            )),
            None => {
                Found::Failures { failures: self.failures, has_stand_ins: self.given.has_stand_ins }
            }
        })
    }

    /// The launch to report, and its first evaluation. A start that failed is tried on older dependencies.
    pub fn conclude(self, found: Found) -> Result<(Launch, Tested), Error> {
        let (failures, has_stand_ins) = match found {
            Found::Tested(tested) => return Ok(*tested),
            Found::Failures { failures, has_stand_ins } => (failures, has_stand_ins),
        };
        let Self { request, user, equipped, installed, progress, .. } = self;
        let options = &request.install_options()?;
        // Whether it starts as installed in another way, with this launch or a repair of it.
        let can_start = &|installed: &Installed, launch: Launch| {
            let Ok(equipped) = equipped.like(installed.clone(), request) else { return false };
            let trial = |launch: &Launch| rehearse(equipped.world(user, launch), request.limits);
            let search = Search::new(request, user, &equipped, &|_| {});
            let started = search.and_then(|mut search| search.until_started(launch, &trial));
            started.is_ok_and(|started| started.is_some())
        };
        Ok(most_telling(failures, has_stand_ins, |Failure { launch, diagnosis, .. }| {
            Inquiry { request, options, installed, launch, progress, can_start }
                .cure(&diagnosis.output.whole)
        }))
    }

    fn first(&self) -> Launch {
        let with_keys = |launch: Launch| {
            let keyed =
                self.recipes.first().map(|it| launch.clone().with_own_keys(it, self.installed));
            keyed.filter(|it| self.may_try(it)).unwrap_or(launch)
        };
        let documented = self.documented(Extent::Lean).next().map(with_keys);
        documented.filter(|_| !self.has_user_settings).unwrap_or_else(|| self.given.clone())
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
    ) -> Result<Option<(Launch, Tested)>, Error> {
        let began = Instant::now();
        loop {
            let tested = trial(&launch)?;
            let Some(stop) = &tested.run.stop else { return Ok(Some((launch, tested))) };
            let diagnosis = Diagnosis::of(&tested.run.conditions, stop);
            let is_first_crash = self.failures.is_empty() && diagnosis.is_servers_fault();
            self.failures.push(Failure { launch, run: tested.run, diagnosis });
            let may_go_on = self.request.discovers
                && !(is_first_crash && self.starts_without_the_users_variables())
                && self.failures.len() < MOST_LAUNCHES
                && began.elapsed() < self.request.limits.evaluation / 2;
            match may_go_on.then(|| self.next()).flatten() {
                Some(next) => launch = next,
                None => return Ok(None),
            }
            (self.progress)(Progress::Step("Trying other settings".to_owned()));
        }
    }

    /// Then it lacks nothing, and a guess that got it past its crash would grade what the user does not run.
    fn starts_without_the_users_variables(&self) -> bool {
        let bare = UserSettings { env: Default::default(), ..self.user.clone() };
        let starts = |launch: Launch| {
            let tested = rehearse(self.equipped.world(&bare, &launch), self.request.limits);
            tested.is_ok_and(|it| it.run.stop.is_none())
        };
        !self.user.env.is_empty()
            && !self.given.has_stand_ins
            && Launch::as_given(&bare, self.installed).is_ok_and(starts)
    }

    fn next(&mut self) -> Option<Launch> {
        let last = self.failures.last()?;
        let as_module = as_module(self.user, self.installed, &self.recipes)
            .map(|launch| launch.pointed_at(&self.equipped.provided, ""));
        let is_about_settings = match last.diagnosis.obstacle.kind {
            ObstacleKind::NeedsRuntime | ObstacleKind::OverLimit => return None,
            ObstacleKind::NeedsSettings => true,
            _ => false,
        };
        if last.diagnosis.output.is_unloadable() || last.diagnosis.is_unloadable() {
            return as_module.filter(|launch| self.may_try(launch));
        }
        let repaired = Some(self.repaired(last)).filter(|launch| self.may_try(launch));
        if let Some(launch) = repaired {
            return Some(launch);
        }
        let full = self.documented(Extent::Full).next();
        if !is_about_settings {
            let is_first_detour = self.failures.len() < 3
                && last.diagnosis.obstacle.kind != ObstacleKind::NeedsNetwork;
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
        let (mut launch, output) = (failure.launch.clone(), &failure.diagnosis.output);
        launch.add_addresses_named_in(&output.whole, "its error message");
        let mut asked: Vec<_> =
            variables_asked_for(output).into_iter().chain(variables_read(output)).collect();
        // A long list is of choices, and all at once may clash.
        if asked.len() > 3 && !launch.has_dummies() && names_a_secret(&asked[0]) {
            asked.truncate(1);
        }
        for name in asked {
            let mut documented = self.recipes.iter().flat_map(|recipe| &recipe.env);
            let example =
                documented.find(|(known, _)| *known == name).map_or("", |(_, example)| example);
            let (purpose, value) = values::adapt(&name, example);
            if purpose != values::Purpose::Alters {
                launch.add_variable(
                    &name,
                    launch::in_the_form_of(example, value),
                    "its error message",
                );
            }
        }
        launch.add_args(asked::arguments_asked_for(output, &launch.args), "its usage text");
        for name in files::looked_for(failure, self.installed) {
            launch.add_file(name, "what it looked for");
        }
        match failure.diagnosis.obstacle.kind {
            ObstacleKind::NeedsCredentials if launch.files != failure.launch.files => {
                launch.with_credential_files(self.installed)
            }
            _ => launch,
        }
    }

    /// Launches that choose stdio, for one that printed its usage or served something else.
    fn serving(&mut self) -> Vec<Launch> {
        let is_astray = |failure: &&Failure| {
            failure.events().iter().any(|event| matches!(event, Event::Listen { .. }))
                || failure.diagnosis.did_not_serve
        };
        let Some(failure) = self.failures.iter().find(is_astray) else { return Vec::new() };
        let mut ways = asked::ways_to_serve(&failure.diagnosis.output.whole);
        if ways.is_empty() {
            let help = self.help.get_or_insert_with(|| {
                let mut launch = self.given.clone();
                launch.args.push("--help".to_owned());
                help_text(self.equipped.world(self.user, &launch), self.request.limits)
            });
            ways = asked::ways_to_serve(help);
        }
        let launch = |way| {
            let mut launch = failure.launch.clone();
            launch.args.clone_from(&self.given.args);
            launch.chosen.retain(|(what, _)| !what.starts_with('`'));
            launch.add_args(way, "its usage text");
            launch
        };
        ways.into_iter().map(launch).collect()
    }

    /// A server that has no grade for want of credentials gets a dummy for each that it names.
    fn or_with_keys(
        &self,
        started: (Launch, Tested),
        trial: Trial,
    ) -> Result<(Launch, Tested), Error> {
        let (launch, Tested { evaluation, .. }) = &started;
        let lacking =
            evaluation.tools.iter().filter(|it| it.cause == Some(Cause::NeedsCredentials));
        let complaints: Vec<_> = lacking.map(|it| it.detail.as_str()).collect();
        if !self.request.discovers || evaluation.functional.is_some() || complaints.is_empty() {
            return Ok(started);
        }
        let variables = self.recipes.first().map(|it| Recipe {
            env: it.env.clone(),
            source: it.source,
            ..Recipe::default()
        });
        let keyed = variables.map_or(launch.clone(), |it| it.applied_to(launch, Extent::Full));
        let keyed = keyed.with_named_keys(&complaints.join("\n"), self.installed);
        if keyed.is_same_as(launch) || !self.may_try(&keyed) {
            return Ok(started);
        }
        (self.progress)(Progress::Step("Trying it with made-up keys".to_owned()));
        let tested = trial(&keyed)?;
        let is_better = tested.run.stop.is_none() && !tested.hides_the_flag_of(&started.1);
        Ok(if is_better { (keyed, tested) } else { started })
    }

    /// A server that started and could do nothing may need a folder that only a later example gives.
    fn or_more_useful(
        &self,
        started: (Launch, Tested),
        trial: Trial,
    ) -> Result<(Launch, Tested), Error> {
        let worked = |Tested { evaluation, .. }: &Tested| {
            evaluation.graded_items().filter(|item| item.outcome == Outcome::Worked).count()
        };
        let is_idle = started
            .1
            .evaluation
            .obstacle
            .as_ref()
            .is_some_and(|obstacle| obstacle.kind == ObstacleKind::TooLittleTested);
        let mut others = self
            .documented(Extent::Lean)
            .filter(|other| !other.is_same_as(&started.0) && !other.chosen.is_empty());
        let Some(other) = others.next().filter(|_| is_idle && !self.has_user_settings) else {
            return Ok(started);
        };
        let tested = trial(&other)?;
        let is_better =
            worked(&tested) > worked(&started.1) && !tested.hides_the_flag_of(&started.1);
        Ok(if is_better { (other, tested) } else { started })
    }
}

/// The README's `python -m` line, for a package whose own program is absent or broken.
fn as_module(user: &UserSettings, installed: &Installed, recipes: &[Recipe]) -> Option<Launch> {
    let recipe = recipes.iter().find(|recipe| recipe.module.is_some())?;
    let python =
        installed.other_programs.iter().find(|program| program.name.starts_with("python"))?;
    let mut launch = recipe.applied_to(&Launch::of(user, python), Extent::Lean);
    let module = recipe.module.clone().filter(|_| user.invocation.bin.is_none())?;
    launch.chosen.insert(0, (format!("`python -m {module}`"), recipe.source));
    launch.args.splice(..0, ["-m".to_owned(), module]);
    Some(launch)
}
