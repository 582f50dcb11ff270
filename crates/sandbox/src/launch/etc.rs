//! The system as a confined program sees it: the host's programs, and an `/etc` with no secrets.

use std::path::Path;
use std::{fs, io};

use super::bwrap::Bwrap;
use crate::HOME;
use crate::spec::SYSTEM_FOLDERS;
use crate::wire::Plan;

/// The sink's authority alone. Naming it to Node 20 costs about 20 ms at start; `--use-openssl-ca` in
/// `NODE_OPTIONS` would avoid that, but would change how a server's workers and children start.
pub const CA_FILE: &str = "/etc/ssl/sandbox-ca.pem";
/// The same, with the host's authorities when a relay is open.
pub const CA_BUNDLE: &str = "/etc/ssl/certs/ca-certificates.crt";
const CA_BUNDLE_ALIASES: [&str; 3] =
    ["/etc/ssl/cert.pem", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem"];

const SHARED: [&str; 9] = [
    "/etc/alternatives",
    "/etc/crypto-policies",
    "/etc/fonts",
    "/etc/ImageMagick-6",
    "/etc/ImageMagick-7",
    "/etc/chromium.d",
    "/etc/ssl/certs/java",
    "/var/cache/fontconfig",
    "/sys/devices/system/cpu",
];
/// Copied, which costs less than a mount each.
const COPIED: [&str; 7] = [
    "/etc/ld.so.cache",
    "/etc/os-release",
    "/etc/debian_version",
    "/etc/mime.types",
    "/etc/protocols",
    "/etc/services",
    "/etc/ssl/openssl.cnf",
];

/// Package managers' settings within the system folders. They can hold a registry token.
const HIDDEN: [&str; 4] =
    ["/usr/etc/npmrc", "/usr/local/etc/npmrc", "/usr/pip.conf", "/usr/local/pip.conf"];

pub fn share_system(bwrap: &mut Bwrap) -> io::Result<()> {
    for folder in SYSTEM_FOLDERS.map(Path::new) {
        match fs::read_link(folder) {
            Ok(target) => bwrap.mount("--symlink", &target, folder),
            Err(_) if folder.exists() => bwrap.mount("--ro-bind", folder, folder),
            Err(_) => {}
        }
    }
    let java = fs::read_dir("/etc")?
        .flatten()
        .filter(|e| e.file_name().to_string_lossy().starts_with("java"));
    for folder in SHARED.iter().map(Into::into).chain(java.map(|entry| entry.path())) {
        if folder.exists() {
            bwrap.mount("--ro-bind", &folder, &folder);
        }
    }
    for path in HIDDEN.map(Path::new) {
        if path.is_file() && path.canonicalize().is_ok_and(|real| real == path) {
            bwrap.hide(path, false)?;
        }
    }
    for path in COPIED {
        if let Ok(bytes) = fs::read(path) {
            bwrap.data("--file", &bytes, 0o644, path)?;
        }
    }
    Ok(())
}

/// `id` is the sandbox user's.
pub fn make_up_settings(bwrap: &mut Bwrap, plan: &Plan, id: u32) -> io::Result<()> {
    let (user, host) = (&plan.spec.user_name, &plan.spec.host_name);
    let passwd = format!(
        "root:x:0:0:root:/root:/bin/sh\n{user}:x:{id}:{id}:{user}:{HOME}:/bin/sh\n\
         nobody:x:65534:65534:nobody:/:/bin/false\n"
    );
    let written: [(&str, &str); _] = [
        ("/etc/passwd", passwd.as_str()),
        ("/etc/group", &format!("root:x:0:\n{user}:x:{id}:\nnogroup:x:65534:\n")),
        ("/etc/hostname", &format!("{host}\n")),
        // A git that does not read /etc/gitconfig makes its author's address from the full host name.
        (
            "/etc/hosts",
            &format!(
                "127.0.0.1 localhost\n127.0.0.1 {host}.internal {host}\n::1 localhost ip6-localhost\n"
            ),
        ),
        ("/etc/resolv.conf", "nameserver 127.0.0.53\n"),
        ("/etc/nsswitch.conf", "passwd: files\ngroup: files\nhosts: files dns\n"),
        ("/etc/machine-id", "5a4db0c55a4db0c55a4db0c55a4db0c5\n"),
        ("/etc/timezone", "Etc/UTC\n"),
        (
            "/etc/gitconfig",
            &format!(
                "[user]\nname = {user}\nemail = {user}@{host}.internal\n[safe]\ndirectory = *\n"
            ),
        ),
        (CA_FILE, &plan.ca_pem),
        (CA_BUNDLE, &bundle(plan)),
    ];
    bwrap.name_host(host);
    for (path, text) in written {
        bwrap.data("--file", text.as_bytes(), 0o644, path)?;
    }
    let links =
        [("/usr/share/zoneinfo/Etc/UTC", "/etc/localtime"), ("/proc/self/mounts", "/etc/mtab")];
    for (target, link) in links.into_iter().chain(CA_BUNDLE_ALIASES.map(|alias| (CA_BUNDLE, alias)))
    {
        bwrap.mount("--symlink", Path::new(target), Path::new(link));
    }
    Ok(())
}

/// Parsing the host's bundle slows a server down, and only a relayed connection has a use for it.
fn bundle(plan: &Plan) -> String {
    if plan.spec.relay_hosts.is_empty() {
        return plan.ca_pem.clone();
    }
    let host =
        [CA_BUNDLE].iter().chain(&CA_BUNDLE_ALIASES).find_map(|path| fs::read_to_string(path).ok());
    format!("{}\n{}", plan.ca_pem, host.unwrap_or_default())
}
