//! `lookup`: what a registry has published about a server, as a gate. It runs nothing.

use crate::gate::Accept;
use std::path::PathBuf;

use verdict_registry::Target;
use verdict_registry::directory::{Directory, Export};
use verdict_registry::fetch::Service;
use verdict_registry::served::{Answer, Release};
use verdict_registry::wire::Statement;
use verdict_report::terminal::{self, Published};
use verdict_report::words::{count, names, wire_name};
use verdict_report::{Basis, Grade, Outcome, SUITE};

use crate::exit::{Exit, Failure};
use crate::output::{self, Format, Label};
use crate::registry::block_on;

const MOST_NAMES: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    /// npm:NAME[@VERSION], pypi:NAME[==VERSION], a package URL or a server's URL
    target: String,
    #[command(flatten)]
    source: Source,
    /// Exit with 1 if it is below this grade, has a high flag, or was removed from the official registry
    #[arg(long, value_name = "LETTER")]
    min_grade: Option<Grade>,
    #[command(flatten)]
    accept: Accept,
    /// The output's format
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

/// Where published results are read from.
#[derive(clap::Args)]
pub struct Source {
    /// The registry's address
    #[arg(
        long,
        value_name = "URL",
        env = "MCP_VERDICT_REGISTRY",
        hide_env_values = true,
        required_unless_present = "export"
    )]
    registry: Option<Service>,
    /// A file from a registry's /api/export, to read in place of any registry
    #[arg(long, value_name = "FILE")]
    export: Option<PathBuf>,
}

impl Source {
    pub fn open(&self) -> Result<Directory, Failure> {
        match (&self.export, &self.registry) {
            (Some(path), _) => Ok(Directory::Export(Export::read(path)?)),
            (None, Some(service)) => Ok(Directory::Registry(service.clone())),
            (None, None) => Err(Failure::input("give --registry URL or --export FILE")),
        }
    }
}

pub fn run(args: &Args) -> Result<Exit, Failure> {
    let target = Target::parse_exact(&args.target)?;
    let directory = args.source.open()?;
    let found = block_on(async { Ok(directory.find_served(&target).await?) })?;
    let release = found.map(|details| details.release);
    let answer = Answer::new(args.target.clone(), release.as_ref());
    output::print(&match args.format {
        Format::Json => output::json(&answer)?,
        Format::Text => text(&target, &answer, release.as_ref()),
    })?;
    let Some(release) = release else {
        output::tell(Label::Help, &format!("`mcp-verdict check {target}` tests it here"));
        return Ok(Exit::NoGrade);
    };
    let Some(min_grade) = args.min_grade else {
        return Ok(if release.score.is_some() { Exit::Success } else { Exit::NoGrade });
    };
    let Some((exit, why)) = shortfall(&target, &release, min_grade, &args.accept.bases) else {
        return Ok(Exit::Success);
    };
    output::tell(Label::Error, &format!("--min-grade {min_grade} is not met: {why}"));
    Ok(exit)
}

fn shortfall(
    target: &Target,
    release: &Release,
    min_grade: Grade,
    accepted: &[Basis],
) -> Option<(Exit, String)> {
    if release.removal().is_some() {
        return Some((Exit::BelowGate, "it was removed from the official MCP Registry".to_owned()));
    }
    if release.has_high_flag() {
        return Some((Exit::BelowGate, "a high flag is unresolved".to_owned()));
    }
    let Some(score) = &release.score else {
        return Some((Exit::NoGrade, "there is no grade".to_owned()));
    };
    // The flag costs this version no points, but it still has the flaw.
    if let Some(fixed) = &score.fixed_in {
        return Some((Exit::BelowGate, format!("it has a security flaw that {fixed} fixes")));
    }
    if let Some((basis, caveat)) =
        score.basis.filter(|it| !accepted.contains(it)).zip(score.caveat())
    {
        return Some((
            Exit::NoGrade,
            format!("the grade is {caveat}, and counts only with --accept {basis}"),
        ));
    }
    if score.grade < min_grade {
        return Some((
            Exit::BelowGate,
            format!("the grade is {} {:.1}", score.grade, score.composite),
        ));
    }
    // With no version named, the later release is the one that would be installed.
    let newer = score.newer_version.as_ref().filter(|_| target.pin().is_none())?;
    Some((Exit::NoGrade, format!("the grade is of {}, and {newer} has none yet", release.version)))
}

fn text(target: &Target, answer: &Answer, release: Option<&Release>) -> String {
    let score = answer.score.as_ref();
    let tested = answer.version.as_ref().and_then(|version| target.at(version).ok());
    let doubts = score.into_iter().flat_map(|score| {
        [
            score.coverage.provisional.then_some("provisional"),
            score.caveat(),
            (!score.security_tested).then_some("security not tested"),
            score.stale.then_some("stale"),
        ]
    });
    let coverage = release.map(|release| release.coverage);
    let measures = [
        coverage.map(|c| format!("{} of {} judged", c.judged, c.total)),
        coverage.and_then(|c| c.verified).map(|verified| format!("{verified} verified")),
        score.map(|score| format!("confidence {:.2}", score.confidence)),
    ];
    let published = Published {
        target: tested.as_ref().unwrap_or(target).to_string(),
        mark: score.map(|score| (score.grade, score.composite)),
        doubts: doubts.chain([answer.removed.then_some("removed")]).flatten().collect(),
        measures: measures.into_iter().flatten().collect(),
        reason: &answer.reason,
        warning: answer.warning.as_deref(),
        facts: release.map(facts).unwrap_or_default(),
    };
    terminal::published(&published, output::stdout_options(false))
}

fn facts(release: &Release) -> Vec<(&'static str, String)> {
    let mut facts = Vec::new();
    if let Some(score) = &release.score {
        let parts = score.sub_scores;
        let runs = release.counted().count();
        facts.push((
            "parts",
            format!(
                "functional {:.1}, reliability {:.1}, latency {:.1}, security {:.1}",
                parts.functional, parts.reliability, parts.latency, parts.security
            ),
        ));
        facts.push((
            "scored",
            format!("{}, from {}", score.last_computed_at, count(runs, "evaluation")),
        ));
        if score.suite < SUITE {
            facts
                .push(("tests", format!("suite {}, which checked less than today's", score.suite)));
        }
        let newer = score.newer_version.iter();
        facts.extend(newer.map(|newer| ("newer", format!("{newer} is out, and has no grade yet"))));
        let fixed = score.fixed_in.iter();
        facts.extend(
            fixed.map(|fixed| ("upgrade", format!("it has a security flaw that {fixed} fixes"))),
        );
    }
    let broken = release.tools.iter().filter(|tool| tool.outcome == Outcome::Broken);
    facts.push(("broken", names(broken.map(|tool| &tool.name), MOST_NAMES)));
    for flag in release.flags.iter().filter(|flag| !flag.resolved) {
        facts.push((
            "flag",
            format!("{} ({}): {}", flag.check, wire_name(flag.severity), flag.summary),
        ));
    }
    let quoted = |Statement { text, by, .. }: &Statement| {
        format!("{} ({by})", text.split_whitespace().collect::<Vec<_>>().join(" "))
    };
    facts.push(("verdict", release.verdict.as_ref().map_or("none written yet".to_owned(), quoted)));
    facts.extend(release.reply.as_ref().map(|reply| ("reply", quoted(reply))));
    facts
}
