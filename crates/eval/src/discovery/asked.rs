//! The arguments that a server asked for as it failed.

use verdict_judge::startup::Output;
use verdict_provision::settings::values::adapt;
use verdict_text::pattern;

const MOST: usize = 12;

/// The arguments that its error or its usage line calls required, with values.
pub(super) fn arguments_asked_for(output: &Output, given: &[String]) -> Vec<String> {
    let listing = pattern!(
        r"(?i:arguments are required: |missing (?:required )?(?:option|argument|parameter)s?:? |required option )(.+)|(--[a-z][a-z-]+)[^ ]* (?:[a-z<>]+ )?(?:is required|must be)"
    );
    let found = output.said.iter().find_map(|line| Some((line, listing.captures(line)?)));
    let mut names: Vec<String> = Vec::new();
    if let Some((line, found)) = found {
        let list = found.iter().skip(1).flatten().next().map_or("", |list| list.as_str());
        let flags = pattern!(r"--[A-Za-z][A-Za-z0-9_-]*");
        for item in list.split(", ") {
            let word = pattern!(r"[A-Za-z][A-Za-z0-9_-]+").find(item).map(|word| word.as_str());
            let as_flag = word.map(|word| format!("--{word}"));
            let is_flag = as_flag.as_ref().is_some_and(|flag| {
                output.whole.contains(flag) || line.starts_with("Missing required arg")
            });
            names.extend(match flags.find(item) {
                Some(flag) => Some(flag.as_str().to_owned()),
                None if is_flag => as_flag,
                None => word.map(str::to_owned),
            });
        }
    } else if let Some(usage) =
        output.said.iter().find(|line| line.to_lowercase().starts_with("usage"))
    {
        let required = pattern!(r"\[[^\]]*\]").replace_all(usage, "");
        let slots = pattern!(r"(--[a-z-]+)[ =]<[^>]+>|<([^>]+)>");
        let slots = slots.captures_iter(&required);
        names
            .extend(slots.filter_map(|slot| {
                Some(slot.iter().skip(1).flatten().next()?.as_str().to_owned())
            }));
    }
    let mut args = Vec::new();
    for name in names.iter().take(MOST).filter(|name| !given.contains(name)) {
        let bare = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        let value = adapt(bare, &format!("<{bare}>")).1;
        if name.starts_with('-') {
            args.extend([name.clone(), value]);
        } else if !name.to_lowercase().contains("command")
            && !given.contains(&value)
            && !args.contains(&value)
        {
            args.push(value);
        }
    }
    args
}

/// The arguments with which, by its usage text, it may serve on stdio; the likeliest first.
pub(super) fn ways_to_serve(usage: &str) -> Vec<Vec<String>> {
    let mut ways: Vec<Vec<&str>> = Vec::new();
    let choice = pattern!(r"(--(?:transport|mode|protocol)[a-z-]*)(?s:.){0,160}?stdio");
    ways.extend(
        choice.captures(usage).and_then(|found| Some(vec![found.get(1)?.as_str(), "stdio"])),
    );
    let flags = pattern!(r"--(?:stdio|mcp|mcp-server|serve)(?:[\s,\]]|$)").find_iter(usage);
    ways.extend(
        flags.map(|flag| vec![flag.as_str().trim_end_matches([' ', '\n', '\r', '\t', ',', ']'])]),
    );
    for command in ["stdio", "mcp", "serve", "mcp-server", "server", "start", "run"] {
        let is_listed = usage.lines().any(|line| {
            let line = line.trim_start_matches([' ', '\t', '│']);
            let mut choices = line
                .split(['{', '<', '['])
                .skip(1)
                .flat_map(|list| list.split([',', '|', '}', '>', ']']));
            line.split([' ', '|', ',']).next() == Some(command)
                || choices.any(|choice| choice == command)
        });
        ways.extend(is_listed.then(|| vec![command]));
    }
    ways.into_iter().take(3).map(|way| way.into_iter().map(str::to_owned).collect()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_argument_parser_is_understood() {
        for (said, args) in [
            (
                "a: error: the following arguments are required: --db-path, root",
                "--db-path {workspace}/sample.db {workspace}",
            ),
            ("Error: Missing option '-d' / '--dir'.", "--dir {workspace}"),
            ("error: required option '-r, --root <path>' not specified", "--root {workspace}"),
            ("error: missing required argument 'directory'", "{workspace}"),
            ("Usage: a [--port <n>] <allowed-directory> [more...]", "{workspace}"),
        ] {
            assert_eq!(arguments_asked_for(&Output::read("", said), &[]).join(" "), args, "{said}");
        }
    }
}
