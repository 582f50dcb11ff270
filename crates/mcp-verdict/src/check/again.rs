//! The command that runs an evaluation again: pinned, seeded and without the user's secrets.

use std::path::Path;

use verdict_eval::Request;
use verdict_eval::target::Target;
use verdict_report::words::shell_line;
use verdict_report::{Report, SECRET};

use super::limits;

pub fn command(request: &Request, report: &Report, profile: Option<&Path>) -> String {
    let Request { invocation, .. } = request;
    let launch = &report.setup.launch;
    let target = &report.subject.target;
    let options = options(request, report, profile);
    let mut words = vec!["mcp-verdict", "check"];
    if matches!(invocation.target, Target::Local { .. }) {
        words.extend(strs(&options));
        // A local target is already a quoted command line that begins with `--`.
        return format!("{} {target}", shell_line(words));
    }

    // Arguments that the user did not give will be found again in the same way.
    let mut args = if invocation.args.is_empty() { Vec::new() } else { strs(&launch.args) };
    let file = invocation.manifest.as_ref().map(|manifest| &manifest.file);
    if file.is_some() || matches!(invocation.target, Target::Bundle { .. }) {
        // A manifest's own arguments come first.
        args.drain(..args.len().saturating_sub(invocation.args.len()));
    }
    if file.is_some() || (invocation.with.is_empty() && invocation.python.is_none()) {
        words.push(file.filter(|file| !file.is_empty()).unwrap_or(target));
        words.extend(invocation.bin.iter().flat_map(|bin| ["--bin", bin]));
        words.extend(strs(&options));
        words.extend((!args.is_empty()).then_some("--"));
    } else {
        // Only a launcher's line can name more packages or a Python version.
        let (launcher, main, extra) = match invocation.target {
            Target::Npm { .. } => ("npx", "--package", "--package"),
            _ => ("uvx", "--from", "--with"),
        };
        words.extend(strs(&options));
        words.extend([
            "--",
            launcher,
            main,
            target.split_once(':').map_or(target, |(_, spec)| spec),
        ]);
        words.extend(invocation.with.iter().flat_map(|package| [extra, package]));
        words.extend(invocation.python.iter().flat_map(|python| ["--python", python]));
        words.push(
            invocation.bin.as_deref().filter(|_| launch.bin.is_empty()).unwrap_or(&launch.bin),
        );
    }
    words.extend(args);
    shell_line(words)
}

fn options(request: &Request, report: &Report, profile: Option<&Path>) -> Vec<String> {
    let mut flags = Vec::from_iter(profile.map(|path| ("--profile", path.display().to_string())));
    let seed = request.seed.or(report.evaluations.first().map(|evaluation| evaluation.seed));
    flags.extend(seed.map(|seed| ("--seed", seed.to_string())));
    flags.extend((request.runs > 1).then(|| ("--runs", request.runs.to_string())));
    let declared = request.invocation.manifest.as_ref().and_then(|manifest| manifest.declared());
    flags.extend(declared.map(|package| ("--declared", package)));
    flags.extend(request.as_of.map(|date| ("--as-of", date.to_string())));
    flags.extend(request.constraints.iter().map(|bound| ("--constraint", bound.clone())));
    flags.extend(request.env.keys().map(|name| match report.setup.launch.env.get(name) {
        Some(value) if !value.contains(SECRET) => ("--env", format!("{name}={value}")),
        _ if request.secret_names.contains(name) => ("--secret", name.clone()),
        _ => ("--env", name.clone()),
    }));
    let headers = request.headers.iter().chain(&request.invocation.headers);
    flags.extend(headers.map(|(name, _)| ("--header", format!("{name}: {SECRET}"))));
    // A query may hold a key.
    flags.extend(request.endpoint.iter().map(|endpoint| match endpoint.split_once('?') {
        Some((path, _)) => ("--endpoint", format!("{path}?{SECRET}")),
        None => ("--endpoint", endpoint.clone()),
    }));
    flags.extend(request.mounts.iter().map(|path| ("--mount", path.display().to_string())));
    let services = request
        .services
        .clone()
        .map(|names| if names.is_empty() { vec!["none".to_owned()] } else { names });
    flags.extend(services.into_iter().flatten().map(|name| ("--service", name)));
    flags.extend(request.allow_hosts.iter().map(|host| ("--allow-host", host.clone())));
    flags.extend(request.allowed_writers.iter().map(|tool| ("--allow-write", tool.clone())));
    flags.extend(super::scanners::flags(request));
    flags.extend(limits::changed_flags(&request.limits));
    let words = flags.into_iter().flat_map(|(flag, value)| [flag.to_owned(), value]);
    let words = words.chain((!request.discovers).then(|| "--no-discovery".to_owned()));
    let words = words.chain((!request.limits.downloads).then(|| "--no-download".to_owned()));
    words.chain(request.allow_writes.then(|| "--allow-writes".to_owned())).collect()
}

