//! The launcher's own namespaces. There one tmpfs holds all scratch space and every throwaway layer,
//! so that the kernel holds them to one limit.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::fs::{MetadataExt, lchown};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};

use rustix::mount::{MountFlags, MountPropagationFlags, mount_change, mount_remount};
use rustix::process::{getegid, geteuid, umask};

use super::bwrap::Bwrap;
use super::diagnose::NO_NAMESPACES;
use super::mounts;
use crate::{Access, Mount, Spec, copy, sys};

/// Covered only in the launcher's mount namespace, so nothing is left on the host.
const ROOT: &str = "/dev/shm";
const FLAGS: MountFlags = MountFlags::NOSUID.union(MountFlags::NODEV);

pub struct Namespaces {
    spare_id: Option<u32>,
    sources: Vec<Source>,
}

struct Source {
    tree: OwnedFd,
    metadata: fs::Metadata,
    /// Whether the sandbox's user has the owner's rights.
    owned: bool,
}

impl Namespaces {
    /// AppArmor may grant to bubblewrap what it denies to us. A child asks, since there is no way
    /// back out of a namespace. Root has no other way, so its refusal is an error.
    pub fn are_allowed() -> bool {
        let ask = || {
            let (mut ours, mut theirs) = UnixStream::pair()?;
            let child = sys::fork(move || {
                let _ = enter_namespaces()
                    .and_then(|_| mount_root())
                    .and_then(|()| theirs.write_all(&[0]));
            })?;
            let answer = ours.read_exact(&mut [0]);
            sys::wait(child, 0);
            answer
        };
        sys::is_root() || ask().is_ok()
    }

    pub fn enter(spec: &Spec) -> io::Result<Namespaces> {
        let refused = |error| io::Error::other(format!("{NO_NAMESPACES}: {error}"));
        let spare_id = enter_namespaces().map_err(refused)?;
        let mut namespaces = HashMap::new();
        let mut sources = Vec::new();
        for mount in &spec.mounts {
            let (tree, metadata) =
                (mounts::clone_tree(&mount.source)?, fs::metadata(&mount.source)?);
            let owner = (metadata.uid(), metadata.gid());
            let owned = spare_id.is_none_or(|spare| {
                let namespace = namespaces
                    .entry(owner)
                    .or_insert_with(|| mounts::swapping_namespace(owner, spare));
                namespace.as_ref().is_ok_and(|namespace| mounts::map_ids(&tree, namespace).is_ok())
            });
            sources.push(Source { tree, metadata, owned });
        }
        mount_root().map_err(refused)?;
        Ok(Namespaces { spare_id, sources })
    }

    /// The id that init takes when root started the sandbox.
    pub fn spare_id(&self) -> Option<u32> {
        self.spare_id
    }

    pub fn mount_all(&self, bwrap: &mut Bwrap, spec: &Spec) -> io::Result<()> {
        for (index, folder) in mounts::scratch_folders(spec).iter().enumerate() {
            let backing = Path::new(ROOT).join(format!("scratch-{index}"));
            self.make_folder(&backing)?;
            // Made by bubblewrap, the parents of a mount would belong to root.
            for mount in &spec.mounts {
                if let Some(parent) = mount.target.strip_prefix(folder).ok().and_then(Path::parent)
                {
                    self.make_folder(&backing.join(parent))?;
                }
            }
            bwrap.mount("--bind", &backing, folder);
        }
        for (index, (mount, source)) in spec.mounts.iter().zip(&self.sources).enumerate() {
            let prepared = self
                .prepare(mount, source, &Path::new(ROOT).join(format!("mount-{index}")))
                .map_err(|error| {
                    io::Error::other(format!("cannot mount {:?}: {error}", mount.source))
                })?;
            let option = if mount.access == Access::ReadOnly { "--ro-bind" } else { "--bind" };
            bwrap.mount(option, &prepared, &mount.target);
        }
        // Copies do not count against the limit. The spare room lets init see that it was passed.
        let used = sys::usage(Path::new(ROOT))?;
        let bytes = used.bytes.saturating_add(spec.limits.scratch_bytes).saturating_add(1 << 20);
        let files = used.files + spec.limits.scratch_files() + 256 + 8 * spec.mounts.len() as u64;
        let options = format!("size={bytes},nr_inodes={files}");
        Ok(mount_remount(ROOT, FLAGS, options)?)
    }

