use std::path::Path;

use super::*;

fn command(line: &str) -> Result<Invocation, TargetError> {
    Invocation::parse(None, &shlex::split(line).unwrap(), Path::new("/nowhere"))
}

fn target(text: &str) -> Result<Invocation, TargetError> {
    Invocation::parse(Some(text), &[], Path::new("/nowhere"))
}

#[test]
fn targets_display_as_check_takes_them() {
    for (text, shown) in [
        ("npm:a", "npm:a"),
        ("npm:@s/a@1.2.3", "npm:@s/a@1.2.3"),
        ("npm:a@next", "npm:a@next"),
        ("npm:a@^1.2", "npm:a@^1.2"),
        ("PyPI:a.b@1.0", "pypi:a.b==1.0"),
        ("pypi:a[x, y]==1.0rc1", "pypi:a[x,y]==1.0rc1"),
        ("pypi:a>=1,<2", "pypi:a>=1,<2"),
        ("pypi:a@latest", "pypi:a"),
        ("pkg:npm/%40s/a@1.2.3", "npm:@s/a@1.2.3"),
        ("pkg:npm/@s/a", "npm:@s/a"),
        ("pkg:pypi/some-name@1.2", "pypi:some-name==1.2"),
        ("npx -y a@1", "npm:a@1"),
        ("node 'my server.js'", "-- node 'my server.js'"),
    ] {
        let parsed = target(text).unwrap();
        assert_eq!(parsed.target.to_string(), shown);
        assert_eq!(target(shown).unwrap(), parsed, "{shown} reads back");
    }
}

#[test]
fn launcher_lines_are_packages() {
    for (line, shown, bin, args) in [
        ("npx -y @s/a@1 /data -y", "npm:@s/a@1", None, "/data -y"),
        ("/opt/node/bin/npx --loglevel error --yes a", "npm:a", None, ""),
        ("npx --package=a@2 serve --stdio", "npm:a@2", Some("serve"), "--stdio"),
        ("npm exec --yes -- a x", "npm:a", None, "x"),
        ("npm exec a -- --x", "npm:a", None, "--x"),
        ("cmd /c npx -y a", "npm:a", None, ""),
        ("cmd.exe /d /C 'npx -y a b'", "npm:a", None, "b"),
        (r"'C:\Program Files\nodejs\npx.cmd' a", "npm:a", None, ""),
        ("bunx --bun a", "npm:a", None, ""),
        ("pnpm --silent dlx a", "npm:a", None, ""),
        ("'npx -y a' b", "npm:a", None, "b"),
        ("uvx a@latest --x", "pypi:a", None, "--x"),
        ("uvx -q --from 'a[cli]==1' serve", "pypi:a[cli]==1", Some("serve"), ""),
        ("uv tool run a==2", "pypi:a==2", None, ""),
        ("pipx run --spec a==1 b c", "pypi:a==1", Some("b"), "c"),
        ("uv run server.py", "-- uv run server.py", None, ""),
        ("npm run start", "-- npm run start", None, ""),
    ] {
        let parsed = command(line).unwrap();
        let got = (parsed.target.to_string(), parsed.bin.as_deref(), parsed.args.join(" "));
        assert_eq!(got, (shown.to_owned(), bin, args.to_owned()), "{line}");
    }
}

#[test]
fn uvx_keeps_its_python_and_extra_packages() {
    let parsed = command("uvx -p 3.12 --with 'mcp>=1,<2,b[x,y]' --with=c a").unwrap();
    assert_eq!(parsed.python.as_deref(), Some("3.12"));
    assert_eq!(parsed.with, ["mcp>=1,<2", "b[x,y]", "c"]);
}

#[test]
fn npx_prefers_the_projects_own_program() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir_all(folder.path().join("node_modules/.bin")).unwrap();
    std::fs::write(folder.path().join("node_modules/.bin/runner"), "").unwrap();
    let parsed = Invocation::parse(Some("npx runner a.ts"), &[], folder.path()).unwrap();
    assert_eq!(parsed.target.to_string(), "-- node_modules/.bin/runner a.ts");
}

