//! A configured command line: its wrappers, and which of its words are the server's own code.

use std::path::Path;

use verdict_provision::target::{command_words, program_name};
use verdict_text::{listed, pattern};

use super::places::mounted;
use super::stand_in::{is_flag, split_setting};
use crate::config::Command;

/// Flags of a runtime whose value is code, or says where code is.
const CODE_FLAGS: &str = "--directory --project --prefix --cwd --dir -C --manifest-path -jar -cp \
    --import --require -r --loader --with --with-editable --python --extra --package -m";
const VERBS: &str = "run exec python python3 node tsx mcp fastmcp";
const MOST_WRAPPERS: usize = 4;
const SHELL_SCRIPT: &str = "it is a shell script, whose values cannot be told from its code";

/// Takes away `cmd /c`, `env NAME=VALUE`, `wsl` and a shell that only starts one command.
pub(super) fn unwrap(mut command: Command, folder: &Path) -> Result<Command, String> {
    for _ in 0..MOST_WRAPPERS {
        if let Some(program) = command.words.first_mut() {
            *program = on_this_machine(program);
        }
        let mut words = command_words(&command.words, folder).map_err(|e| e.without_values())?;
        take_preamble(&mut words, &mut command)?;
        let is_wrapper = listed("env wsl exec", &program_name(&words[0])) && words.len() > 1;
        let mut rest = &words[usize::from(is_wrapper)..];
        while let [first, after @ ..] = rest
            && !after.is_empty()
        {
            let is_variable = |name| pattern!(r"^[A-Za-z_][A-Za-z0-9_]*$").is_match(name);
            rest = match first.split_once('=').filter(|(name, _)| is_variable(name)) {
                Some((name, value)) => {
                    command.env.push((name.to_owned(), value.to_owned()));
                    after
                }
                None if listed("-d --distribution -u --user", first) => &after[1..],
                None if is_flag(first) => after,
                None => break,
            };
        }
        words = rest.to_vec();
        if let Some(end) = words.iter().position(|word| word == "--")
            && end + 1 < words.len()
            && loads_variables(&words[..end])
        {
            words.drain(..=end);
            command.has_env_file = true;
        }
        if let [shell, switches @ .., line] = &words[..]
            && listed("sh bash zsh dash fish powershell pwsh", &program_name(shell))
            && switches.last().is_some_and(|s| pattern!(r"^-[il]*(?:c|Command)$").is_match(s))
        {
            let parts = pattern!(r#"^(?:cd +["']?([^"'&]+?)["']? *&& *)?([^;&|<>`()\n]+)$"#)
                .captures(line)
                .ok_or(SHELL_SCRIPT)?;
            command.cwd = parts.get(1).map(|cwd| cwd.as_str().to_owned()).or(command.cwd);
            words = vec![parts[2].to_owned()];
        }
        if words == command.words {
            break;
        }
        command.words = words;
    }
    Ok(command)
}

/// Whether these words start a program that only loads variables for the command after them.
fn loads_variables(words: &[String]) -> bool {
    let mut names = words.iter().filter(|word| !is_flag(word)).map(|word| program_name(word));
    let program = names.find(|name| !listed("npx pnpx bunx uvx", name)).unwrap_or_default();
    listed(
        "dotenv dotenv-cli dotenvx env-cmd op doppler infisical",
        program.split('@').next().unwrap_or_default(),
    )
}

/// Takes away the `set NAME=VALUE &&` and `cd FOLDER &&` that a line for `cmd` begins with.
fn take_preamble(words: &mut Vec<String>, command: &mut Command) -> Result<(), &'static str> {
    while let verb = words[0].to_ascii_lowercase()
        && listed("set cd chcp", &verb)
    {
        let end = words.iter().position(|word| word.ends_with('&'));
        let end = end.filter(|end| end + 1 < words.len()).ok_or(SHELL_SCRIPT)?;
        let statement = words.drain(..=end).skip(1).collect::<Vec<_>>().join(" ");
        let operand = statement.trim_end_matches(['&', ' ']);
        match (verb.as_str(), operand.split_once('=')) {
            ("set", Some((name, value))) => command.env.push((name.to_owned(), value.to_owned())),
            ("cd", _) => command.cwd = Some(operand.trim_start_matches("/d ").to_owned()),
            _ => {}
        }
    }
    Ok(())
}

