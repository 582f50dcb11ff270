//! `verify`: checks a signed score against keys that the user trusts, and recomputes it. Offline.

use crate::gate::{Accept, Demands};
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;
use verdict_registry::Target;
use verdict_report::signing::{Bundle, Claim, KeySet, Verified};
use verdict_report::words::count;
use verdict_report::{Grade, MAX_FILE_BYTES, read_json, read_text, terminal, visible};

use crate::exit::{Exit, Failure};
use crate::output::{self, Format, Label};
use crate::saved::or_stdin;
use crate::units::Size;

#[derive(clap::Args)]
pub struct Args {
    /// A bundle, from a registry's /api/entries/ID/bundle; `-` reads stdin
    file: PathBuf,
    /// The keys that you trust, as a registry's /api/keys gives them; repeatable
    #[arg(long, value_name = "FILE", env = "MCP_VERDICT_KEYS", required = true)]
    keys: Vec<PathBuf>,
    /// Fail unless the score is of this server, and of this version if one is given
    #[arg(long, value_name = "TARGET")]
    target: Option<String>,
    /// Fail unless this archive is the one that was scored
    #[arg(long, value_name = "FILE")]
    package: Option<PathBuf>,
    /// Exit with 1 if it is below this grade, or has a high flag
    #[arg(long, value_name = "LETTER")]
    min_grade: Option<Grade>,
    #[command(flatten)]
    accept: Accept,
    /// The output's format
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Refuse a larger bundle
    #[arg(long, value_name = "SIZE", default_value_t = Size(MAX_FILE_BYTES))]
    max_file: Size,
}

pub fn run(args: &Args) -> Result<Exit, Failure> {
    let target = args.target.as_deref().map(Target::parse_exact).transpose()?;
    let archive = args.package.as_deref().map(read_archive).transpose()?;
    let checked = args.bundle()?.verify(&args.trusted()?).and_then(|verified| {
        archive.map_or(Ok(()), |archive| verified.claim.covers(&archive)).map(|()| verified)
    });
    match (checked, target) {
        (Err(rejection), _) => args.reject(&rejection.to_string()),
        (Ok(verified), Some(target)) if !is_of(&verified.claim, &target) => {
            let scored = visible(&verified.report.subject.target, 300);
            args.reject(&format!("it is the score of {scored}, not of {target}"))
        }
        (Ok(verified), _) => args.accept(&verified),
    }
}

impl Args {
    fn bundle(&self) -> Result<Bundle, Failure> {
        let path = or_stdin(&self.file);
        let text = read_text(path, self.max_file.0).map_err(Failure::input)?;
        // Strict JSON, since the lenient reader rewrites what it forgives.
        serde_json::from_str(&text).map_err(|error| {
            Failure::input(format!("cannot read {}: {error}", path.display()))
                .with_hint("give the file from a registry's /api/entries/ID/bundle, unchanged")
        })
    }

    fn trusted(&self) -> Result<KeySet, Failure> {
        let mut trusted = KeySet::default();
        for path in &self.keys {
            let set: KeySet = read_json(path, MAX_FILE_BYTES).map_err(|error| {
                Failure::input(error).with_hint("--keys takes the file from a registry's /api/keys")
            })?;
            trusted.keys.extend(set.keys);
        }
        Ok(trusted)
    }

    fn reject(&self, reason: &str) -> Result<Exit, Failure> {
        if self.format == Format::Json {
            output::print(&output::json(&json!({"verified": false, "reason": reason}))?)?;
        }
        output::tell(Label::Error, &format!("{} is not verified: {reason}", self.file.display()));
        Ok(Exit::BelowGate)
    }

    fn accept(&self, Verified { keyid, claim, report }: &Verified) -> Result<Exit, Failure> {
        output::print(&match self.format {
            Format::Json => {
                output::json(&json!({"verified": true, "keyid": keyid, "claim": claim}))?
            }
            Format::Text => {
                let package = match (&claim.digest, &self.package) {
                    (None, _) => "it has no digest".to_owned(),
                    (Some(_), None) => "not compared; --package FILE does that".to_owned(),
                    (Some(_), Some(path)) => format!("{} has the signed digest", path.display()),
                };
                let rulings = count(claim.rulings.len(), "ruling");
                let runs = count(claim.evidence.len(), "evaluation");
                let fields = [
                    ("signed by", format!("the trusted key {keyid}")),
                    ("score", format!("recomputed from {runs} and {rulings}")),
                    ("as of", claim.computed_at.to_string()),
                    ("package", package),
                ];
                terminal::brief(report, "Verified", &fields, output::stdout_options(false))
            }
        })?;
        let demands = Demands {
            clients: &[],
            min_grade: self.min_grade,
            fail_on: None,
            accepted: &self.accept.bases,
        };
        if let Some(gate) = demands.gate(report)
            && !gate.is_met
        {
            output::tell(Label::Error, &gate.sentence);
        }
        Ok(demands.exit(report))
    }
}

fn is_of(claim: &Claim, target: &Target) -> bool {
    claim.entry_id == target.entry_id() && target.pin().is_none_or(|pin| pin == claim.version)
}

fn read_archive(path: &Path) -> Result<Vec<u8>, Failure> {
    fs::read(path)
        .map_err(|error| Failure::input(format!("cannot read {}: {error}", path.display())))
}
