//! What a setting is for, and a value for it that works in the sandbox and leads nowhere real.

use verdict_record::WORKSPACE;
use verdict_text::{Words, listed, names_a_secret, pattern};

pub const DATA_FOLDER: &str = "{workspace}/data";
pub const DUMMY: &str = "dummy-not-a-real-value";
/// The `.invalid` domain never resolves.
pub(crate) const NOWHERE: &str = "service.invalid";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// A place to work in, an allow-list, or the choice of stdio: without it a server may do nothing.
    Enables,
    /// A key, an address or a file of settings, which we can only make up.
    Connects,
    Tunes,
    /// It switches features off or safeguards off, so the grade would be of another server.
    Alters,
}

pub fn is_dummy(value: &str) -> bool {
    value.contains(DUMMY) || value.contains(NOWHERE)
}

/// True for a value that cannot do a real one's work: a dummy, or a file that is not there.
pub fn is_stand_in(value: &str) -> bool {
    is_dummy(value) || pattern!(r"\{workspace\}/(?:given|config|store)\.").is_match(value)
}

/// The purpose of a flag or variable (a positional argument has no name), and the value to give it.
pub fn adapt(name: &str, example: &str) -> (Purpose, String) {
    let words = Words::of(name);
    let kept = |purpose| (purpose, example.to_owned());
    let is_switch = listed("true false 1 0 yes no on off", &example.to_lowercase());
    if let Some(scheme) = pattern!(r"^([a-z][a-z0-9+]*)://").captures(example) {
        return match &scheme[1] {
            "file" => (Purpose::Enables, "file://{workspace}".to_owned()),
            scheme if scheme.starts_with("sqlite") => {
                (Purpose::Enables, format!("{scheme}:///{{workspace}}/sample.db"))
            }
            scheme => (Purpose::Connects, address(scheme)),
        };
    }
    if alters(&words) || (example.is_empty() && words.any("use enable enabled")) {
        return kept(Purpose::Alters);
    }
    if example == "stdio" {
        return kept(Purpose::Enables);
    }
    if names_a_secret(name) && !is_switch && example.parse::<u32>().is_err() {
        let value = if example.starts_with("{\"") { "{}" } else { DUMMY };
        return (Purpose::Connects, value.to_owned());
    }
    // A placeholder such as `<path-to-db>` or `YOUR_TOKEN` names its own meaning.
    let is_placeholder = example.is_empty()
        || pattern!(r"(?i-u)^[<\[]|\$\{|\{[a-z_]+\}|^\$[a-z]|your|xxx|\.\.\.|\*\*\*")
            .is_match(example);
    let meaning = if is_placeholder { words.joined(&Words::of(example)) } else { words.clone() };
    let looks_like_a_path = pattern!(
        r"^<?(?:~|\.{1,2}$|\.{0,2}/|[A-Za-z]:[\\/]|\$\{?(?:HOME|PWD|workspace|userHome))|path[/-]to|\.(?:db|sqlite3?|jsonl?|ya?ml|toml|csv)>?$"
    );
    if !is_switch
        && (looks_like_a_path.is_match(example)
            || (names_a_place(&meaning) && example.parse::<f64>().is_err()))
    {
        return place(&meaning, example);
    }
    if meaning.any("url uri endpoint dsn")
        || meaning.contains_phrase(&Words::of("connection string"))
    {
        let known =
            ["postgres", "mysql", "redis", "mongodb"].into_iter().find(|kind| meaning.has(kind));
        let scheme =
            known.unwrap_or(if meaning.any("database db dsn") { "postgresql" } else { "https" });
        return (Purpose::Connects, address(scheme));
    }
    if meaning.ends_in("host hostname domain server") {
        return (Purpose::Connects, NOWHERE.to_owned());
    }
    if is_placeholder {
        let value = match meaning.head() {
            "transport" => "stdio".to_owned(),
            "port" => "8080".to_owned(),
            "timezone" | "tz" => "UTC".to_owned(),
            "email" => format!("nobody@{NOWHERE}"),
            "command" if meaning.any("allow allowed") => "ls,cat,echo,pwd".to_owned(),
            _ => DUMMY.to_owned(),
        };
        return (Purpose::Connects, value);
    }
    let allows = words.any("allow allowed allowlist whitelist") && !is_switch;
    match (allows, listed("all *", example)) {
        (true, true) => kept(Purpose::Alters),
        (true, false) => kept(Purpose::Enables),
        _ => kept(Purpose::Tunes),
    }
}

