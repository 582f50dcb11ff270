//! Where each client keeps its configuration.

use std::collections::{BTreeMap, HashSet};
use std::env;
use std::path::{Path, PathBuf};

use verdict_provision::install::children;
use verdict_text::pattern;

/// A client, and where it keeps its servers. `*` is any one name, and `**` up to four.
type Places = &'static [(&'static str, &'static str)];

const IN_PROJECT: Places = &[
    ("Claude Code", ".mcp.json"),
    ("Cursor", ".cursor/mcp.json"),
    ("VS Code", ".vscode/mcp.json"),
    ("VS Code", ".vscode/settings.json"),
    ("Zed", ".zed/settings.json"),
    ("Codex", ".codex/config.toml"),
    ("Gemini CLI", ".gemini/settings.json"),
    ("Continue", ".continue/config.yaml"),
    ("Continue", ".continue/mcpServers/*"),
    ("Kiro", ".kiro/settings/mcp.json"),
    ("Roo Code", ".roo/mcp.json"),
    ("Amp", ".amp/settings.json"),
    ("OpenCode", "opencode.json"),
    ("OpenCode", "opencode.jsonc"),
];

const IN_HOME: Places = &[
    ("Claude Code", ".claude.json"),
    ("Claude Code", ".claude/plugins/cache/**/.mcp.json"),
    ("Cursor", ".cursor/mcp.json"),
    ("Windsurf", ".codeium/windsurf/mcp_config.json"),
    ("Codex", ".codex/config.toml"),
    ("Gemini CLI", ".gemini/settings.json"),
    ("Antigravity", ".gemini/antigravity/mcp_config.json"),
    ("Copilot CLI", ".copilot/mcp-config.json"),
    ("Kiro", ".kiro/settings/mcp.json"),
    ("LM Studio", ".lmstudio/mcp.json"),
    ("Cline", ".cline/data/settings/cline_mcp_settings.json"),
    (
        "Cline",
        ".vscode-server/data/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json",
    ),
    (
        "Roo Code",
        ".vscode-server/data/User/globalStorage/rooveterinaryinc.roo-cline/settings/mcp_settings.json",
    ),
    ("Continue", ".continue/config.yaml"),
    ("Continue", ".continue/config.json"),
    ("Continue", ".continue/mcpServers/*"),
    ("VS Code", ".vscode-server/data/User/mcp.json"),
];

/// The folders for programs' settings on Linux, macOS and Windows, below home.
const SETTINGS_FOLDERS: [&str; 4] = [
    ".config",
    "Library/Application Support",
    "AppData/Roaming",
    "AppData/Local/Packages/*/LocalCache/Roaming",
];

const IN_SETTINGS: Places = &[
    ("Claude Desktop", "Claude/claude_desktop_config.json"),
    ("VS Code", "Code/User/mcp.json"),
    ("VS Code", "Code/User/settings.json"),
    ("VS Code", "Code/User/profiles/*/mcp.json"),
    ("VS Code", "Code - Insiders/User/mcp.json"),
    ("VS Code", "Code - Insiders/User/settings.json"),
    ("VS Code", "VSCodium/User/mcp.json"),
    ("Cline", "*/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json"),
    ("Roo Code", "*/User/globalStorage/rooveterinaryinc.roo-cline/settings/mcp_settings.json"),
    ("Zed", "zed/settings.json"),
    ("Zed", "Zed/settings.json"),
    ("Goose", "goose/config.yaml"),
    ("Goose", "Block/goose/config.yaml"),
    ("Goose", "Block/goose/config/config.yaml"),
    ("Amp", "amp/settings.json"),
    ("OpenCode", "opencode/opencode.json"),
    ("OpenCode", "opencode/opencode.jsonc"),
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
        let mut settings = below(&homes, SETTINGS_FOLDERS);
        settings.extend(["XDG_CONFIG_HOME", "APPDATA"].iter().filter_map(|name| self.path(name)));
        let moved = MOVED.iter().filter_map(|(name, file)| Some(self.path(name)?.join(file)));
        let mut found = [
            below(&projects, paths(IN_PROJECT)),
            below(&homes, paths(IN_HOME)),
            moved.collect(),
            below(&settings, paths(IN_SETTINGS)),
        ]
        .concat();
        let mut seen = HashSet::new();
        found.retain(|path| {
            let ending = path.extension().unwrap_or_default();
            ["json", "jsonc", "toml", "yaml", "yml"].iter().any(|known| ending == *known)
                && path.is_file()
                && seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone()))
        });
        found
    }

    /// The folder that a configuration's relative paths start from.
    pub(super) fn project_of(&self, config: &Path) -> PathBuf {
        let config = self.folder.join(config);
        let parent = config.parent().unwrap_or(&self.folder);
        let place = paths(IN_PROJECT)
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

/// The client whose configuration this is, by where it lies.
pub fn client_of(config: &Path) -> Option<&'static str> {
    let is_it = |place: &str| {
        let names = config.iter().rev().chain(std::iter::repeat(std::ffi::OsStr::new("")));
        place
            .rsplit('/')
            .take_while(|it| *it != "**")
            .zip(names)
            .all(|(it, name)| it == "*" || name == it)
    };
    let mut all = [IN_PROJECT, IN_HOME, IN_SETTINGS].into_iter().flatten();
    all.find(|(_, place)| is_it(place)).map(|(client, _)| *client)
}

fn paths(places: Places) -> impl Iterator<Item = &'static str> {
    places.iter().map(|(_, path)| *path)
}

fn below(folders: &[PathBuf], places: impl IntoIterator<Item = &'static str>) -> Vec<PathBuf> {
    let inside =
        |paths: &Vec<PathBuf>| Vec::from_iter(paths.iter().flat_map(|path| children(path)));
    let descend = |paths: Vec<PathBuf>, name: &str| match name {
        "*" => inside(&paths),
        "**" => {
            std::iter::successors(Some(paths), |it| Some(inside(it))).take(5).flatten().collect()
        }
        _ => paths.iter().map(|path| path.join(name)).collect(),
    };
    places.into_iter().flat_map(|place| place.split('/').fold(folders.to_vec(), descend)).collect()
}
