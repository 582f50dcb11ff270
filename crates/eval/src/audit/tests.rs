use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use verdict_provision::target::Target;
use verdict_report::MAX_FILE_BYTES;

use super::*;

/// Each client's sample, a place where the client keeps it, and what it holds.
pub(super) const SAMPLES: [(&str, &str, &str); 16] = [
    (
        "opencode.jsonc",
        ".config/opencode/opencode.jsonc",
        "notes npm:example-notes; clock npm:example-clock (disabled); docs https://docs.example.com/mcp",
    ),
    ("amp.json", ".config/amp/settings.json", "notes pypi:example-notes"),
    ("single.json", ".lmstudio/mcp.json", "mcp npm:example-notes"),
    (
        "fragment.json",
        ".claude/plugins/cache/shop/notes/1.0.0/.mcp.json",
        "notes pypi:example-notes",
    ),
    (
        "wrappers.json",
        ".kiro/settings/mcp.json",
        "windows pypi:example-a; added pypi:example-b; deno npm:example-c; dotenv npm:example-d",
    ),
    (
        "claude-desktop.json",
        "Library/Application Support/Claude/claude_desktop_config.json",
        "files npm:@example/files@1.2.3; bridge https://mcp.example.com/sse",
    ),
    (
        "claude-code.json",
        ".claude.json",
        "api https://api.example.com/mcp; git pypi:example-git; old npm:example-old (disabled)",
    ),
    ("cursor.json", "project/.cursor/mcp.json", "búsqueda 検索 npm:example-search@latest"),
    (
        "vscode.json",
        "AppData/Roaming/Code/User/mcp.json",
        "issues -- docker run example/issues:1.0 (not run); notes pypi:example-notes",
    ),
    ("windsurf.json", ".codeium/windsurf/mcp_config.json", "docs https://docs.example.com/mcp"),
    (
        "zed.json",
        ".config/zed/settings.json",
        "newer npm:example-newer; older pypi:example-older==2.0; extension  (not run)",
    ),
    (
        "codex.toml",
        ".codex/config.toml",
        "diseño https://design.example.com/mcp (disabled); time pypi:example-time==1.0",
    ),
    (
        "gemini.json",
        "project/.gemini/settings.json",
        "stream https://stream.example.com/mcp (disabled); db npm:example-db",
    ),
    (
        "cline.json",
        ".config/Code/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json",
        "maps https://maps.example.com/mcp; weather npm:example-weather (disabled)",
    ),
    (
        "continue.yaml",
        ".continue/config.yaml",
        "Base de données npm:example-sqlite; example/block  (not run)",
    ),
    (
        "goose.yaml",
        ".config/goose/config.yaml",
        "fetch pypi:example-fetch; wiki https://wiki.example.com/mcp",
    ),
];

pub(super) fn sample(name: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/configs").join(name))
        .unwrap()
}

struct Home(tempfile::TempDir);

