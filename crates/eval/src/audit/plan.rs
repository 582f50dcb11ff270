//! Turns a configuration's entry into what `check` is asked, or into the reason why it cannot be.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use verdict_provision::install::{CONTAINER_RUNNERS, has_manifest};
use verdict_provision::target::{
    Invocation, Target, parse_header, program_name, remote_target, without_credentials,
};
use verdict_text::{listed, may_set, pattern};

use super::hide::{HIDDEN, Hidden, shown};
use super::places::mounted;
use super::stand_in::{StandIns, is_secret};
use super::variables::Variables;
use super::{Surroundings, line};
use crate::config::{Command, Entry, Server};

pub(super) struct Plan {
    /// As `check` takes it, without the configuration's values. None when the entry names nothing.
    pub target: Option<String>,
    pub job: Result<Job, String>,
    pub hidden: Hidden,
    pub secrets: Secrets,
}

/// Each marker in a job, with the secret that it stands for.
#[derive(Default)]
pub(super) struct Secrets(pub Vec<(String, String)>);

impl fmt::Debug for Secrets {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Secrets")
    }
}

/// Entries with equal jobs are one server.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Job {
    pub invocation: Invocation,
    pub env: BTreeMap<String, String>,
    pub headers: Vec<(String, String)>,
    pub has_stand_ins: bool,
}

impl Job {
    /// Its arguments and the values of its variables.
    pub fn settings(&self) -> impl Iterator<Item = &String> {
        let command = match &self.invocation.target {
            Target::Local { command, .. } => command.as_slice(),
            _ => &[],
        };
        command.iter().chain(&self.invocation.args).chain(self.env.values())
    }
}

impl Plan {
    pub fn of(entry: &Entry, config: &Path, surroundings: &Surroundings) -> Self {
        let project = match &entry.project {
            Some(project) => PathBuf::from(mounted(project)),
            None => surroundings.project_of(config),
        };
        let variables = Variables { surroundings, project: &project, own: &[] };
        let planned = entry.server.clone().and_then(|server| match server {
            Server::Remote { url, headers } => Ok(remote(&url, &headers, &variables)),
            Server::Command(command) => {
                let is_placed = entry.project.is_some() || command.cwd.is_some();
                of_command(&command, &variables, (!is_placed).then_some(&surroundings.folder))
            }
        });
        planned.unwrap_or_else(|reason| Self::refused(None, reason))
    }

    fn refused(target: Option<String>, reason: impl Into<String>) -> Self {
        Self {
            target,
            job: Err(reason.into()),
            hidden: Hidden::default(),
            secrets: Secrets::default(),
        }
    }
}

fn remote(url: &str, headers: &[(String, String)], variables: &Variables) -> Plan {
    let (target, secrets) = without_credentials(&variables.without_secrets(url));
    let (target, query) = target.split_once('?').unwrap_or((&target, ""));
    let mut used = secrets;
    used.extend(query.split('&').filter_map(|pair| pair.rsplit('=').next()).map(str::to_owned));
    let mut job = || -> Result<Job, String> {
        let mut in_full = |text: &str| {
            let unset = |name| format!("it needs the variable {name}, which is not set here");
            variables.in_full(text, &mut used).map_err(unset)
        };
        let invocation = remote_target(&in_full(url)?).map_err(|e| e.without_values())?.into();
        let header = |(name, value): &(String, String)| {
            parse_header(&format!("{name}: {}", in_full(value)?)).map_err(|e| e.without_values())
        };
        let headers = headers.iter().map(header).collect::<Result<_, _>>()?;
        Ok(Job { invocation, env: BTreeMap::new(), headers, has_stand_ins: false })
    };
    let job = job();
    let sent = job.iter().flat_map(|job| &job.headers).map(|(_, value)| value.as_str());
    let sent = sent.flat_map(|value| [value, value.rsplit(' ').next().unwrap_or(value)]);
    let mut hidden = Hidden::default();
    hidden.add(used.into_iter().chain(sent.map(str::to_owned)));
    Plan {
        target: remote_target(target).is_ok().then(|| target.to_owned()),
        job,
        hidden,
        secrets: Secrets::default(),
    }
}

