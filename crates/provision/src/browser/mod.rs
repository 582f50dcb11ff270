//! This machine's Chrome or Chromium, wherever a server may look for one. It runs in the server's own
//! sandbox, since what it reaches is what the server reaches.

mod finding;

use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde_json::Value;
use verdict_record::HOME;
use verdict_sandbox::{Access, Entry, Mount};

pub use self::finding::{Browser, find, install_command};
use crate::install::{InstallError, Installed, children, is_system, sha256_hex};

/// Where Playwright and Puppeteer look for the stable channel.
const WRAPPER: &str = "/opt/google/chrome/chrome";
const REAL_FOLDER: &str = "/opt/browser";
const NAMES: [&str; 5] =
    ["google-chrome", "google-chrome-stable", "chromium", "chromium-browser", "chrome"];
const VARIABLES: [&str; 4] =
    ["PUPPETEER_EXECUTABLE_PATH", "CHROME_PATH", "CHROME_BIN", "PLAYWRIGHT_MCP_EXECUTABLE_PATH"];
/// What it contacts by itself. A wildcard would hide what a server sends there.
const OWN_HOSTS: [&str; 10] = [
    "accounts.google.com",
    "android.clients.google.com",
    "clients2.google.com",
    "clientservices.googleapis.com",
    "connectivitycheck.gstatic.com",
    "content-autofill.googleapis.com",
    "optimizationguide-pa.googleapis.com",
    "redirector.gvt1.com",
    "safebrowsingohttpgateway.googleapis.com",
    "update.googleapis.com",
];

impl Browser {
    /// Makes it the browser that a server finds, and gives the links to put in each sandbox.
    pub(crate) fn equip(
        &self,
        installed: &mut Installed,
        cache: &Path,
        is_offline: bool,
    ) -> Result<Vec<Entry>, InstallError> {
        let read_only = |source: &Path, target: &str| Mount {
            source: source.into(),
            target: target.into(),
            access: Access::ReadOnly,
        };
        let mut program = self.program.clone();
        if let (false, Some(folder), Some(name)) =
            (is_system(&self.program), self.program.parent(), self.program.file_name())
        {
            installed.mounts.push(read_only(folder, REAL_FOLDER));
            program = Path::new(REAL_FOLDER).join(name);
        }
        let links = links(installed);
        installed.mounts.push(read_only(&stored(cache, &wrapper(&program, is_offline))?, WRAPPER));
        installed.code_folders.extend([REAL_FOLDER, WRAPPER].map(PathBuf::from));
        installed.env.extend(VARIABLES.map(|name| (name.to_owned(), WRAPPER.to_owned())));
        installed.env.insert("PLAYWRIGHT_SKIP_VALIDATE_HOST_REQUIREMENTS".into(), "1".into());
        installed.put_first_on_path(&format!("{HOME}/.local/bin"));
        Ok(links)
    }
}

fn wrapper(program: &Path, is_offline: bool) -> String {
    let rules: Vec<_> = OWN_HOSTS.iter().map(|host| format!("MAP {host} ~NOTFOUND")).collect();
    // It ignores the variables that name our authority. With no relay, only the sink can answer it.
    let trust = if is_offline { "--ignore-certificate-errors" } else { "" };
    format!(
        "#!/bin/sh\nexec {} \"$@\" --headless --no-sandbox --disable-gpu --disable-background-networking \
         --disable-component-update --disable-quic --no-first-run {trust} '--host-resolver-rules={}'\n",
        verdict_report::words::shell_line([program.to_string_lossy()]),
        rules.join(", ")
    )
}

/// A mount needs a file on the host.
fn stored(cache: &Path, script: &str) -> Result<PathBuf, InstallError> {
    let path = cache.join(format!("browser-{}", &sha256_hex(script.as_bytes())[..20]));
    let store = || {
        fs::create_dir_all(cache)?;
        let mut file = tempfile::Builder::new()
            .permissions(Permissions::from_mode(0o755))
            .tempfile_in(cache)?;
        file.write_all(script.as_bytes())?;
        file.persist(&path).map(drop).map_err(|failed| failed.error)
    };
    if fs::read_to_string(&path).ok().as_deref() != Some(script) {
        store().map_err(InstallError::writing(cache))?;
    }
    Ok(path)
}

/// Its usual names, and the places where each Playwright in the install keeps the build that it downloads.
fn links(installed: &Installed) -> Vec<Entry> {
    const BUILDS: [&str; 4] = [
        "chromium-{}/chrome-linux/chrome",
        "chromium-{}/chrome-linux64/chrome",
        "chromium_headless_shell-{}/chrome-linux/headless_shell",
        "chromium_headless_shell-{}/chrome-headless-shell-linux64/chrome-headless-shell",
    ];
    let roots = installed.mounts.iter().map(|mount| &mount.source);
    let pythons = roots
        .clone()
        .flat_map(|root| [root.join("lib"), root.join(".venv/lib")])
        .flat_map(|lib| children(&lib));
    let lists = roots.map(|root| root.join("node_modules/playwright-core/browsers.json"));
    let lists =
        lists
            .chain(pythons.map(|python| {
                python.join("site-packages/playwright/driver/package/browsers.json")
            }));
    let revision = |list: PathBuf| {
        let list: Value =
            verdict_report::read_json(list.is_file().then_some(&list)?, 1 << 20).ok()?;
        let chromium = list["browsers"].as_array()?.iter().find(|it| it["name"] == "chromium")?;
        chromium["revision"].as_str()?.parse::<u32>().ok()
    };
    let builds = lists
        .filter_map(revision)
        .flat_map(|revision| BUILDS.map(|it| it.replace("{}", &revision.to_string())));
    let paths = builds
        .map(|build| format!(".cache/ms-playwright/{build}"))
        .chain(NAMES.map(|name| format!(".local/bin/{name}")));
    paths
        .map(|path| Entry::Symlink { path: Path::new(HOME).join(path), target: WRAPPER.into() })
        .collect()
}
