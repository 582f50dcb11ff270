//! Code that a local command imports, and that is on this machine but out of the sandbox's view.

use std::path::{Path, PathBuf};

use verdict_report::{Obstacle, ObstacleKind};

use super::{Output, obstacle};
use crate::json::pattern;
use crate::judge::excerpt;
use crate::rig::Rig;
use crate::target::Target;

const ENDINGS: [&str; 6] = ["", ".js", ".mjs", ".cjs", ".json", ".py"];

pub(super) fn import(rig: &Rig, output: &Output) -> Option<Obstacle> {
    let Target::Local { command, folder } = &rig.request.invocation.target else { return None };
    let import = pattern!(r"Cannot find module '([./][^']+)'|No module named '([^'.]+)");
    let found = import.captures(output.exception()?)?;
    let name = found.iter().skip(1).flatten().next()?.as_str();
    let scripts =
        command.iter().skip(1).map(|word| folder.join(word)).filter(|path| path.is_file());
    let beside = scripts.filter_map(|script| script.parent().map(Path::to_owned));
    let path = beside
        .chain([folder.clone()])
        .flat_map(|base| ENDINGS.map(|ending| base.join(format!("{name}{ending}"))))
        .find_map(|path| path.canonicalize().ok())?;
    let mounted = rig.installed.mounts.iter().map(|mount| &mount.target);
    let mut shown = mounted.chain(&rig.request.mounts);
    let shows_it = |place: &PathBuf| place.canonicalize().is_ok_and(|real| path.starts_with(real));
    (!shown.any(shows_it)).then(|| {
        let path = excerpt(&path.to_string_lossy());
        obstacle(
            ObstacleKind::NeedsSettings,
            format!("It imports `{path}`, which the sandbox does not show."),
            "Show it with --mount, or run the check from a project folder that holds it.",
        )
    })
}
