//! What a README says about starting the server.

use verdict_text::{listed, pattern, start_of};

use super::recipe::Recipe;
use crate::install::{CONTAINER_RUNNERS, Installed};
use crate::settings::values::{Purpose, adapt, purpose_of_switch};
use crate::target::split_npm_spec;

const MOST_RECIPES: usize = 12;
pub(super) const MOST_BYTES: usize = 300_000;

/// Client configurations first, then command lines, each in the README's order.
pub(super) fn recipes(installed: &Installed) -> Vec<Recipe> {
    let text = start_of(installed.readme.as_deref().unwrap_or(""), MOST_BYTES);
    let blocks = || text.split("```").skip(1).step_by(2);
    let configured = blocks().flat_map(entries).filter_map(|(words, env)| {
        Some(Recipe { env, ..after_the_server(&words, installed, true)? })
    });
    let typed = blocks().flat_map(str::lines).filter_map(|line| command_line(line, installed));
    let mut recipes = Vec::new();
    for recipe in configured.chain(typed).filter(Recipe::is_for_stdio) {
        if !recipes.contains(&recipe) && recipes.len() < MOST_RECIPES {
            recipes.push(recipe);
        }
    }
    recipes
}

type Entry = (Vec<String>, Vec<(String, String)>);

/// Read by pattern, since these blocks are often fragments, have comments, or are TOML.
fn entries(block: &str) -> Vec<Entry> {
    let command = pattern!(
        r#"(?:"(?:command|path|cmd)"\s*:|(?m:^)\s*command\s*=)\s*("(?:[^"\\]|\\.)*"|\[[^\]]*\])"#
    );
    let args = pattern!(r#"\bargs"?\s*[:=]\s*\[((?:"(?:[^"\\]|\\.)*"|[^\]"])*)\]"#);
    let env = pattern!(r#"\benv(?:ironment)?"?\s*[:=]\s*\{((?:"(?:[^"\\]|\\.)*"|[^}"])*)\}"#);
    let pair =
        pattern!(r#""?([A-Za-z_][A-Za-z0-9_]*)"?\s*[:=]\s*("(?:[^"\\]|\\.)*"|true|false|[0-9]+)"#);
    if !block.contains("command") && !block.contains("cmd") {
        return Vec::new();
    }
    let uncommented = pattern!(r"(?m)(?:^|\s)(?://|# ).*$").replace_all(block, "");
    let starts: Vec<_> = command.captures_iter(&uncommented).take(20).collect();
    let start_of_entry =
        |at: usize| starts.get(at).and_then(|found| found.get(0)).map(|all| all.start());
    let entry = |(at, found): (usize, &regex::Captures)| {
        // With one entry in the block, its keys may come in any order.
        let from = if starts.len() == 1 { 0 } else { start_of_entry(at).unwrap_or(0) };
        let body = &uncommented[from..start_of_entry(at + 1).unwrap_or(uncommented.len())];
        let mut words = strings(&found[1]);
        if let [line] = &words[..] {
            words = line.split_whitespace().map(str::to_owned).collect();
        }
        words.extend(args.captures(body).into_iter().flat_map(|list| strings(&list[1])));
        let variables = env.captures(body).map(|map| {
            pair.captures_iter(&map[1])
                .map(|found| (found[1].to_owned(), unquoted(&found[2])))
                .collect()
        });
        (words, variables.unwrap_or_default())
    };
    starts.iter().enumerate().map(entry).collect()
}

fn strings(list: &str) -> Vec<String> {
    pattern!(r#""(?:[^"\\]|\\.)*""#).find_iter(list).map(|found| unquoted(found.as_str())).collect()
}

fn unquoted(literal: &str) -> String {
    let text =
        serde_json::from_str(literal).unwrap_or_else(|_| literal.trim_matches('"').to_owned());
    text.replace('\0', "")
}

/// A shell line counts only when all its plain words could start a server, and not set one up.
fn command_line(line: &str, installed: &Installed) -> Option<Recipe> {
    let line = line.trim().trim_start_matches("$ ");
    let line =
        line.split_once(" -- ").filter(|_| line.contains("mcp add")).map_or(line, |(_, rest)| rest);
    let mut words = shlex::split(line).filter(|_| !line.contains(['|', '&', '\0']))?;
    let assignments = words.iter().take_while(|word| word.contains('=')).count();
    let env = words.drain(..assignments).filter_map(|word| {
        word.split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned()))
    });
    let env = env.collect();
    let first = words.first()?;
    if !listed("npx uvx bunx python python3", first)
        && !installed.programs.iter().any(|p| p.name == *first)
    {
        return None;
    }
    let recipe = after_the_server(&words, installed, false)?;
    let serves = recipe.args.first().is_none_or(|word| {
        word.starts_with('-')
            || purpose_of_switch(word) == Purpose::Enables
            || adapt("", word).0 != Purpose::Tunes
    });
    let is_an_errand = recipe.args.iter().any(|word| {
        listed("--help -h --version --port --install install", word) || word.starts_with('[')
    });
    (serves && !is_an_errand).then_some(Recipe { env, ..recipe })
}

/// The arguments that follow the word which names this server. `may_be_a_checkout` accepts any script.
fn after_the_server(
    words: &[String],
    installed: &Installed,
    may_be_a_checkout: bool,
) -> Option<Recipe> {
    let same = |a: &str, b: &str| {
        a.replace(['_', '.'], "-").eq_ignore_ascii_case(&b.replace(['_', '.'], "-"))
    };
    let launcher = words.first()?.rsplit('/').next()?;
    if listed(CONTAINER_RUNNERS, launcher)
        || words
            .iter()
            .any(|word| word.contains("inspector") && !installed.subject.name.contains("inspector"))
    {
        return None;
    }
    let mut recipe = Recipe { source: "the README", ..Recipe::default() };
    for (at, word) in words.iter().enumerate() {
        let before = at.checked_sub(1).map_or("", |at| words[at].as_str());
        if listed("--from --package -p --directory --with --project --spec install", before) {
            continue;
        }
        let package = split_npm_spec(word).0.split(['=', '[']).next().unwrap_or(word);
        let file = package.rsplit(['/', '\\']).next().unwrap_or(package).trim_end_matches(".exe");
        let program = installed.programs.iter().find(|program| program.name == file);
        let is_module = before == "-m" && !listed("pip venv pytest", word);
        let is_script = may_be_a_checkout && pattern!(r"\.(?:[cm]?js|ts|py)$").is_match(word);
        if same(package, &installed.subject.name)
            || program.is_some()
            || is_script
            || (is_module && (may_be_a_checkout || word.contains("mcp")))
        {
            recipe.bin = program.map(|program| program.name.clone());
            recipe.module = is_module.then(|| word.clone());
            let rest = words[at + 1..].iter().filter(|word| !listed("-- -y", word));
            recipe.args = rest.take(40).cloned().collect();
            return Some(recipe);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::super::Launch;
    use super::super::recipe::Extent;
    use super::*;
    use crate::install::Program;

    fn first_launch(block: &str) -> String {
        let program = Program { name: "acme".to_owned(), argv: Vec::new() };
        let mut installed = Installed {
            readme: Some(format!("```\n{block}\n```")),
            programs: vec![program.clone()],
            ..Installed::default()
        };
        installed.subject.name = "@a/acme-mcp".to_owned();
        let (args, env, files, chosen) = Default::default();
        let bare = Launch {
            addresses: Default::default(),
            program,
            args,
            env,
            files,
            chosen,
            has_stand_ins: false,
            is_for_duckdb: crate::launch::command::is_for_duckdb(&installed),
        };
        let Some(recipe) = recipes(&installed).into_iter().next() else { return "none".to_owned() };
        let launch = recipe.applied_to(&bare, Extent::Lean);
        let variables = launch.env.iter().map(|(name, value)| format!("{name}={value}"));
        variables.chain(launch.args.clone()).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn the_first_launch_takes_what_enables_work_and_no_more() {
        for (block, launch) in [
            (
                r#""a": {"command": "npx", "args": ["-y", "@a/acme-mcp@latest", "/a", "/b",],}"#,
                "{workspace}",
            ),
            (
                r#"{"command": "uvx", "args": ["--from", "x", "acme", "stdio", "--read-only", "--dir", "~/x"]}"#,
                "stdio --dir {workspace}",
            ),
            (
                "{\"command\": \"node\", \"args\": [\"/x/index.js\"], \"env\": {\n\"ROOT_DIR\": \"/x\", // \"a\": \"b\"\n\"API_KEY\": \"k\", \"DISABLED_TOOLS\": \"a\"}}",
                "ROOT_DIR={workspace}",
            ),
            (
                "command = \"npx\"\nargs = [\"@a/acme-mcp\", \"--api-key\", \"KEY\", \"--mcp\"]",
                "--mcp",
            ),
            (
                "$ npx -y @a/acme-mcp setup\nacme --transport http\nacme serve ./docs",
                "serve {workspace}",
            ),
            ("# Query DuckDB\nacme --db-path /a/my.db", "--db-path {workspace}/sample.duckdb"),
            ("acme --db-path /a/my.db", "--db-path {workspace}/sample.db"),
            (r#"{"command": "npx", "args": ["another-server", "/a"]}"#, "none"),
            (r#"{"command": "docker", "args": ["run", "acme", "/a"]}"#, "none"),
        ] {
            assert_eq!(first_launch(block), launch, "{block}");
        }
    }
}