/// `current` is where else its code may lie, when the entry does not say.
fn of_command(
    written: &Command,
    variables: &Variables,
    current: Option<&PathBuf>,
) -> Result<Plan, String> {
    let expand = |text: &String| variables.without_secrets(text);
    let expanded = Command {
        words: written.words.iter().map(expand).collect(),
        env: written.env.iter().map(|(name, value)| (name.clone(), expand(value))).collect(),
        cwd: written.cwd.as_ref().map(expand),
        has_env_file: written.has_env_file,
    };
    let command = line::unwrap(expanded, variables.project)?;
    let program = command.words.first().map(|word| program_name(word)).unwrap_or_default();
    if listed(CONTAINER_RUNNERS, &program) {
        let image = line::image(&command.words).map(|image| format!(" run {image}"));
        let target = format!("-- {program}{}", image.unwrap_or_default());
        return Ok(Plan::refused(Some(target), "a container cannot start inside the sandbox"));
    }
    let base = variables.project.join(mounted(command.cwd.as_deref().unwrap_or_default()));
    let script = command.words.iter().find(|word| line::is_source(word));
    let scripts_project = script.and_then(|script| project_around(&base.join(mounted(script))));
    let mut invocation =
        Invocation::parse(None, &command.words, scripts_project.as_deref().unwrap_or(&base))
            .map_err(|error| error.without_values())?;

    let mut stand_ins = StandIns::new(&base);
    let mut target = invocation.target.to_string();
    match &mut invocation.target {
        Target::Remote { url } => {
            // Variables that the line itself sets come first, so that those as written win.
            let own = [&command.env[..], &written.env].concat();
            return Ok(remote(url, &invocation.headers, &Variables { own: &own, ..*variables }));
        }
        Target::Local { command: words, folder } => {
            let (code, args) = words.split_at(line::code_length(words));
            let (code, args) = (line::code_here(code), stand_ins.arguments(args));
            stand_ins.are_made_up |= code.len() < line::code_length(words);
            target = local_target(&code, &args, &mut stand_ins);
            let places = [&base, &*folder, current.unwrap_or(&base)];
            *folder = folder_for(&code, &command, places).unwrap_or_default();
            *words = [code, args].concat();
        }
        _ if runs_a_script(&invocation.args) => {
            let reason = "it runs a script of yours through a package that its project lacks; \
                install that package there";
            return Ok(Plan::refused(Some(target), reason));
        }
        _ if command.env.iter().any(|(name, _)| names_a_registry(name)) => {
            let reason = "its variables name another registry, where the same name can be \
                another package";
            return Ok(Plan::refused(Some(target), reason));
        }
        _ => invocation.args = stand_ins.arguments(&invocation.args),
    }
    let is_local = matches!(invocation.target, Target::Local { .. });
    let mut env = BTreeMap::new();
    for (name, value) in &command.env {
        // The other variables of a runtime describe the user's machine, and not the sandbox.
        if is_local && listed("PYTHONPATH NODE_PATH NODE_OPTIONS", name) {
            env.insert(name.clone(), value.clone());
        } else if may_set(name) || name == "NODE_ENV" {
            env.insert(name.clone(), stand_ins.value(name, value));
        }
    }
    if env.values().any(|value| value.contains('\0')) {
        return Ok(Plan::refused(Some(target), "a variable holds a NUL character"));
    }
    let has_stand_ins = stand_ins.are_made_up || command.has_env_file;
    let mut hidden = Hidden::default();
    let in_full = |(marker, value): (String, String)| {
        Some((marker, variables.in_full(&value, &mut stand_ins.seen).ok()?))
    };
    let secrets = Secrets(stand_ins.secrets.into_iter().filter_map(in_full).collect());
    hidden.add(stand_ins.seen);
    let job = Job { invocation, env, headers: Vec::new(), has_stand_ins };
    Ok(Plan { target: Some(target), job: Ok(job), hidden, secrets })
}

fn runs_a_script(args: &[String]) -> bool {
    let first = args.iter().find(|word| !word.starts_with('-') && !listed("run watch", word));
    first.is_some_and(|word| line::is_source(word))
}

fn names_a_registry(variable: &str) -> bool {
    pattern!(r"^(?i-u:npm_config_registry|(?:uv|pip)_(?:default_|extra_)?index(?:_url)?)$")
        .is_match(variable)
}

fn local_target(code: &[String], args: &[String], stand_ins: &mut StandIns) -> String {
    let mut command = Vec::new();
    for (at, word) in code.iter().enumerate() {
        let may_hold_a_key = pattern!(r"://|^[^-/][^/]*=").is_match(word) || is_secret("", word);
        let visible =
            if line::names_code(code, at) && !may_hold_a_key { word.clone() } else { shown(word) };
        stand_ins.seen.extend(visible.contains(HIDDEN).then(|| word.clone()));
        command.push(visible);
    }
    command.extend(args.iter().map(|word| shown(word)));
    Target::Local { command, folder: PathBuf::new() }.to_string()
}

/// The folder that holds the server's code. Any other is the user's own, and is not shown to it.
fn folder_for(code: &[String], command: &Command, places: [&PathBuf; 3]) -> Option<PathBuf> {
    let [base, ..] = places;
    let holding = |path: &str| {
        let holds = |place: &&PathBuf| {
            ["", ".py", ".js"].iter().any(|ending| place.join(format!("{path}{ending}")).exists())
        };
        places.into_iter().find(holds).cloned()
    };
    let (program, last) = (code.first()?, code.last()?);
    if program.contains('/') && !program.starts_with('/') {
        return holding(program);
    }
    if last.starts_with('/') {
        return project_around(Path::new(last)).filter(|_| line::is_source(last));
    }
    let relative = code[1..].iter().find(|word| word.starts_with('.')).unwrap_or(last);
    let module = code.iter().skip_while(|word| *word != "-m").nth(1);
    let top = module.and_then(|module| module.split('.').next());
    let search_path = command.env.iter().find(|(name, _)| name == "PYTHONPATH");
    let on_search_path = search_path.and_then(|(_, path)| path.split(':').next());
    let is_project = line::is_runtime(program) && !code.iter().any(|w| w.starts_with('/'));
    (code.len() > 1)
        .then(|| holding(top.unwrap_or(relative)))
        .flatten()
        .or_else(|| on_search_path.map(|path| base.join(path)).filter(|path| path.is_dir()))
        .or_else(|| (is_project && has_manifest(base)).then(|| base.clone()))
}

fn project_around(script: &Path) -> Option<PathBuf> {
    let mut folders = script.ancestors().skip(1).filter(|_| script.is_file());
    folders.find(|folder| has_manifest(folder)).map(Path::to_owned)
}