#[test]
fn nothing_can_act_as_an_option_a_path_or_a_url() {
    for text in [
        "npm:",
        "npm:--global",
        "npm:../a",
        "npm:user/repo",
        "npm:a.tgz",
        "npm:a@file:..",
        "npm:a@..",
        "npm:a@b.tgz",
        "npm:a@user/repo",
        "npm:a@",
        "npm:@s/../a",
        "npm:a@npm:b",
        "pypi:-e",
        "pypi:.",
        "pypi:a.whl",
        "pypi:a @ file:///a",
        "pypi:a==1\n-e .",
        "pypi:a[-e]",
        "pypi:a==",
        "pypi:a;b",
        "pkg:npm/..%2Fa",
        "pkg:cargo/a",
        "uvx --with ./a b",
        "uvx --from git+ssh://host/a b",
        "npx .",
        "npx -y",
        "npx --registry x a",
        "",
        "a 'b",
    ] {
        assert!(target(text).is_err(), "{text:?} was accepted");
    }
    assert!(is_requirement("a>=1; python_version < '3.11'"));
    assert!(!is_requirement("a; os_name == 'posix' --no-binary a"));
}

#[test]
fn a_mistyped_target_gets_a_suggestion() {
    for (text, hint) in [
        ("nmp:a", "did you mean `npm:a`?"),
        ("pip:a==1", "did you mean `pypi:a==1`?"),
        ("@s/a", "did you mean `npm:@s/a`?"),
        ("a", "did you mean `npm:a` or `pypi:a`?"),
        ("npm:a==1.0.0", "did you mean `npm:a@1.0.0`?"),
        ("npm:s/a", "did you mean `npm:@s/a`?"),
        ("pypi:@s/a", "did you mean `npm:@s/a`?"),
    ] {
        assert_eq!(target(text).unwrap_err().hint(), Some(hint), "{text}");
    }
    assert!(!target("npm:\u{1b}[2J").unwrap_err().to_string().contains('\u{1b}'));
}

fn manifest(document: serde_json::Value) -> Result<Invocation, TargetError> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("server.json"), document.to_string()).unwrap();
    Invocation::parse(Some("server.json"), &[], folder.path())
}

#[test]
fn a_server_json_stands_for_the_best_thing_in_it_that_can_run() {
    use serde_json::json;
    let image = json!({"registryType": "oci", "identifier": "a/b:1"});
    let serving = json!({
        "registryType": "npm", "identifier": "a", "version": "1.0.0",
        "transport": {"type": "streamable-http", "url": "http://{host}:{port}/rpc"},
        "packageArguments": [{"type": "named", "name": "--port", "default": "3001"}],
    });
    let plain = json!({"registry_name": "pypi", "name": "b", "version": "2.0"});
    let remotes = json!([{
        "type": "sse", "url": "https://{zone}.example/sse", "variables": {"zone": {"default": "eu"}},
        "headers": [{"name": "A", "value": "b"}, {"name": "Key", "value": "Bearer {key}"}],
    }]);
    let read = |packages| manifest(json!({"packages": packages, "remotes": remotes})).unwrap();
    assert_eq!(read(json!([image, serving, plain])).target.to_string(), "pypi:b==2.0");
    let over_http = read(json!([image, serving]));
    assert_eq!(over_http.target.to_string(), "npm:a@1.0.0");
    assert_eq!(over_http.manifest.unwrap().endpoint().unwrap(), "http://localhost:3001/rpc");
    let remote = read(json!([image]));
    assert_eq!(remote.target.to_string(), "https://eu.example/sse");
    assert_eq!(remote.headers, [("A".to_owned(), "b".to_owned())]);

    for refused in [
        json!({"registryType": "npm", "identifier": "--global"}),
        json!({"registryType": "npm", "identifier": "a", "registryBaseUrl": "https://npm.example"}),
    ] {
        assert!(manifest(json!({"packages": [refused]})).is_err(), "{refused}");
    }
}
