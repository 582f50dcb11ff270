//! Looking in the user's folder for what a local command missed, which the judge cannot do.

use std::path::{Path, PathBuf};

use verdict_judge::startup::{Output, missing_dependency, missing_import};
use verdict_provision::World;
use verdict_provision::install::MANIFESTS;
use verdict_provision::target::Target;
use verdict_record::LocalFiles;

const ENDINGS: [&str; 6] = ["", ".js", ".mjs", ".cjs", ".json", ".py"];

pub(super) fn local_files(world: &World, stdout: &str, stderr: &str) -> LocalFiles {
    let Target::Local { command, folder } = &world.user.invocation.target else {
        return LocalFiles::default();
    };
    let (output, cwd) = (Output::read(stdout, stderr), world.installed.cwd.as_deref());
    let words = command.iter().skip(1).flat_map(|word| word.split([' ', '=']));
    let absent = words.filter(|word| !cwd.unwrap_or(Path::new("/")).join(word).exists());
    LocalFiles {
        absent: absent.map(str::to_owned).collect(),
        declared_in: cwd
            .zip(missing_dependency(&output))
            .and_then(|(cwd, name)| declared_in(cwd, &name)),
        hidden_import: missing_import(&output)
            .and_then(|name| hidden(world, command, folder, name)),
    }
}

fn declared_in(folder: &Path, package: &str) -> Option<String> {
    let declares = |manifest: &&str| {
        let text = verdict_report::read_text(&folder.join(manifest), 1 << 20).unwrap_or_default();
        let text = text.to_lowercase().replace('_', "-");
        text.split(|c: char| !c.is_alphanumeric() && !"@/-".contains(c)).any(|word| word == package)
    };
    MANIFESTS.into_iter().find(declares).map(str::to_owned)
}

fn hidden(world: &World, command: &[String], folder: &Path, name: &str) -> Option<String> {
    let scripts =
        command.iter().skip(1).map(|word| folder.join(word)).filter(|path| path.is_file());
    let beside = scripts.filter_map(|script| script.parent().map(Path::to_owned));
    let path = beside
        .chain([folder.to_owned()])
        .flat_map(|base| ENDINGS.map(|ending| base.join(format!("{name}{ending}"))))
        .find_map(|path| path.canonicalize().ok())?;
    let mut shown =
        world.installed.mounts.iter().map(|mount| &mount.target).chain(&world.user.mounts);
    let shows_it = |place: &PathBuf| place.canonicalize().is_ok_and(|real| path.starts_with(real));
    (!shown.any(shows_it)).then(|| path.to_string_lossy().into_owned())
}