impl Home {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn write(&self, place: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.path().join(place);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    fn surroundings(&self) -> Surroundings {
        let variables = [("REAL_TOKEN", "private-real"), ("REGION", "north")];
        Surroundings {
            home: Some(self.0.path().to_owned()),
            folder: self.0.path().join("project"),
            variables: variables.map(|(name, value)| (name.into(), value.into())).into(),
        }
    }

    fn read(&self, place: &str, bytes: impl AsRef<[u8]>) -> Audit {
        Audit::read(&[self.write(place, bytes)], &self.surroundings(), MAX_FILE_BYTES)
    }

    fn server(&self, entry: Value) -> Server {
        let config = json!({"mcpServers": {"a": entry}}).to_string();
        self.read("project/.mcp.json", config).servers.remove(0)
    }
}

fn sorted(list: &str) -> Vec<String> {
    let mut lines: Vec<_> = list.split("; ").map(str::to_owned).collect();
    lines.sort();
    lines
}

fn found(audit: &Audit) -> Vec<String> {
    let line = |server: &Server| {
        let state = match server.state {
            State::Disabled => " (disabled)",
            State::NotRun(_) => " (not run)",
            _ => "",
        };
        format!("{} {}{state}", server.entries[0].name, server.target.as_deref().unwrap_or(""))
    };
    sorted(&audit.servers.iter().map(line).collect::<Vec<_>>().join("; "))
}

#[test]
fn each_clients_sample_is_found_in_its_place_and_read() {
    for (name, place, servers) in SAMPLES {
        let home = Home::new();
        let path = home.write(place, sample(name));
        assert_eq!(home.surroundings().configs(), [path], "{name}");
        let audit = home.read(place, sample(name));
        assert_eq!(found(&audit), sorted(servers), "{name}");
        for job in audit.servers.iter().filter_map(|server| server.job.as_ref()) {
            let is_remote = matches!(job.invocation.target, Target::Remote { .. });
            let given = format!("{job:?}").replace("private/zone", "").replace("private-agent", "");
            assert!(is_remote || !given.contains("private"), "{given}");
        }
    }
}

#[test]
fn a_file_reads_alike_however_it_was_saved_or_named() {
    let home = Home::new();
    for (name, _, servers) in SAMPLES {
        let text = sample(name).replace('\n', "\r\n");
        let marked = format!("\u{feff}{text}");
        let utf16: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for (name, bytes) in [(name, marked.as_bytes()), (name, &utf16), ("copia ñ", text.as_ref())]
        {
            // A file that is one bare entry gives it its name.
            let stem = name.trim_end_matches(".json");
            let servers = servers.replace("mcp npm:", &format!("{stem} npm:"));
            assert_eq!(found(&home.read(name, bytes)), sorted(&servers), "{name}");
        }
    }
}

#[test]
fn the_windows_home_is_searched_under_wsl() {
    let home = Home::new();
    let path = home.write("c/Users/me/AppData/Roaming/Claude/claude_desktop_config.json", "{}");
    let mut surroundings = home.surroundings();
    let apps = home.0.path().join("c/Users/me/AppData/Local/Microsoft/WindowsApps");
    surroundings.variables.insert("PATH".into(), format!("/usr/bin:{}", apps.display()));
    assert_eq!(surroundings.configs(), [path]);
}

#[test]
fn every_layout_is_read_among_other_settings() {
    let servers = r#"{"//": "a remark", "a": {"command": "npx -y a@1"}, /* gone */ }"#;
    for layout in [
        r#"{"theme": 1, "mcpServers": @, "tips": {}}"#,
        r#"{"servers": @}"#,
        "// settings\n{\"editor.tabSize\": 2, \"mcp\": {\"servers\": @}}",
        r#"{"mcp.servers": @}"#,
        r#"{"folders": [], "settings": {"mcp": {"servers": @}}}"#,
        "@",
    ] {
        assert_eq!(found(&Home::new().read("a.json", layout.replace('@', servers))), ["a npm:a@1"]);
    }
}

#[test]
fn wrappers_are_taken_off() {
    for (line, target) in [
        (json!(["env", "A_B=1", "npx", "-y", "a"]), "npm:a"),
        (json!(["env", "S3_KEY=private", "T=1", "no_proxy=", "npx", "a"]), "npm:a"),
        (json!(["cmd", "/c", r#"set KEY=private&& set "B=c d" && npx -y a"#]), "npm:a"),
        (json!(["cmd", "/c", "cd", "/d", r"C:\private", "&&", "uvx", "a"]), "pypi:a"),
        (json!(["/bin/bash", "-lc", "cd /tmp && KEY=x exec uvx a"]), "pypi:a"),
        (json!(["wsl.exe", "-d", "Debian", "--", "npx", "a"]), "npm:a"),
        (json!([r"cmd /c npx -y a C:\Users\private"]), "npm:a"),
        (json!([r"C:\Program Files\nodejs\node.exe", r"D:\a\b.js"]), "-- node /mnt/d/a/b.js"),
        (
            json!(["uv", "--directory", "/a", "run", "b", "c"]),
            "-- uv --directory /a run b '{value}'",
        ),
        (
            json!(["python3", "-m", "a", "--key=b", "~"]),
            "-- python3 -m a '--key={secret}' '{workspace}'",
        ),
        (json!(["https://a.example/?key=private"]), "-- '{value}'"),
        (json!(["node", "--env-file", ".env", "-e", "private"]), "-- node -e '{value}'"),
    ] {
        assert_eq!(Home::new().server(json!({"command": line})).target.unwrap(), target);
    }
}

#[test]
fn folders_become_the_workspace_and_secrets_markers() {
    let home = Home::new();
    home.write("project/docs/a", "");
    home.write("my.app/a", "");
    let args = "-y a ~/my.app docs --db ~/private.sqlite --token private --mode=fast \
        --url https://private.lan/x 1f3a9c0b7d2e4f6a8b0c --config {\"apiKey\":\"private\"}";
    let env =
        json!({"KEY": "${REAL_TOKEN}", "ZONE": "${REGION}", "PATH": "/private", "MAX_TOKENS": 9});
    let args: Vec<_> = args.split(' ').collect();
    let job = home.server(json!({"command": "npx", "args": args, "env": env})).job.unwrap();
    let marked = |text: String| {
        verdict_text::pattern!(r"dummy-not-a-real-value-\w{8}")
            .replace_all(&text, "MARK")
            .into_owned()
    };
    assert_eq!(
        marked(job.invocation.args.join(" ")),
        "{workspace} --db {workspace}/sample.db --token MARK --mode=fast \
            --url https://service.invalid MARK --config {\"apiKey\":\"MARK\"}"
    );
    assert_eq!(
        marked(json!(job.env).to_string()),
        r#"{"KEY":"MARK","MAX_TOKENS":"9","ZONE":"north"}"#
    );
    assert!(job.has_stand_ins);
}

#[test]
fn each_secret_has_a_marker_of_its_own() {
    let args = ["a", "--token", "private-one", "--token", "private-two", "--secret", "/private+3"];
    let server = Home::new().server(json!({"command": "npx", "args": args}));
    let restored = |word: &String| {
        let secret = server.secrets.0.iter().find(|(marker, _)| marker == word);
        secret.map_or(word, |(_, secret)| secret).clone()
    };
    let given = &server.job.as_ref().unwrap().invocation.args;
    assert!(!given.concat().contains("private"), "{given:?}");
    assert_eq!(given.iter().map(restored).collect::<Vec<_>>(), args[1..]);
}

#[test]
fn a_local_server_sees_only_the_folder_of_its_code() {
    let home = Home::new();
    home.write("project/server.js", "");
    home.write("code/package.json", "{}");
    home.write("code/dist/index.js", "");
    for (line, expected) in [
        ("node server.js", home.0.path().join("project")),
        ("node ${userHome}/code/dist/index.js", home.0.path().join("code")),
        ("python3 -m installed", PathBuf::new()),
        ("some-server .", PathBuf::new()),
    ] {
        let target = home.server(json!({"command": line})).job.unwrap().invocation.target;
        assert!(
            matches!(&target, Target::Local { folder, .. } if *folder == expected),
            "{target:?}"
        );
    }
}

#[test]
fn a_remote_entry_keeps_its_headers_for_when_it_is_asked_for() {
    let home = Home::new();
    let args = ["mcp-remote", "https://a.example/mcp", "--header", "Authorization:${AUTH}"];
    let env = json!({"AUTH": "Bearer ${REAL_TOKEN}"});
    let job = home.server(json!({"command": "npx", "args": args, "env": env})).job.unwrap();
    assert_eq!(job.headers, [("Authorization".to_owned(), "Bearer private-real".to_owned())]);
    let unset = home.server(json!({"url": "https://a.example", "headers": {"A": "${input:key}"}}));
    assert!(matches!(unset.state, State::NotRun(reason) if reason.contains("input:key")));
}

#[test]
fn entries_that_differ_only_in_what_is_replaced_are_one_server() {
    let entry = |folder, key, mode| json!({"command": "npx", "args": ["a", folder], "env": {"API_KEY": key, "MODE": mode}});
    let servers = json!({"mcpServers": {
        "a": entry("/one", "first", "x"), "b": entry("/two", "second", "x"), "c": entry("/one", "first", "y"),
    }});
    let audit = Home::new().read("a.json", servers.to_string());
    assert_eq!(audit.servers.iter().map(|s| s.entries.len()).collect::<Vec<_>>(), [2, 1]);
}

#[test]
fn a_bad_entry_gets_a_reason_without_its_values() {
    for (entry, cause) in [
        (json!("private"), "not a table"),
        (json!({"args": ["private"]}), "neither"),
        (json!({"command": "npx", "args": [{"private": 1}]}), "`args`"),
        (json!({"command": "npx", "env": "private"}), "`env`"),
        (json!({"command": "npx a 'private"}), "unclosed quote"),
        (json!({"command": "npx", "args": ["private!"]}), "not an npm package name"),
        (json!({"command": "npx --registry https://private a"}), "another registry"),
        (
            json!({"command": "npx a", "env": {"npm_config_registry": "private"}}),
            "another registry",
        ),
        (json!({"command": "npx tsx /private/a.ts"}), "script of yours"),
        (json!({"command": "sh", "args": ["-c", "private | a"]}), "shell script"),
        (json!({"url": "private"}), "not valid"),
    ] {
        let Server { state: State::NotRun(reason), target, .. } = Home::new().server(entry) else {
            panic!("{cause}: it would run")
        };
        assert!(reason.contains(cause), "{reason}");
        assert!(!format!("{reason} {target:?}").contains("private"), "{reason} {target:?}");
    }
}

#[test]
fn an_unreadable_file_gets_its_name_line_and_cause_and_is_not_quoted() {
    for (name, text) in [
        ("a.json", "{\n\"a\": private}"),
        ("a.json", "{\"a\": \"private\"\n\"b\": 1}"),
        ("a.toml", "a = 1\nb = private"),
        ("a.toml", "a = 1\nb = \"private"),
        ("a.yaml", "a: 1\nb: private: private"),
        ("a.yaml", "a: 1\nb: *private"),
        ("a.yaml", "a: 1\nb: !!int private"),
    ] {
        let error = Home::new().read(name, text).unreadable[0].to_string();
        let (_, cause) = error.split_once(&format!("{name}: line 2, column ")).expect(&error);
        assert!(cause.len() > 10 && !cause.contains("private"), "{error}");
    }
}
