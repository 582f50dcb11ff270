//! The flags for outside scanners.

use std::path::PathBuf;

use verdict_eval::{Request, Scanner};

#[derive(clap::Args)]
#[command(next_help_heading = "Outside scanners")]
pub struct ScannerArgs {
    /// Run Cisco's MCP Scanner: `auto` when it is on PATH, `cisco` installs it
    #[arg(long, value_name = "NAME", value_enum, default_value_t = Choice::Auto)]
    scanner: Choice,
    /// Import results of mcp-scan, snyk-agent-scan or Cisco's scanner, or SARIF
    #[arg(long, value_name = "FILE")]
    pub scan_results: Vec<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Choice {
    Auto,
    Cisco,
    None,
}

impl ScannerArgs {
    pub fn scanner(&self) -> Scanner {
        match self.scanner {
            Choice::Auto => Scanner::Auto,
            Choice::Cisco => Scanner::Cisco,
            Choice::None => Scanner::None,
        }
    }
}

/// The flags and values that ask for the same scanners again.
pub fn flags(request: &Request) -> impl Iterator<Item = (&'static str, String)> {
    let choice = match request.scanner {
        Scanner::Auto => None,
        Scanner::Cisco => Some("cisco"),
        Scanner::None => Some("none"),
    };
    let files = request.scan_results.iter().map(|f| ("--scan-results", f.display().to_string()));
    choice.map(|name| ("--scanner", name.to_owned())).into_iter().chain(files)
}
