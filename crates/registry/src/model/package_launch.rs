//! How a package of the official registry is started.

use crate::{Launch, Target};
use std::collections::BTreeMap;
use verdict_report::server_json::Input;
use verdict_report::server_json::Package;
use verdict_report::server_json::Transport;

pub(super) fn launch(package: &Package) -> Option<Launch> {
    let kind = package.registry_type.to_ascii_lowercase();
    // `check` would install the package that is listed, and not the one that these name.
    let names_another = |input: &Input| {
        let name = input.stated().unwrap_or_default();
        let is_its_own = name.split(['[', '=', '@']).next() == Some(&package.identifier);
        input.flag().is_some_and(|flag| flag == "--package" || (flag == "--from" && !is_its_own))
    };
    if !matches!(&*kind, "npm" | "pypi")
        || !package.is_in_usual_registry()
        || package.runtime_arguments.iter().any(names_another)
    {
        return None;
    }
    let target: Target = format!("{kind}:{}", package.identifier).parse().ok()?;
    let target = match package.version.as_deref().filter(|version| !version.is_empty()) {
        Some(version) => target.at(version).ok()?,
        None => target,
    };
    let settings = settings(package);
    let launch = match as_stated(&settings) {
        Some((args, env)) => Launch { args, env, ..target.into() },
        None => Launch { declared: Some(Box::new(settings)), ..target.into() },
    };
    launch.validate().ok().map(|()| launch)
}

/// The arguments and variables, if the package leaves nothing for `check` to choose.
fn as_stated(settings: &Package) -> Option<(Vec<String>, BTreeMap<String, String>)> {
    (settings.runtime_arguments.is_empty() && settings.transport.is_stdio()).then_some(())?;
    let fixed = |input: &Input| input.value.clone().filter(|value| !value.contains('{'));
    let args = settings.package_arguments.iter().map(|input| Some(input.words(fixed(input)?)));
    let env = settings
        .environment_variables
        .iter()
        .map(|input| Some((input.name.clone()?, fixed(input)?)));
    Some((args.collect::<Option<Vec<_>>>()?.concat(), env.collect::<Option<_>>()?))
}

/// The part of a package that bears on how it starts. A launch is public, so no secret has a value.
fn settings(package: &Package) -> Package {
    let serves_http = !package.transport.is_stdio();
    let kept = |inputs: &[Input]| -> Vec<Input> {
        let given = inputs
            .iter()
            .filter(|input| input.is_needed() || (serves_http && input.default.is_some()));
        given.map(without_secrets).collect()
    };
    let mut settings = Package::default();
    settings.runtime_arguments =
        package.runtime_arguments.iter().filter(|it| changes_install(it)).cloned().collect();
    settings.package_arguments = kept(&package.package_arguments);
    settings.environment_variables = kept(&package.environment_variables);
    if serves_http {
        settings.transport = Transport { headers: Vec::new(), ..package.transport.clone() };
    }
    settings
}

fn without_secrets(input: &Input) -> Input {
    let mut input = input.clone();
    if input.is_secret {
        (input.is_required, input.value, input.default) = (input.is_needed(), None, None);
    }
    input.variables.values_mut().for_each(|variable| *variable = without_secrets(variable));
    input
}

fn changes_install(input: &Input) -> bool {
    input.flag().is_some_and(|flag| matches!(&*flag, "--with" | "--from" | "--python"))
}
