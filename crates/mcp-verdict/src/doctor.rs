//! `doctor`: proves that this machine can evaluate a server, or gives the fix.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use anstyle::{AnsiColor, Style};
use verdict_eval::Limits;

use crate::exit::{Exit, Failure};
use crate::output;

const NODE_FIX: &str =
    "install Node.js and npm (on Debian or Ubuntu: sudo apt-get install nodejs npm)";
const PYTHON_FIX: &str = "install Python 3 (on Debian or Ubuntu: sudo apt-get install python3)";
const UV_FIX: &str = "install uv (pipx install uv)";

/// Each program, what needs it, and how to get it.
const PROGRAMS: [(&str, &str, &str); 4] = [
    ("node", "npm servers", NODE_FIX),
    ("npm", "npm servers", NODE_FIX),
    ("python3", "PyPI servers", PYTHON_FIX),
    ("uv", "PyPI servers", UV_FIX),
];

struct Fault {
    cause: String,
    fix: Option<String>,
}

/// What was shown to work, or why it does not.
type Finding = Result<String, Fault>;

#[derive(clap::Args)]
pub struct Args {
    /// Do not look for Node, npm, Python and uv, which only some servers need
    #[arg(long)]
    no_runtimes: bool,
}

pub fn run(args: &Args) -> Result<Exit, Failure> {
    let mut faults = 0;
    let mut show = |name: &str, finding: Finding| {
        faults += usize::from(finding.is_err());
        output::print(&describe(name, &finding))
    };
    for proof in verdict_sandbox::self_test(Limits::default().sandbox()) {
        show(&format!("sandbox, {}", proof.name), proof.result.map_err(sandbox_fault))?;
    }
    for (program, needed_for, fix) in PROGRAMS.into_iter().filter(|_| !args.no_runtimes) {
        let fault = |cause| Fault {
            cause: format!("{cause}, so {needed_for} cannot be checked"),
            fix: Some(fix.to_owned()),
        };
        show(program, version(program).map_err(fault))?;
    }
    show("cache", cache())?;
    if !args.no_runtimes {
        output::print(&optional_parts())?;
    }

    if faults > 0 {
        return Err(Failure::machine(format!("{faults} of the checks above failed")));
    }
    output::print("\nThis machine can evaluate servers.\n")?;
    Ok(Exit::Success)
}

/// What only some servers need. Their lack is no fault of the machine.
fn optional_parts() -> String {
    let browser = match verdict_eval::browser::find() {
        Some(browser) => describe(
            "browser",
            &Ok(format!("{} at {}", browser.version, browser.program.display())),
        ),
        None => format!(
            "note    browser: none, so servers that drive one get no grade\n        fix: {}\n",
            verdict_eval::browser::install_command()
        ),
    };
    let fetched = "databases, Kubernetes and other versions of Node and Python come from conda-forge when first needed";
    browser + &describe("services", &Ok(fetched.to_owned()))
}

fn describe(name: &str, finding: &Finding) -> String {
    const INDENT: &str = "        ";
    let (mark, color, text) = match finding {
        Ok(proof) => ("ok    ", AnsiColor::Green, proof.clone()),
        Err(Fault { cause, fix }) => {
            let fix = fix.as_ref().map(|fix| format!("\nfix: {fix}")).unwrap_or_default();
            ("FAILED", AnsiColor::Red, format!("{cause}{fix}"))
        }
    };
    let colored = output::stdout_options(false).color;
    let style = if colored { color.on_default().bold() } else { Style::new() };
    format!("{style}{mark}{style:#}  {name}: {}\n", output::safe_lines(&text, INDENT))
}

fn sandbox_fault(error: verdict_sandbox::Error) -> Fault {
    let cause = error.to_string();
    match error {
        verdict_sandbox::Error::Unavailable { fix, .. } => Fault { cause, fix: Some(fix) },
        _ => Fault { cause, fix: None },
    }
}

fn version(program: &str) -> Result<String, String> {
    // From `/`, so that no project's settings choose the version.
    let ask = |path: &Path| {
        Command::new(path).arg("--version").current_dir("/").stdin(Stdio::null()).output()
    };
    let fallback = verdict_eval::install::uv_off_path().filter(|_| program == "uv");
    let asked = ask(Path::new(program)).or_else(|error| fallback.map_or(Err(error), |uv| ask(&uv)));
    match asked {
        Ok(answer) if answer.status.success() => Ok(String::from_utf8_lossy(&answer.stdout)
            .lines()
            .next()
            .unwrap_or_default()
            .to_owned()),
        Ok(answer) => Err(format!("`{program} --version` failed ({})", answer.status)),
        Err(error) if error.kind() == ErrorKind::NotFound => Err("it is not on PATH".to_owned()),
        Err(error) => Err(format!("it does not run ({error})")),
    }
}

fn cache() -> Finding {
    let fault = |cause| Fault {
        cause,
        fix: Some("set MCP_VERDICT_CACHE to a writable folder with free space".to_owned()),
    };
    let folder =
        verdict_eval::install::default_cache().map_err(|error| fault(error.to_string()))?;
    fs::create_dir_all(&folder)
        .and_then(|()| tempfile::tempfile_in(&folder)?.write_all(b"\n"))
        .map_err(|error| fault(format!("cannot write to {}: {error}", folder.display())))?;
    Ok(format!("{} is writable", folder.display()))
}