/// A value for a setting of which only a placeholder or a URL's scheme is known.
pub fn made_up(name: &str, placeholder: &str) -> String {
    match adapt(name, placeholder) {
        (Purpose::Alters, _) => DUMMY.to_owned(),
        (_, value) => value,
    }
}

/// A value for a required setting of which only the name is known.
pub fn made_up_for(name: &str, is_secret: bool) -> String {
    match made_up(name, "<value>") {
        value if is_secret && !is_dummy(&value) => DUMMY.to_owned(),
        value => value,
    }
}

/// The place in the workspace that does the work of a path of the user's, with none of its name.
/// None for a program or a certificate, which nothing there can stand for.
pub fn place_like(name: &str, path: &str, is_folder: bool) -> Option<String> {
    let last = path.rsplit(['/', '\\']).next().unwrap_or_default();
    let file = pattern!(r"^(.+)\.([a-z][a-z0-9]{0,6})$").captures(last).filter(|_| !is_folder);
    let (meaning, example) = match file {
        Some(file) => (format!("{name} {}", &file[1]), format!("given.{}", &file[2])),
        None => (format!("{name} {}", if is_folder { "folder" } else { "" }), String::new()),
    };
    let (purpose, value) = place(&Words::of(&meaning), &example);
    (purpose != Purpose::Alters).then_some(value)
}

pub fn is_for_a_place(name: &str) -> bool {
    Words::of(name).ends_in("path dir directory folder file") && !is_for_a_route(name)
}

/// True for the path of a URL, which only looks like a file's.
pub fn is_for_a_route(name: &str) -> bool {
    Words::of(name).any("endpoint route url http sse")
}

/// The purpose of a flag that takes no value, or of a subcommand.
pub fn purpose_of_switch(word: &str) -> Purpose {
    let words = Words::of(word);
    if alters(&words) {
        Purpose::Alters
    } else if words.only("stdio mcp serve server start run headless") {
        Purpose::Enables
    } else {
        Purpose::Tunes
    }
}

/// Whether a flag's name alone says that it takes no value.
pub fn is_a_switch(flag: &str) -> bool {
    let words = Words::of(flag);
    purpose_of_switch(flag) == Purpose::Enables
        || words
            .iter()
            .next()
            .is_some_and(|first| listed("no enable disable use with without skip", first))
        || words.ends_in(
            "stdio sse http only readonly verbose debug quiet silent local headless isolated",
        )
}

pub fn is_on_the_authors_machine(path: &str) -> bool {
    pattern!(r"^(?:~|/(?:Users|home)/|[A-Za-z]:[\\/])|path/to").is_match(path)
}

fn alters(words: &Words) -> bool {
    words.any("readonly only disable disabled no exclude excluded deny block blocked skip ignore hide minimal lite slim safe restrict restricted dry mock demo")
        || words.any("toolset category preset feature unsafe insecure dangerous dangerously unrestricted yolo all")
        || words.ends_in("tool")
}

fn names_a_place(words: &Words) -> bool {
    words.ends_in("path dir directory folder file root workspace vault")
        || (words.any("path dir directory folder") && words.len() > 2 && words.any("to your"))
}

fn address(scheme: &str) -> String {
    match scheme {
        "http" | "https" | "ws" | "wss" => format!("{scheme}://{NOWHERE}"),
        "redis" | "rediss" => format!("{scheme}://{NOWHERE}/0"),
        _ => format!("{scheme}://dummy:dummy@{NOWHERE}/sample"),
    }
}

