//! The launcher: prepares what bubblewrap cannot, then becomes bubblewrap.

mod bwrap;
pub mod diagnose;
pub mod etc;
mod mounts;
mod namespaces;

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use self::bwrap::Bwrap;
use self::mounts::scratch_folders;
use self::namespaces::Namespaces;
use crate::helper::HELPER;
use crate::wire::{self, Plan, Setup};
use crate::{Access, Spec};

pub fn main() -> io::Result<()> {
    let (plan, _) = wire::receive::<Plan>(&wire::control_socket()?)?;
    let spec = &plan.spec;
    let makes_namespaces = plan.may_make_namespaces && Namespaces::are_allowed();
    let namespaces = makes_namespaces.then(|| Namespaces::enter(spec)).transpose()?;
    let drop_to = namespaces.as_ref().and_then(Namespaces::spare_id);
    let mut setup = Setup { spec: spec.clone(), drop_to, copies: Vec::new(), scratch: Vec::new() };

    let mut bwrap = Bwrap::new(&plan.bwrap, drop_to.is_some(), makes_namespaces);
    etc::share_system(&mut bwrap)?;
    etc::make_up_settings(&mut bwrap, &plan, drop_to.unwrap_or(bwrap::INNER_ID))?;
    match namespaces {
        Some(namespaces) => {
            namespaces.mount_all(&mut bwrap, spec)?;
            setup.scratch.push("/dev/shm".into());
        }
        None => mount_with_bwrap_alone(&mut bwrap, &mut setup)?,
    }
    mask(&mut bwrap, spec)?;
    match std::env::current_exe().ok().filter(|path| path.exists()) {
        Some(binary) => bwrap.mount("--ro-bind", &binary, Path::new(HELPER)),
        // The binary was replaced while it ran.
        None => bwrap.data("--file", &fs::read("/proc/self/exe")?, 0o555, HELPER)?,
    }
    bwrap.exec(&setup)
}

/// Uses only what every bubblewrap offers. Init fills the throwaway folders, and its watchdog holds the
/// separate scratch file systems to one limit.
fn mount_with_bwrap_alone(bwrap: &mut Bwrap, setup: &mut Setup) -> io::Result<()> {
    let size = bwrap.supports("--size").then_some(setup.spec.limits.scratch_bytes);
    for folder in scratch_folders(&setup.spec) {
        bwrap.tmpfs(&folder, size);
        setup.scratch.push(folder);
    }
    for (index, mount) in setup.spec.mounts.iter().enumerate() {
        match mount.access {
            Access::ReadOnly => bwrap.mount("--ro-bind", &mount.source, &mount.target),
            Access::Writable => bwrap.mount("--bind", &mount.source, &mount.target),
            Access::Throwaway if mount.source.is_dir() => {
                let original = PathBuf::from(format!("/run/sandbox/originals/{index}"));
                bwrap.mount("--ro-bind", &mount.source, &original);
                bwrap.tmpfs(&mount.target, None);
                for (path, is_folder) in masked_paths(&setup.spec) {
                    if let Ok(rest) = path.strip_prefix(&mount.target) {
                        bwrap.hide(&original.join(rest), is_folder)?;
                    }
                }
                setup.copies.push((original, mount.target.clone()));
                setup.scratch.push(mount.target.clone());
            }
            Access::Throwaway => {
                let mode = fs::metadata(&mount.source)?.mode() & 0o777;
                bwrap.data("--bind-data", &fs::read(&mount.source)?, mode, &mount.target)?;
            }
        }
    }
    Ok(())
}

fn mask(bwrap: &mut Bwrap, spec: &Spec) -> io::Result<()> {
    masked_paths(spec).iter().try_for_each(|(path, is_folder)| bwrap.hide(path, *is_folder))
}

/// Every place where a masked path's real content would show, and whether it is a folder. Masking a
/// link masks what it leads to.
fn masked_paths(spec: &Spec) -> Vec<(PathBuf, bool)> {
    let within =
        |base: &Path, rest: &Path| base.components().chain(rest.components()).collect::<PathBuf>();
    let mut places = Vec::new();
    for path in &spec.masked {
        let on_host =
            spec.mounts.iter().rev().find_map(|mount| {
                Some(within(&mount.source, path.strip_prefix(&mount.target).ok()?))
            });
        let Some(real) = on_host.and_then(|path| path.canonicalize().ok()) else { continue };
        for mount in &spec.mounts {
            if let Ok(rest) = real.strip_prefix(&mount.source) {
                places.push((within(&mount.target, rest), real.is_dir()));
            }
        }
    }
    places.sort();
    places.dedup_by(|later, earlier| later.0.starts_with(&earlier.0));
    places
}