/// Another system's path to Node or uv stands for the one here.
fn on_this_machine(program: &str) -> String {
    let name = program_name(program);
    let is_one_path = !program.contains(" -") && !Path::new(program).exists();
    if is_one_path && listed("node uv docker wsl cmd", &name) { name } else { program.to_owned() }
}

pub(super) fn is_source(word: &str) -> bool {
    !word.starts_with('-') && pattern!(r"\.(?:[cm]?[jt]s|py|rb|php|jar|dll|sh)$").is_match(word)
}

pub(super) fn is_runtime(program: &str) -> bool {
    let runtimes = pattern!(
        r"^(?:node|python[0-9.]*|py|uv|bun|deno|tsx|ts-node|npm|pnpm|yarn|poetry|pipenv|java|dotnet|ruby|php|go|cargo)$"
    );
    runtimes.is_match(&program_name(program))
}

/// How many words of a local command start the server. The rest are its arguments.
pub(super) fn code_length(words: &[String]) -> usize {
    let script = words.iter().position(|word| is_source(word));
    if !is_runtime(&words[0]) {
        let is_run = |at: &usize| !is_flag(&words[at.saturating_sub(1)]);
        return script.filter(is_run).unwrap_or(0) + 1;
    }
    let mut at = 1;
    while let Some(word) = words.get(at) {
        at += match word.as_str() {
            "-m" | "-c" | "-e" | "-jar" => return words.len().min(at + 2),
            _ if listed(CODE_FLAGS, word) => 2,
            _ if word.starts_with('-') || listed(VERBS, word) => 1,
            // It may be the value of a flag that we do not know.
            _ if is_flag(&words[at - 1]) && script.is_some_and(|script| script > at) => 1,
            _ => return at + 1,
        };
    }
    words.len()
}

/// Whether a word among those that start the server names its code, and so may be shown.
pub(super) fn names_code(code: &[String], at: usize) -> bool {
    let before = code[..at].last().map_or("", String::as_str);
    let word = &code[at];
    let flag = split_setting(word).map_or(before, |(flag, _)| flag);
    at == 0
        || listed(VERBS, word)
        || listed(CODE_FLAGS, flag)
        || (at + 1 == code.len() && !word.starts_with('-') && !listed("-c -e", before))
}

/// The words that start the server, with paths as they are here and without `--env-file`.
pub(super) fn code_here(code: &[String]) -> Vec<String> {
    let is_env_file =
        |at: usize| code[at].starts_with("--env-file") || (at > 0 && code[at - 1] == "--env-file");
    let kept = (0..code.len()).filter(|at| *at == 0 || !is_env_file(*at));
    kept.map(|at| mounted(&code[at])).collect()
}

/// The image of a `docker run` line.
pub(super) fn image(words: &[String]) -> Option<&str> {
    const SWITCHES: &str =
        "-i -t -it -ti -d -q --rm --init --interactive --tty --read-only --privileged --quiet";
    let mut words = words.iter().skip_while(|word| *word != "run").skip(1);
    loop {
        match words.next()? {
            word if !word.starts_with('-') => {
                let form = pattern!(r"^[a-z0-9][a-z0-9._/:@-]*(?::[A-Za-z0-9._-]+)?$");
                return form.is_match(word).then_some(word.as_str());
            }
            flag if flag.contains('=') || listed(SWITCHES, flag) => {}
            _ => drop(words.next()),
        }
    }
}
