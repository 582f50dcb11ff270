//! Finds the credential files in a folder that a local server is about to see.

use std::fs;
use std::path::{Path, PathBuf};

use verdict_text::listed;

use crate::install::{InstallError, contents, host};

const MOST_FILES: usize = 500_000;
/// Each costs the sandbox a mount.
const MOST_MASKED: usize = 500;

const NAMES: &str = ".env .envrc .dev.vars .npmrc .yarnrc.yml .pypirc .netrc .git-credentials .pgpass .my.cnf .htpasswd \
    .ssh .aws .azure .gnupg .kube .docker .secrets .password-store .vault-token .mcp.json mcp.json .claude.json \
    claude_desktop_config.json settings.local.json pip.conf credentials.json credentials.toml token.json secrets.json \
    secrets.toml secrets.yaml secrets.yml id_rsa id_dsa id_ecdsa id_ed25519";
/// Settings of MCP clients, whose names alone say nothing.
const PLACES: [&str; 4] =
    [".codex/config.toml", ".gemini/settings.json", ".zed/settings.json", ".continue/config.yaml"];
const ENDINGS: [&str; 7] = [".env", ".p12", ".pfx", ".jks", ".keystore", ".tfvars", ".tfstate"];
/// Other people's code, whose test keys are nobody's secret.
const NOT_SEARCHED: [&str; 4] = ["node_modules", "site-packages", "__pycache__", ".git"];

pub fn is_credential(path: &Path) -> bool {
    let name = host::file_name(path);
    let holds = |sign: &str| contents::head(path, 1 << 14).is_some_and(|text| text.contains(sign));
    listed(NAMES, name)
        || (name.starts_with(".env.")
            && !["example", "sample", "template"].iter().any(|word| name.ends_with(word)))
        || PLACES.iter().any(|place| path.ends_with(place))
        || ENDINGS.iter().any(|ending| name.ends_with(ending))
        || (name.starts_with("client_secret") && name.ends_with(".json"))
        || (name == "credentials" && path.is_file())
        || ([".pem", ".key"].iter().any(|ending| name.ends_with(ending)) && holds("PRIVATE KEY"))
        || (name.ends_with(".json")
            && ["service", "account", "key", "admin"]
                .iter()
                .any(|word| name.to_lowercase().contains(word))
            && holds("PRIVATE KEY"))
}

pub fn find(root: &Path) -> Result<Vec<PathBuf>, InstallError> {
    let too_many = |limit: usize, what: &str| {
        InstallError::input(format!("{} passes the limit of {limit} {what}", root.display()))
            .with_hint("run from the server's own folder")
    };
    let (mut found, mut folders, mut count) = (Vec::new(), vec![root.to_owned()], 0);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let path = entry.path();
            count += 1;
            // A virtual environment is sometimes named `.env`.
            if is_credential(&path) && !path.join("pyvenv.cfg").exists() {
                found.push(path);
            } else if path.ends_with(".git") {
                found.extend(Some(path.join("config")).filter(|config| git_config_has_key(config)));
            } else if entry.file_type().is_ok_and(|kind| kind.is_dir())
                && !NOT_SEARCHED.contains(&host::file_name(&path))
                && !path.join("CACHEDIR.TAG").exists()
            {
                folders.push(path);
            }
        }
        if count > MOST_FILES {
            return Err(too_many(MOST_FILES, "files to search for credentials"));
        }
    }
    if found.len() > MOST_MASKED {
        Err(too_many(MOST_MASKED, "credential files to mask"))
    } else {
        Ok(found)
    }
}

fn git_config_has_key(config: &Path) -> bool {
    let has_key = |line: &str| {
        let authority = line.split_once("http").and_then(|(_, url)| url.split('/').nth(2));
        authority.is_some_and(|authority| authority.contains('@'))
            || line.to_lowercase().contains("authorization")
    };
    contents::head(config, 1 << 16).is_some_and(|text| text.lines().any(has_key))
}
