//! What a record keeps of the world that a server was started in.

use verdict_judge::scope::paths_in_settings;
use verdict_provision::install::MOST_SCRIPT_EVENTS;
use verdict_provision::target::Target;
use verdict_provision::{World, secrets};
use verdict_record::{Command, Conditions, Package};
use verdict_sandbox::parse_relay_host;

use crate::limits::Limits;

pub(crate) fn conditions(world: &World, limits: &Limits) -> Conditions {
    let World { user, installed, launch, environment, provided, .. } = world;
    let package = Package {
        name: installed.subject.name.clone(),
        description: installed.subject.description.clone(),
        readme: installed.readme.clone(),
        dependencies: installed.dependencies.clone(),
        unmet_runtime: installed.unmet_runtime.clone(),
        lacks_packages: installed.lacks_packages,
        scripts_lacked_network: installed.scripts_lacked_network,
        scripts_overflowed: installed.script_events.len() >= MOST_SCRIPT_EVENTS,
        code_folders: installed.code_folders.clone(),
        mounts: installed.mounts.iter().map(|mount| mount.target.clone()).collect(),
        cwd: installed.cwd.clone(),
    };
    let command = Command {
        program: launch.program.name.clone(),
        argv: launch.argv(),
        program_words: launch.program.argv.len(),
        env: launch.variables().collect(),
        local: match &user.invocation.target {
            Target::Local { command, .. } => Some(command.clone()),
            _ => None,
        },
        has_dummies: launch.has_dummies(),
    };
    let names = user.allow_hosts.iter().filter_map(|host| parse_relay_host(host));
    let mut conditions = Conditions {
        package,
        command,
        is_remote: user.remote_url().is_some(),
        has_http_credentials: !secrets::for_http(user).is_empty(),
        holds_back_writes: user.holds_back_writes(),
        allowed_writers: user.allowed_writers.clone(),
        allowed_hosts: user.allow_hosts.clone(),
        allowed_names: names.map(|(name, _)| name).collect(),
        mounts: user.mounts.clone(),
        start_timeout: limits.start,
        call_timeout: limits.call,
        services: provided.versions.keys().cloned().collect(),
        samples: environment.sample_paths(),
        program_mark: environment.program_mark(),
        host_paths: Vec::new(),
    };
    let on_host = paths_in_settings(&conditions).into_iter().filter(|path| path.exists());
    conditions.host_paths = on_host.map(|path| (path.clone(), path.is_dir())).collect();
    conditions
}
