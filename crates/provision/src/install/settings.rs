//! The user's mirror and certificate settings. Those of the current folder are never read: it may be a
//! stranger's project.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use toml::{Table, Value};
use verdict_text::listed;

use super::{contents, host};
use crate::target::Target;

/// uv's settings that say where packages come from. Others could turn builds on, so they are left out.
const UV_KEYS: &str = "index index-url extra-index-url find-links no-index index-strategy keyring-provider \
    native-tls system-certs allow-insecure-host cache-dir no-cache offline http-proxy https-proxy no-proxy";
const UV_SOURCE_KEYS: [&str; 5] =
    ["index", "index-url", "extra-index-url", "find-links", "no-index"];
const UV_SOURCE_VARIABLES: [&str; 5] =
    ["UV_DEFAULT_INDEX", "UV_INDEX", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL", "UV_FIND_LINKS"];
const UV_OTHER_VARIABLES: [&str; 12] = [
    "UV_INDEX_",
    "UV_HTTP_",
    "UV_CONCURRENT_",
    "UV_CACHE_DIR",
    "UV_NO_CACHE",
    "UV_NATIVE_TLS",
    "UV_SYSTEM_CERTS",
    "UV_INSECURE_HOST",
    "UV_KEYRING_PROVIDER",
    "UV_OFFLINE",
    "UV_CREDENTIALS_DIR",
    "UV_REQUEST_TIMEOUT",
];

/// A digest that changes when the target's packages would come from somewhere else.
pub fn fingerprint(target: &Target) -> String {
    let sources =
        if matches!(target, Target::Npm { .. }) { npm_registries() } else { uv_sources() };
    contents::sha256_hex(sources.join("\n").as_bytes())
}

/// The registries that the user has named for npm.
fn npm_registries() -> Vec<String> {
    let user_file = ["npm_config_userconfig", "NPM_CONFIG_USERCONFIG"]
        .into_iter()
        .find_map(host::path_variable);
    let files = user_file.or_else(|| Some(env::home_dir()?.join(".npmrc"))).into_iter();
    let global =
        host::search_path().into_iter().filter_map(|bin| Some(bin.parent()?.join("etc/npmrc")));
    let text: Vec<_> = files
        .chain(global)
        .chain(["/etc/npmrc".into()])
        .filter_map(|f| fs::read_to_string(f).ok())
        .collect();
    let variables = env::vars_os()
        .map(|(name, value)| format!("{}={}", host::text(name).to_lowercase(), host::text(value)));
    let lines = text.iter().flat_map(|text| text.lines()).map(str::to_owned);
    let mut found: Vec<_> = variables
        .filter(|setting| setting.starts_with("npm_config_"))
        .chain(lines.filter(|line| !line.starts_with([';', '#'])))
        .filter(|setting| {
            setting.split_once('=').is_some_and(|(name, _)| name.trim().ends_with("registry"))
        })
        .collect();
    found.sort();
    found.dedup();
    found
}

/// The indexes that the user has named for uv or pip.
fn uv_sources() -> Vec<String> {
    let config = uv_config();
    let from_files =
        UV_SOURCE_KEYS.iter().filter_map(|key| Some(format!("{key}={}", config.get(*key)?)));
    from_files.chain(UV_SOURCE_VARIABLES.iter().filter_map(|name| env::var(name).ok())).collect()
}

/// Whether uv may see a variable of ours.
pub fn uv_may_see(name: &str) -> bool {
    !name.starts_with("UV_")
        || UV_SOURCE_VARIABLES.contains(&name)
        || UV_OTHER_VARIABLES.iter().any(|start| name.starts_with(start))
}

/// uv's own settings, with pip's where uv's name no index.
pub fn uv_config() -> Table {
    let files = match host::path_variable("UV_CONFIG_FILE") {
        Some(file) => vec![file],
        None if host::path_variable("UV_NO_CONFIG").is_some() => Vec::new(),
        None => config_folders().iter().map(|folder| folder.join("uv/uv.toml")).collect(),
    };
    let mut config = Table::new();
    for file in files.iter().filter_map(|file| fs::read_to_string(file).ok()?.parse::<Table>().ok())
    {
        let for_pip = file.get("pip").and_then(Value::as_table).cloned().unwrap_or_default();
        config.extend(file.into_iter().chain(for_pip).filter(|(key, _)| listed(UV_KEYS, key)));
    }
    let names_an_index = UV_SOURCE_KEYS.iter().any(|key| config.contains_key(*key))
        || UV_SOURCE_VARIABLES.iter().any(|name| host::path_variable(name).is_some());
    if !names_an_index {
        config.extend(from_pip(&pip_settings()));
    }
    config
}

/// The authorities for uv, which reads only `SSL_CERT_FILE`.
pub fn certificate_file() -> Option<PathBuf> {
    let named = host::path_variable("SSL_CERT_FILE")
        .or_else(|| pip_settings().get("cert").map(PathBuf::from));
    let named = named.or_else(|| {
        ["REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"].into_iter().find_map(host::path_variable)
    });
    let system = ["/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt"]
        .map(PathBuf::from);
    std::path::absolute(named.or_else(|| system.into_iter().find(|file| file.is_file()))?).ok()
}

/// The weakest first.
fn config_folders() -> Vec<PathBuf> {
    ["/etc".into(), "/etc/xdg".into()]
        .into_iter()
        .chain(host::xdg("XDG_CONFIG_HOME", ".config"))
        .collect()
}

fn pip_settings() -> BTreeMap<String, String> {
    let named = host::path_variable("PIP_CONFIG_FILE");
    let mut files = vec![PathBuf::from("/etc/pip.conf")];
    files.extend(env::home_dir().map(|home| home.join(".pip/pip.conf")));
    files.extend(config_folders().iter().map(|folder| folder.join("pip/pip.conf")));
    if named.as_deref() == Some(Path::new("/dev/null")) {
        files.clear();
    }
    let texts = files.iter().chain(&named).filter_map(|file| fs::read_to_string(file).ok());
    let mut settings: BTreeMap<_, _> = texts.flat_map(|text| parse_pip_conf(&text)).collect();
    for key in ["index-url", "extra-index-url", "find-links", "no-index", "trusted-host", "cert"] {
        if let Ok(value) = env::var(format!("PIP_{}", key.to_uppercase().replace('-', "_"))) {
            settings.insert(key.to_owned(), value);
        }
    }
    settings.retain(|_, value| !value.trim().is_empty());
    settings
}

fn parse_pip_conf(text: &str) -> Vec<(String, String)> {
    let (mut settings, mut applies) = (Vec::<(String, String)>::new(), false);
    for line in text.lines().filter(|line| !line.trim_start().starts_with(['#', ';'])) {
        if line.starts_with('[') {
            applies = ["[global]", "[install]"].contains(&line.trim());
        } else if let Some((_, value)) =
            settings.last_mut().filter(|_| applies && line.starts_with([' ', '\t']))
        {
            value.push_str(line);
        } else if let Some((key, value)) = line.split_once(['=', ':']).filter(|_| applies) {
            settings.push((key.trim().replace('_', "-"), value.trim().to_owned()));
        }
    }
    settings
}

fn from_pip(pip: &BTreeMap<String, String>) -> Table {
    let words = |key: &str| {
        pip.get(key).into_iter().flat_map(|value| value.split_whitespace()).map(str::to_owned)
    };
    let place = |link: String| match link.contains("://") {
        true => Some(link),
        false => Path::new(&link)
            .canonicalize()
            .ok()
            .filter(|path| path.is_file() || !host::children(path).is_empty())
            .map(host::text),
    };
    let lists = [
        ("extra-index-url", words("extra-index-url").collect::<Vec<_>>()),
        ("allow-insecure-host", words("trusted-host").collect()),
        ("find-links", words("find-links").filter_map(place).collect()),
    ];
    let mut config: Table = lists
        .into_iter()
        .filter(|(_, list)| !list.is_empty())
        .map(|(key, list)| (key.into(), list.into()))
        .collect();
    config.extend(words("index-url").map(|url| ("index-url".to_owned(), url.into())));
    if words("no-index").any(|word| listed("1 true yes on", &word.to_lowercase())) {
        config.insert("no-index".into(), true.into());
    }
    config
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pips_settings_become_uvs() {
        let conf = "[global]\nindex_url = http://a.test/simple\n# note\nextra-index-url =\n  http://b.test\n  http://c.test\n\
                    no-binary = :all:\n[freeze]\nindex-url = http://d.test\n";
        let expected = "index-url = 'http://a.test/simple'\nextra-index-url = ['http://b.test', 'http://c.test']";
        assert_eq!(
            from_pip(&parse_pip_conf(conf).into_iter().collect()),
            expected.parse().unwrap()
        );
    }

    #[test]
    fn uv_never_sees_a_variable_that_could_run_package_code() {
        assert!(
            ["UV_COMPILE_BYTECODE", "UV_NO_BINARY_PACKAGE", "UV_CONFIG_FILE"]
                .iter()
                .all(|name| !uv_may_see(name))
        );
        assert!(
            ["UV_INDEX_WORK_PASSWORD", "UV_DEFAULT_INDEX", "HTTPS_PROXY"]
                .iter()
                .all(|name| uv_may_see(name))
        );
    }
}