fn strs(words: &[String]) -> Vec<&str> {
    words.iter().map(String::as_str).collect()
}

#[cfg(test)]
mod tests {
    use clap::Parser;
    use serde_json::{Value, json};

    use super::*;

    fn request(line: &str) -> Request {
        let cli = crate::Cli::try_parse_from(shlex::split(line).unwrap()).unwrap();
        let crate::Command::Check(args) = cli.command else { panic!("not a check: {line}") };
        args.request().unwrap()
    }

    fn again(line: &str, target: &str, launch: Value) -> String {
        let subject = serde_json::from_value(json!({"target": target})).unwrap();
        let setup = serde_json::from_value(json!({"launch": launch})).unwrap();
        let evaluations = serde_json::from_value(json!([{"seed": 7}])).unwrap();
        let report = Report::new(subject, setup, evaluations, Default::default());
        command(&request(line), &report, None)
    }

    #[test]
    fn it_is_pinned_and_seeded_and_holds_no_secret() {
        let line = "mcp-verdict check npm:a --env KEY=hunter2 --env MODE=fast --call-timeout 90 -- --key hunter2";
        let launch = json!({"args": ["--key", SECRET], "env": {"KEY": SECRET, "MODE": "fast", "FOUND": "1"}});
        assert_eq!(
            again(line, "npm:a@1.0.0", launch),
            "mcp-verdict check npm:a@1.0.0 --seed 7 --env KEY --env MODE=fast --call-timeout '1m 30s' -- --key '{secret}'"
        );
    }

    #[test]
    fn the_query_of_an_endpoint_is_left_out() {
        let line = "mcp-verdict check npm:a --endpoint :80/mcp?token=hunter2";
        let command = again(line, "npm:a@1.0.0", json!({}));
        assert!(command.contains(":80/mcp?") && !command.contains("hunter2"), "{command}");
    }

    #[test]
    fn it_asks_for_the_same_evaluation() {
        let limits = "--start-timeout 1s --evaluation-timeout 2s --install-timeout 3s --call-timeout 4s \
            --max-message 5 --max-nesting 6 --max-tools 7 --max-pages 8 --max-memory 9 \
            --max-processes 10 --max-disk 11 --runs 2 --constraint a<2 --no-discovery --as-of 2025-01-31 --allow-host a.example --allow-writes";
        let cases = [
            ("pypi:a==1 --bin b -- 'x y'", "pypi:a==1"),
            ("-- uvx --python 3.12 --with 'c<2' --from a==1 b 'x y'", "pypi:a==1"),
            ("-- npx --package a@1.0.0 --package c b 'x y'", "npm:a@1.0.0"),
            ("-- b 'x y'", "-- b 'x y'"),
        ];
        for (typed, target) in cases {
            let line = format!("mcp-verdict check {limits} {typed}");
            let second = request(&again(&line, target, json!({"bin": "b", "args": ["x y"]})));
            let first = request(&line);
            assert_eq!((second.invocation, second.limits), (first.invocation, first.limits));
            assert_eq!((second.runs, second.as_of, second.seed), (2, first.as_of, Some(7)));
            assert_eq!((second.constraints, second.discovers), (first.constraints, false));
            assert_eq!((second.allow_hosts, second.allow_writes), (first.allow_hosts, true));
        }
    }
}
