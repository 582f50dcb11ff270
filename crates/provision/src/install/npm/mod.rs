//! Installs from the npm registry.

pub(super) mod cli;
mod lifecycle;
mod range;
mod tree;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use jiff::civil::Date;
use serde_json::json;
use verdict_report::words::sentence;
use verdict_report::{ObstacleKind, Subject, Withdrawal, WithdrawalKind};

pub(super) use self::cli::missing;
use self::cli::{Failure, Npm};
pub(super) use self::range::satisfies;
use self::tree::{Package, Tree};
use super::cache::{self, Built, Site};
use super::error::one_line;
use super::job::Job;
use super::runtime::{Kind, Runtime};
use super::scratch::Scratch;
use super::time::Deadline;
use super::{InstallError, Installed, Program, SERVER_FOLDER, contents, fetched_runtime, host};
use crate::target::{Invocation, Target, split_npm_spec};

pub fn install(job: &Job, name: &str, wanted: Option<&str>) -> Result<Installed, InstallError> {
    let version = match wanted.and_then(|wanted| {
        wanted.trim_start_matches(['=', 'v']).parse::<nodejs_semver::Version>().ok()
    }) {
        Some(pin) => pin.to_string(),
        None => {
            (job.progress)(&format!("Looking up {name}"));
            let work = Scratch::new()?;
            Npm::on(any_node(job), work.path(), job.deadline)?.version_of(
                name,
                wanted,
                job.options.as_of,
            )?
        }
    };
    let pinned = Target::Npm { name: name.to_owned(), version: Some(version.clone()) };
    let subject = Subject {
        target: pinned.to_string(),
        name: name.to_owned(),
        purl: Some(format!("pkg:npm/{}@{}", name.replace('@', "%40"), version.replace('+', "%2B"))),
        version: Some(version.clone()),
        ..Subject::default()
    };
    cache::get_or_build(job, &pinned, &subject, |site| build(job, site, &subject, &version))
}

pub fn release_date(
    name: &str,
    wanted: Option<&str>,
    deadline: Deadline,
) -> Result<Option<Date>, InstallError> {
    let work = Scratch::new()?;
    Ok(Npm::on(node_here(), work.path(), deadline)?.resolve(name, wanted, None)?.1)
}

fn build(
    job: &Job,
    site: &Site,
    subject: &Subject,
    version: &str,
) -> Result<Option<Built>, InstallError> {
    (job.progress)(&format!("Fetching {}@{version}", subject.name));
    let npm = Npm::on(any_node(job), &site.work, job.deadline)?;
    host::write(&site.root.join("package.json"), project(job, &subject.name, version)?)?;
    if let Err(failure) = npm.fetch(&site.root, job.options.as_of)? {
        return Err(explain(job, &npm, subject, failure));
    }
    let tree = Tree::take(&site.root)?;
    let package = tree
        .get(&subject.name)
        .ok_or_else(|| InstallError::machine("npm succeeded, but the package is not there"))?;
    let (node, unmet_runtime) = choose_node(job, &npm.node, package, &tree);
    let folder = site.root.join(&package.path);
    let declared = package.manifest["dependencies"].as_object().into_iter().flatten();
    let dependencies: BTreeSet<_> =
        tree.packages().map(|package| format!("{}@{}", package.name, package.version)).collect();
    let mut installed = Installed {
        subject: Subject {
            digest: package.integrity.clone(),
            description: package.manifest["description"].as_str().map(str::to_owned),
            withdrawal: package
                .deprecation
                .as_ref()
                .map(|why| Withdrawal::new(WithdrawalKind::Deprecated, why)),
            ..subject.clone()
        },
        dependencies: dependencies.into_iter().collect(),
        runtimes: npm.version().map(|version| ("npm".to_owned(), version)).into_iter().collect(),
        package_folder: Some(package.path.clone().into()),
        readme: contents::readme(&folder),
        server_json: contents::read(&folder, "server.json"),
        requirements: declared
            .filter_map(|(name, range)| Some(format!("{name}@{}", range.as_str()?)))
            .collect(),
        unmet_runtime,
        ..Installed::default()
    };
    node.equip(&mut installed, format!("{SERVER_FOLDER}/node_modules/.bin"));
    if site.already_has(&installed) {
        return Ok(None);
    }
    let scripted = tree.with_scripts();
    if !scripted.is_empty() {
        lifecycle::run(job, &npm, &node, &site.root, &scripted, &mut installed)?;
    }
    add_programs(&site.root, package, &node, &mut installed)?;
    Ok(Some(Built { installed, runtime: node.executable, ran_scripts: !scripted.is_empty() }))
}

