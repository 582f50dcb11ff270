//! Where distributions, Playwright and Puppeteer put a browser.

use std::path::{Path, PathBuf};
use std::{env, fs};

use verdict_text::pattern;

use crate::install::{children, find_program, version_printed_by};

/// The programs themselves, since the scripts on `PATH` add flags of their own.
const USUAL_PLACES: [&str; 5] = [
    "/usr/lib/chromium/chromium",
    "/usr/lib64/chromium-browser/chromium-browser",
    "/usr/lib/chromium-browser/chromium-browser",
    "/usr/lib64/chromium/chrome",
    "/opt/google/chrome/chrome",
];

#[derive(Debug, Clone)]
pub struct Browser {
    pub program: PathBuf,
    pub version: String,
}

/// `MCP_VERDICT_BROWSER` names the only one to consider.
pub fn find() -> Option<Browser> {
    let on_path = ["chromium", "chromium-browser", "google-chrome"]
        .into_iter()
        .filter_map(|name| find_program(name, Path::new("/")));
    let candidates: Vec<PathBuf> = match env::var_os("MCP_VERDICT_BROWSER") {
        Some(named) => vec![named.into()],
        None => USUAL_PLACES.iter().map(PathBuf::from).chain(downloaded()).chain(on_path).collect(),
    };
    candidates.into_iter().find_map(|path| {
        let program = path.canonicalize().ok()?;
        // A snap cannot start inside another sandbox.
        let is_a_snap = program.ends_with("snap")
            || (program.metadata().ok()?.len() < 1 << 16
                && fs::read_to_string(&program).is_ok_and(|it| it.contains("snap")));
        let printed = (!is_a_snap).then(|| version_printed_by(&program))??;
        Some(Browser {
            program,
            version: pattern!(r"[0-9]+(?:\.[0-9]+)+").find(&printed)?.as_str().to_owned(),
        })
    })
}

/// The newest first.
fn downloaded() -> impl Iterator<Item = PathBuf> {
    let cache = env::var_os("XDG_CACHE_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(env::home_dir()?.join(".cache")));
    let stores = cache
        .into_iter()
        .flat_map(|cache| ["ms-playwright", "puppeteer/chrome"].map(|it| cache.join(it)));
    let stores =
        env::var_os("PLAYWRIGHT_BROWSERS_PATH").map(PathBuf::from).into_iter().chain(stores);
    let builds = stores.flat_map(|store| children(&store).into_iter().rev());
    builds
        .flat_map(|build| ["chrome-linux64/chrome", "chrome-linux/chrome"].map(|it| build.join(it)))
}

/// For this distribution. Ubuntu's own Chromium is a snap.
pub fn install_command() -> &'static str {
    let release = fs::read_to_string("/etc/os-release").unwrap_or_default();
    match release
        .lines()
        .find_map(|line| line.strip_prefix("ID="))
        .unwrap_or_default()
        .trim_matches('"')
    {
        "debian" => "sudo apt-get install chromium",
        "fedora" => "sudo dnf install chromium",
        "arch" => "sudo pacman -S chromium",
        _ => "npx playwright install --with-deps chromium",
    }
}
