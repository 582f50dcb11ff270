//! The second phase for npm. We run each install script ourselves: `npm rebuild` may skip scripts by
//! policy, stops at the first failure, and would mix its own doings with theirs.

use std::collections::BTreeMap;
use std::path::Path;

use verdict_report::ObstacleKind;
use verdict_sandbox::{Access, Command};

use super::cli::Npm;
use super::tree::Package;
use crate::install::error::one_line;
use crate::install::job::Job;
use crate::install::runtime::{Kind, Runtime, is_system};
use crate::install::scripts::{Workshop, blame, mount};
use crate::install::{InstallError, Installed, SERVER_FOLDER, host};

pub fn run(
    job: &Job,
    npm: &Npm,
    node: &Runtime,
    root: &Path,
    packages: &[&Package],
    installed: &mut Installed,
) -> Result<(), InstallError> {
    let mut mounts = node.mounts();
    let mut env = shared_env(npm, node, installed);
    if !is_system(&npm.folder) && !mounts.iter().any(|mount| npm.folder.starts_with(&mount.target))
    {
        mounts.push(mount(&npm.folder, &host::text(&npm.folder), Access::ReadOnly));
    }
    // node-gyp is written in Python.
    if !Path::new("/usr/bin/python3").exists()
        && let Some(python) = Kind::Python.default_runtime()
    {
        mounts.extend(python.mounts());
        env.insert("npm_config_python".into(), host::text(python.executable));
    }
    mounts.push(mount(root, SERVER_FOLDER, Access::Writable));
    let subject = installed.subject.clone();
    let mut workshop = Workshop::open(job, &subject, mounts)?;
    for package in packages {
        for (event, script) in &package.scripts {
            let name = one_line(&format!("{event} script of {}@{}", package.name, package.version));
            (job.progress)(&format!("Running the {name} in the sandbox"));
            let mut command = Command::new(["/bin/sh", "-c", script]);
            command.cwd = Path::new(SERVER_FOLDER).join(&package.path);
            command.env = env.clone();
            command.env.extend(script_env(npm, node, package, &command.cwd, event, script));
            let step = workshop.run(&format!("The {name}"), command)?;
            // A script that fell back on compiling has all that it wanted to download.
            installed.scripts_lacked_network |=
                step.tried_network && !step.printed().contains("gyp info ok");
            if step.ok() {
                continue;
            }
            let (kind, why) = match (blame(&step), &installed.unmet_runtime) {
                ((ObstacleKind::DoesNotInstall, _), Some(_)) => {
                    (ObstacleKind::NeedsRuntime, "fails on this Node")
                }
                ((ObstacleKind::DoesNotInstall, _), _) if installed.scripts_lacked_network => {
                    (ObstacleKind::NeedsNetwork, "fails after a script found no network")
                }
                (blamed, _) => blamed,
            };
            if kind != ObstacleKind::NeedsNetwork && !package.optional {
                let error = InstallError::obstacle(
                    &subject,
                    kind,
                    format!("The {name} {why}."),
                    &step.printed(),
                );
                return Err(match (&installed.unmet_runtime, kind) {
                    (Some(unmet), _) => error.with_hint(format!("It {unmet}.")),
                    (None, ObstacleKind::NeedsProgram) => {
                        error.with_hint("Native modules need make, g++, Python and Node's headers.")
                    }
                    _ => error,
                });
            }
            installed.scripts_lacked_network |= step.tried_network;
            installed.remarks.push(format!("The install went on although the {name} {why}."));
            break;
        }
    }
    installed.script_events = workshop.events;
    Ok(())
}

fn shared_env(npm: &Npm, node: &Runtime, installed: &Installed) -> BTreeMap<String, String> {
    let npm_version = installed.runtimes.get("npm").map_or("10.0.0", String::as_str);
    let mut env = BTreeMap::from([
        ("INIT_CWD", SERVER_FOLDER.to_owned()),
        ("JOBS", host::build_jobs()),
        ("NODE", host::text(&node.executable)),
        ("npm_command", "install".to_owned()),
        ("npm_config_local_prefix", SERVER_FOLDER.to_owned()),
        ("npm_config_user_agent", format!("npm/{npm_version} node/v{} linux", node.version)),
        ("npm_execpath", host::text(npm.folder.join("bin/npm-cli.js"))),
        ("npm_node_execpath", host::text(&node.executable)),
    ]);
    // With Node's own headers, node-gyp downloads none.
    if node.prefix().join("include/node/node.h").is_file() {
        env.insert("npm_config_nodedir", host::text(node.prefix()));
    }
    let node_gyp = npm.folder.join("node_modules/node-gyp/bin/node-gyp.js");
    env.extend(node_gyp.is_file().then(|| ("npm_config_node_gyp", host::text(&node_gyp))));
    env.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
}

fn script_env(
    npm: &Npm,
    node: &Runtime,
    package: &Package,
    folder: &Path,
    event: &str,
    script: &str,
) -> Vec<(String, String)> {
    let folders = folder.ancestors().take_while(|folder| folder.starts_with(SERVER_FOLDER));
    let mut bins: Vec<_> =
        folders.map(|folder| host::text(folder.join("node_modules/.bin"))).collect();
    bins.push(host::text(npm.folder.join("node_modules/@npmcli/run-script/lib/node-gyp-bin")));
    let fixed = [
        ("PATH", node.search_path(&bins)),
        ("npm_lifecycle_event", event.to_owned()),
        ("npm_lifecycle_script", script.to_owned()),
        ("npm_package_json", host::text(folder.join("package.json"))),
        ("npm_package_name", package.name.clone()),
        ("npm_package_version", package.version.clone()),
    ];
    let config = package.manifest["config"].as_object().into_iter().flatten();
    let config = config.filter_map(|(key, value)| {
        Some((format!("npm_package_config_{key}"), value.as_str()?.to_owned()))
    });
    fixed.into_iter().map(|(name, value)| (name.to_owned(), value)).chain(config).collect()
}