fn place(meaning: &Words, example: &str) -> (Purpose, String) {
    let file = pattern!(r"([A-Za-z0-9_-]+)\.([a-z][a-z0-9]{0,6})[>}\]]?$").captures(example);
    let part = |at| file.as_ref().map_or("", |file| &file[at]);
    let (meaning, extension) = (meaning.joined(&Words::of(part(1))), part(2));
    let inside = |name: &str| format!("{{workspace}}/{name}");
    let own_name = file.as_ref().map(|file| format!("{}.{extension}", &file[1]));
    let is_folder = meaning.any("dir directory folder root") && extension.is_empty();
    if meaning.any("bin binary executable exe python node chrome browser java cert ca")
        || example.contains("/bin/")
    {
        return (Purpose::Alters, example.to_owned());
    }
    if meaning
        .any("config configuration setting credential key token secret env account auth kubeconfig")
        && !is_folder
    {
        return (Purpose::Connects, inside(own_name.as_deref().unwrap_or("config.json")));
    }
    let is_own_store =
        meaning.any("memory state cache log storage store history output session data");
    let value = if listed("db sqlite sqlite3", extension)
        || (extension.is_empty() && !is_folder && meaning.any("db sqlite database"))
    {
        inside("sample.db")
    } else if meaning.any("openapi swagger spec") {
        inside("openapi.json")
    } else if listed("duckdb csv xlsx docx pptx pdf parquet ipynb ics sql xml html png", extension)
        || (!is_own_store && listed("json yaml toml md txt", extension))
    {
        inside(&format!("sample.{extension}"))
    } else if let Some(name) = own_name {
        inside(&name)
    } else if meaning.has("file") && is_own_store && !is_folder {
        inside("store.json")
    } else if is_own_store && !meaning.any("allow allowed root") {
        DATA_FOLDER.to_owned()
    } else {
        "{workspace}".to_owned()
    };
    (if meaning.has("log") { Purpose::Tunes } else { Purpose::Enables }, value)
}

pub fn expanded(text: &str) -> String {
    text.replace("{workspace}", WORKSPACE)
}

#[cfg(test)]
mod tests {
    use super::Purpose::*;
    use super::*;

    #[test]
    fn examples_become_values_that_work_here_and_lead_nowhere() {
        for (name, example, purpose, value) in [
            ("", "/Users/me/Desktop", Enables, "{workspace}"),
            ("", "C:\\Users\\me", Enables, "{workspace}"),
            ("", "${workspaceFolder}", Enables, "{workspace}"),
            ("", "<path-to-your-database.db>", Enables, "{workspace}/sample.db"),
            ("--repository", "path/to/git/repo", Enables, "{workspace}"),
            ("--db-path", "${input:db_path}", Enables, "{workspace}/sample.db"),
            ("ALLOWED_DIR", "</your/desired/dir>", Enables, "{workspace}"),
            ("DATA_DIR", "some-data", Enables, DATA_FOLDER),
            ("MEMORY_FILE_PATH", "/a/memory.json", Enables, "{workspace}/memory.json"),
            ("ALLOW_COMMANDS", "ls,cat", Enables, "ls,cat"),
            ("ALLOW_COMMANDS", "all", Alters, "all"),
            ("READ_ONLY", "true", Alters, "true"),
            ("--enabled-tools", "a,b", Alters, "a,b"),
            ("ACME_API_KEY", "sk-12345", Connects, DUMMY),
            ("BASE", "https://api.example.com/v1", Connects, "https://service.invalid"),
            ("DB_HOST", "10.0.0.1", Connects, NOWHERE),
            ("LOG_LEVEL", "ERROR", Tunes, "ERROR"),
        ] {
            assert_eq!(adapt(name, example), (purpose, value.to_owned()), "{name} {example}");
        }
    }
}