    /// Returns the path for bubblewrap to bind.
    fn prepare(&self, mount: &Mount, source: &Source, place: &Path) -> io::Result<PathBuf> {
        let [lower, upper, work, merged] =
            ["lower", "upper", "work", "merged"].map(|name| place.join(name));
        fs::create_dir(place)?;
        if source.metadata.is_dir() {
            fs::create_dir(&lower)?
        } else {
            drop(File::create(&lower)?)
        }
        mounts::attach(&source.tree, &lower)?;
        match mount.access {
            Access::Writable if !source.owned => return self.hand_over(&lower).map(|()| lower),
            Access::ReadOnly | Access::Writable => return Ok(lower),
            Access::Throwaway => {}
        }
        // An overlay would hide whatever is mounted within the source.
        if source.metadata.is_dir() && source.owned && !mounts::any_below(&lower)? {
            [&upper, &work, &merged].into_iter().try_for_each(|folder| self.make_folder(folder))?;
            let extra = if self.spare_id.is_some() { "redirect_dir=on" } else { "userxattr" };
            let [lower, upper, work] = [&lower, &upper, &work].map(|path| path.display());
            let options = format!("lowerdir={lower},upperdir={upper},workdir={work},{extra}");
            if mounts::mount("overlay", &merged, FLAGS, &options).is_ok() {
                return Ok(merged);
            }
        }
        copy::tree(&lower, &merged, self.spare_id)?;
        Ok(merged)
    }

    fn make_folder(&self, path: &Path) -> io::Result<()> {
        if !path.exists() {
            path.parent().map_or(Ok(()), |parent| self.make_folder(parent))?;
            fs::create_dir(path)?;
            lchown(path, self.spare_id, self.spare_id)?;
        }
        Ok(())
    }

    /// For file systems with no id-mapped mounts. Root can still read and delete the result.
    fn hand_over(&self, path: &Path) -> io::Result<()> {
        let metadata = fs::symlink_metadata(path)?;
        if metadata.is_dir() {
            fs::read_dir(path)?.try_for_each(|entry| self.hand_over(&entry?.path()))?;
        } else if metadata.nlink() > 1 {
            // The same file lies elsewhere too, perhaps outside the mount.
            return Ok(());
        }
        lchown(path, self.spare_id, self.spare_id)
    }
}

fn mount_root() -> io::Result<()> {
    mounts::mount("tmpfs", Path::new(ROOT), FLAGS, "mode=0755")
}

fn enter_namespaces() -> io::Result<Option<u32>> {
    let (uid, gid) = (geteuid().as_raw(), getegid().as_raw());
    let spare_id = (uid == 0).then(spare_id).transpose()?;
    let user = if uid == 0 { 0 } else { libc::CLONE_NEWUSER };
    sys::unshare(user | libc::CLONE_NEWNS | libc::CLONE_NEWNET)?;
    if uid != 0 {
        fs::write("/proc/self/setgroups", "deny")?;
        fs::write("/proc/self/uid_map", format!("{uid} {uid} 1"))?;
        fs::write("/proc/self/gid_map", format!("{gid} {gid} 1"))?;
    }
    mount_change("/", MountPropagationFlags::REC | MountPropagationFlags::PRIVATE)?;
    mounts::raise_loopback()?;
    // Lets init answer on port 53. Where this is refused, the tracer diverts lookups instead.
    let _ = fs::write("/proc/sys/net/ipv4/ip_unprivileged_port_start", "0");
    umask(0o022.into());
    Ok(spare_id)
}

/// An id from a range that distributions leave unused. It differs between sandboxes because the
/// process limit is counted by user.
fn spare_id() -> io::Result<u32> {
    let map = fs::read_to_string("/proc/self/uid_map")?;
    let numbers: Vec<u64> = map.split_whitespace().filter_map(|word| word.parse().ok()).collect();
    let exists = |id: &u32| {
        numbers.chunks_exact(3).any(|row| (row[0]..row[0] + row[2]).contains(&u64::from(*id)))
    };
    let pid = std::process::id();
    [0x7000_0000 + pid, 60_706 + pid % 478]
        .into_iter()
        .find(exists)
        .ok_or_else(|| io::Error::other("root has no unused user id to give the sandbox"))
}
