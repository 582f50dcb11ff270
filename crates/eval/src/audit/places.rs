//! Where each client keeps its configuration.

use std::collections::{BTreeMap, HashSet};
use std::env;
use std::path::{Path, PathBuf};

use verdict_provision::install::children;
use verdict_text::pattern;

/// Below a project's folder. `*` is any one name.
const IN_PROJECT: [&str; 9] = [
    ".mcp.json",
    ".cursor/mcp.json",
    ".vscode/mcp.json",
    ".vscode/settings.json",
    ".zed/settings.json",
    ".codex/config.toml",
    ".gemini/settings.json",
    ".continue/config.yaml",
    ".continue/mcpServers/*",
];

const IN_HOME: [&str; 11] = [
    ".claude.json",
    ".cursor/mcp.json",
    ".codeium/windsurf/mcp_config.json",
    ".codex/config.toml",
    ".gemini/settings.json",
    ".cline/data/settings/cline_mcp_settings.json",
    ".continue/config.yaml",
    ".continue/config.json",
    ".continue/mcpServers/*",
    ".vscode-server/data/User/mcp.json",
    ".vscode-server/data/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json",
];

/// The folders for programs' settings on Linux, macOS and Windows, below home.
const SETTINGS_FOLDERS: [&str; 4] = [
    ".config",
    "Library/Application Support",
    "AppData/Roaming",
    "AppData/Local/Packages/*/LocalCache/Roaming",
];

const IN_SETTINGS: [&str; 13] = [
    "Claude/claude_desktop_config.json",
    "Code/User/mcp.json",
    "Code/User/settings.json",
    "Code/User/profiles/*/mcp.json",
    "Code - Insiders/User/mcp.json",
    "Code - Insiders/User/settings.json",
    "VSCodium/User/mcp.json",
    "*/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json",
    "zed/settings.json",
    "Zed/settings.json",
    "goose/config.yaml",
    "Block/goose/config.yaml",
    "Block/goose/config/config.yaml",
];

/// Variables that move a client's folder, and the file in it.
const MOVED: [(&str, &str); 2] =
    [("CLAUDE_CONFIG_DIR", ".claude.json"), ("CODEX_HOME", "config.toml")];

/// The user's folders and variables, as their clients would see them.
#[derive(Debug, Clone, Default)]
pub struct Surroundings {
    pub home: Option<PathBuf>,
    /// The current folder.
    pub folder: PathBuf,
    pub variables: BTreeMap<String, String>,
}

impl Surroundings {
    pub fn at(folder: PathBuf) -> Self {
        let variables = env::vars_os()
            .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        Self { home: env::home_dir(), folder, variables: variables.collect() }
    }

    /// Every client configuration that exists: the project's, then the user's.
    pub fn configs(&self) -> Vec<PathBuf> {
        let root = self.folder.ancestors().position(|folder| folder.join(".git").exists());
        let projects: Vec<_> =
            self.folder.ancestors().take(root.unwrap_or(0) + 1).map(Path::to_owned).collect();
        let homes: Vec<_> = self.home.iter().cloned().chain(self.windows_home()).collect();
        let mut settings = below(&homes, &SETTINGS_FOLDERS);
        settings.extend(["XDG_CONFIG_HOME", "APPDATA"].iter().filter_map(|name| self.path(name)));
        let moved = MOVED.iter().filter_map(|(name, file)| Some(self.path(name)?.join(file)));
        let mut found = [
            below(&projects, &IN_PROJECT),
            below(&homes, &IN_HOME),
            moved.collect(),
            below(&settings, &IN_SETTINGS),
        ]
        .concat();
        let mut seen = HashSet::new();
        found.retain(|path| {
            let ending = path.extension().unwrap_or_default();
            ["json", "toml", "yaml", "yml"].iter().any(|known| ending == *known)
                && path.is_file()
                && seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone()))
        });
        found
    }

    /// The folder that a configuration's relative paths start from.
    pub(super) fn project_of(&self, config: &Path) -> PathBuf {
        let config = self.folder.join(config);
        let parent = config.parent().unwrap_or(&self.folder);
        let place = IN_PROJECT
            .iter()
            .filter_map(|place| Some(place.rsplit_once('/')?.0))
            .find(|place| parent.ends_with(place));
        let depth = place.map_or(0, |place| place.split('/').count());
        let project = parent.ancestors().nth(depth).unwrap_or(parent);
        // The user's own configuration serves whichever project is open.
        let is_users = self.home.as_deref().is_some_and(|home| {
            project == home || SETTINGS_FOLDERS.iter().any(|f| project.starts_with(home.join(f)))
        });
        if is_users { self.folder.clone() } else { project.to_owned() }
    }

    fn path(&self, variable: &str) -> Option<PathBuf> {
        Some(PathBuf::from(mounted(self.variables.get(variable)?)))
            .filter(|path| path.is_absolute())
    }

    /// Under WSL, the Windows user's own folders are on `PATH`.
    fn windows_home(&self) -> Option<PathBuf> {
        self.path("USERPROFILE").or_else(|| {
            let home = pattern!(r"(?:^|:)(/[^:]*/Users/[^/:]+)/AppData/");
            Some(home.captures(self.variables.get("PATH")?)?[1].into())
        })
    }
}

/// A Windows path as WSL mounts it. Any other text stays as it is.
pub(super) fn mounted(path: &str) -> String {
    match pattern!(r"^([A-Za-z]):[\\/]+(.*)$").captures(path) {
        Some(parts) => format!("/mnt/{}/{}", parts[1].to_lowercase(), parts[2].replace('\\', "/")),
        None => path.to_owned(),
    }
}

fn below(folders: &[PathBuf], places: &[&str]) -> Vec<PathBuf> {
    let descend = |paths: Vec<PathBuf>, name: &str| match name {
        "*" => paths.iter().flat_map(|path| children(path)).collect(),
        _ => paths.iter().map(|path| path.join(name)).collect(),
    };
    places.iter().flat_map(|place| place.split('/').fold(folders.to_vec(), descend)).collect()
}