fn node_here() -> Option<Runtime> {
    Kind::Node.default_runtime().or_else(|| Kind::Node.all().into_iter().next())
}

fn any_node(job: &Job) -> Option<Runtime> {
    node_here().or_else(|| fetched_runtime::fetch(job, Kind::Node, |_| true))
}

/// The `package.json` of a project that depends on the server.
fn project(job: &Job, name: &str, version: &str) -> Result<String, InstallError> {
    let beside = job.invocation.with.iter().map(|spec| split_npm_spec(spec));
    let dependencies: BTreeMap<_, _> =
        beside.map(|(name, range)| (name, range.unwrap_or("*"))).chain([(name, version)]).collect();
    let mut bounds = BTreeMap::<String, BTreeSet<String>>::new();
    for constraint in &job.options.constraints {
        let (name, range) =
            match constraint.find(['<', '>']).filter(|_| split_npm_spec(constraint).1.is_none()) {
                Some(at) => constraint.split_at(at),
                None => (split_npm_spec(constraint).0, split_npm_spec(constraint).1.unwrap_or("*")),
            };
        Invocation::from(Target::Npm { name: name.into(), version: Some(range.into()) })
            .validate()?;
        bounds.entry(name.into()).or_default().insert(range.into());
    }
    let mut overrides = BTreeMap::new();
    for (name, ranges) in
        bounds.iter().filter(|(name, _)| !dependencies.contains_key(name.as_str()))
    {
        // Of several pins for one name, each overrides only the requests that it satisfies.
        let key = |range| if ranges.len() == 1 { name.clone() } else { format!("{name}@{range}") };
        overrides.extend(ranges.iter().map(|range| (key(range), range)));
    }
    Ok(json!({"private": true, "dependencies": dependencies, "overrides": overrides}).to_string())
}

fn explain(job: &Job, npm: &Npm, subject: &Subject, failure: Failure) -> InstallError {
    let output = format!("{}\n{}", failure.summary, failure.detail);
    let obstacle = |kind, message: &str| InstallError::obstacle(subject, kind, message, &output);
    let summary = sentence(&failure.summary);
    match failure.code.as_str() {
        "E404" | "ETARGET" | "ENOVERSIONS" | "ERESOLVE" | "EOVERRIDE" => {
            if let Err(error) =
                npm.resolve(&subject.name, subject.version.as_deref(), job.options.as_of)
            {
                return error;
            }
            let missing = failure.detail.lines().next().filter(|_| failure.code == "E404");
            let cause = missing.unwrap_or(&failure.summary).trim_end_matches('.');
            let message = format!("Its dependencies cannot be installed: {cause}.");
            // A proxy that lacks a package looks just like a registry that never had it.
            let may_be_a_gap = failure.code != "ERESOLVE";
            if let Some(error) = job.own_conflict(cause) {
                error
            } else if failure.summary.contains(".tgz") {
                failure.into_machine()
            } else if may_be_a_gap {
                obstacle(ObstacleKind::NeedsNetwork, &message)
                    .with_hint("A mirror or proxy may lack what the public registry has.")
            } else {
                obstacle(ObstacleKind::DoesNotInstall, &message)
            }
        }
        "EUNSUPPORTEDPROTOCOL" | "EINVALIDTAGNAME" | "EINVALIDPACKAGENAME" => obstacle(
            ObstacleKind::DoesNotInstall,
            &format!("It declares a dependency that npm cannot read: {summary}"),
        ),
        "EBADPLATFORM" => {
            obstacle(ObstacleKind::NeedsRuntime, &format!("It needs another system: {summary}"))
        }
        "ENOPROGRAMS" | "EALLOWGIT" | "EALLOWFILE" | "EALLOWREMOTE" => obstacle(
            ObstacleKind::NeedsNetwork,
            "It depends on a git repository or a file, which cannot be fetched safely.",
        )
        .with_hint("Install it yourself, then check it as a local command."),
        _ => failure.into_machine(),
    }
}

