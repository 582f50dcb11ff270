//! Turns a failure to start into its cause and the fix for this machine.

use std::fs;
use std::path::{Path, PathBuf};

use crate::{Error, sys};

/// Begins the launcher's complaint when it may not make namespaces of its own.
pub const NO_NAMESPACES: &str = "cannot make namespaces";

pub fn find_bwrap() -> Result<PathBuf, Error> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path)
        .filter(|folder| folder.is_absolute())
        .chain(["/usr/bin".into(), "/usr/local/bin".into()])
        .map(|folder| folder.join("bwrap"))
        .find(|file| sys::is_program(file))
        .ok_or_else(|| Error::Unavailable {
            cause: "bubblewrap (bwrap) is not installed".into(),
            fix: install_command(&fs::read_to_string("/etc/os-release").unwrap_or_default()).into(),
        })
}

fn install_command(os_release: &str) -> &'static str {
    let ids: String =
        os_release.lines().filter(|l| l.starts_with("ID=") || l.starts_with("ID_LIKE=")).collect();
    [
        ("debian", "run `sudo apt-get install bubblewrap`"),
        ("fedora", "run `sudo dnf install bubblewrap`"),
        ("arch", "run `sudo pacman -S bubblewrap`"),
        ("suse", "run `sudo zypper install bubblewrap`"),
        ("alpine", "run `sudo apk add bubblewrap`"),
    ]
    .into_iter()
    .find(|(id, _)| ids.contains(id))
    .map_or("install your distribution's `bubblewrap` package", |(_, command)| command)
}

/// `complaint` is what the launcher, bubblewrap or init wrote before it gave up.
pub fn explain(complaint: &str) -> Error {
    let cause = complaint.trim().to_owned();
    let refusals =
        ["namespace", "uid map", "uid_map", "RTM_NEW", "mount proc", "pivot_root", "make / slave"];
    if cause.contains("Unknown option") {
        return Error::Unavailable { cause, fix: "install bubblewrap 0.6 or newer".into() };
    }
    if !refusals.iter().any(|sign| cause.contains(sign)) {
        let silent = "its helper said nothing; `main` must first call `run_helper_if_requested`";
        let cause = if cause.is_empty() { silent.into() } else { cause };
        return Error::Failed { action: "start".into(), cause };
    }
    let setting = |name: &str| fs::read_to_string(Path::new("/proc/sys").join(name)).ok();
    let in_container =
        ["/.dockerenv", "/run/.containerenv"].iter().any(|path| Path::new(path).exists());
    Error::Unavailable { cause, fix: fix(setting, in_container, sys::is_root()) }
}

fn fix(setting: impl Fn(&str) -> Option<String>, in_container: bool, as_root: bool) -> String {
    let is = |name, value| setting(name).is_some_and(|text| text.trim() == value);
    if is("user/max_user_namespaces", "0") {
        "run `sudo sysctl -w user.max_user_namespaces=15000`".into()
    } else if !as_root && is("kernel/unprivileged_userns_clone", "0") {
        "run `sudo sysctl -w kernel.unprivileged_userns_clone=1`".into()
    } else if in_container {
        format!(
            "start the container with `--security-opt seccomp=unconfined --security-opt apparmor=unconfined \
             --security-opt systempaths=unconfined`{}",
            if as_root {
                ", and with `--user 1000` or `--cap-add SYS_ADMIN --cap-add NET_ADMIN`"
            } else {
                ""
            }
        )
    } else if !as_root && is("kernel/apparmor_restrict_unprivileged_userns", "1") {
        "AppArmor restricts user namespaces: run `sudo sysctl -w \
         kernel.apparmor_restrict_unprivileged_userns=0`, or add the narrower profile in docs/sandbox.md"
            .into()
    } else {
        "use a Linux machine or virtual machine that allows namespaces; see docs/sandbox.md".into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_install_command_follows_the_distribution_family() {
        assert!(install_command("ID=ubuntu\nID_LIKE=debian\n").contains("apt-get"));
        assert!(install_command("ID=\"rocky\"\nID_LIKE=\"rhel centos fedora\"\n").contains("dnf"));
        assert!(install_command("").contains("your distribution"));
    }

    #[test]
    fn the_fix_names_the_obstacle() {
        let only = |key: &'static str, value: &'static str| {
            move |name: &str| name.ends_with(key).then(|| value.into())
        };
        assert!(
            fix(only("restrict_unprivileged_userns", "1\n"), false, false).contains("AppArmor")
        );
        assert!(
            fix(only("max_user_namespaces", "0\n"), false, false).contains("max_user_namespaces")
        );
        assert!(fix(only("userns_clone", "0\n"), false, false).contains("userns_clone=1"));
        assert!(fix(|_| None, true, true).contains("SYS_ADMIN"));
        assert!(!fix(|_| None, true, false).contains("SYS_ADMIN"));
    }
}