/// The Node on `PATH` if it suits, or else the newest that does, or one that is fetched, and what is still unmet.
fn choose_node(
    job: &Job,
    default: &Runtime,
    server: &Package,
    tree: &Tree,
) -> (Runtime, Option<String>) {
    let wish = |package: &Package, node: &Runtime| {
        let range = package.manifest["engines"]["node"].as_str()?;
        (range::satisfies(&node.version, range) == Some(false))
            .then(|| format!("needs Node {range}"))
    };
    let unmet = |node: &Runtime| {
        let mut needed = tree.packages().filter(|package| !package.optional);
        wish(server, node).or_else(|| {
            needed
                .find_map(|package| Some(format!("{} for {}", wish(package, node)?, package.name)))
        })
    };
    if unmet(default).is_none() {
        return (default.clone(), None);
    }
    let all = Kind::Node.all();
    let suits_server =
        || [default].into_iter().chain(&all).find(|node| wish(server, node).is_none());
    let suits_all = |version: &nodejs_semver::Version| {
        unmet(&Runtime { version: version.clone(), ..default.clone() }).is_none()
    };
    let here = all.iter().find(|node| unmet(node).is_none()).cloned();
    let best = here.or_else(|| fetched_runtime::fetch(job, Kind::Node, suits_all));
    let node = best.as_ref().or_else(suits_server).unwrap_or(default);
    (node.clone(), unmet(node).map(|wish| one_line(&format!("{wish}; this is {}", node.version))))
}

fn add_programs(
    root: &Path,
    package: &Package,
    node: &Runtime,
    installed: &mut Installed,
) -> Result<(), InstallError> {
    let node_path = host::text(&node.executable);
    let mut unmarked = Vec::new();
    for link in host::children(&root.join("node_modules/.bin")) {
        let name = host::file_name(&link).to_owned();
        let Some(script) = contents::read(root, &link) else { continue };
        let mut argv = vec![format!("{SERVER_FOLDER}/node_modules/.bin/{name}")];
        let is_own = package.bins.contains(&name);
        match contents::interpreter(&script) {
            Some(("node", flags)) if flags.is_empty() => argv.insert(0, node_path.clone()),
            Some((other @ ("bun" | "deno"), _))
                if is_own && !link.with_file_name(other).exists() =>
            {
                installed
                    .unmet_runtime
                    .get_or_insert(format!("needs {other}; packages run on Node here"));
            }
            None if !script.starts_with("\u{7f}ELF") => {
                argv.insert(0, node_path.clone());
                unmarked.push(name.clone());
            }
            _ => {}
        }
        if is_own { &mut installed.programs } else { &mut installed.other_programs }
            .push(Program { name, argv });
    }
    contents::rank(&mut installed.programs, &package.name);
    if let Some(Program { name, .. }) =
        installed.programs.first().filter(|first| unmarked.contains(&first.name))
    {
        installed.remarks.push(one_line(&format!(
            "`{name}` has no #! line, so npx cannot start it; it was run with node."
        )));
    }
    if installed.programs.is_empty()
        && !package.bins.is_empty()
        && !installed.scripts_lacked_network
    {
        let message = format!("Its program `{}` is not in the published archive.", package.bins[0]);
        return Err(InstallError::obstacle(
            &installed.subject,
            ObstacleKind::DoesNotInstall,
            message,
            "",
        )
        .with_hint("Build before publishing, and list the output under `files` in package.json."));
    }
    let main =
        format!("{}/{}", package.path, package.manifest["main"].as_str().unwrap_or("index.js"));
    if installed.programs.is_empty()
        && contents::read(root, &main).is_some_and(|code| code.contains("StdioServerTransport("))
    {
        installed.programs.push(Program {
            name: "main".into(),
            argv: vec![node_path.clone(), format!("{SERVER_FOLDER}/{main}")],
        });
    }
    installed.other_programs.push(Program { name: "node".into(), argv: vec![node_path] });
    Ok(())
}
