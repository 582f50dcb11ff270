//! `audit --registry`: takes a registry's result in place of a run, where it is of the same thing.

use verdict_eval::audit::{Audit, Server, State};
use verdict_registry::directory::Directory;
use verdict_registry::fetch::Service;
use verdict_registry::wire::Details;
use verdict_registry::{Removal, Result, Target};
use verdict_report::Report;

use crate::exit::Failure;
use crate::output::{self, Label};
use crate::registry::block_on;

enum Published {
    Nothing,
    Report(Box<Report>),
    Removed(Removal),
}

/// What has no published result stays waiting, as everything does if the registry is away.
/// Gives how many the official registry has removed. Those are not run.
pub fn adopt(audit: &mut Audit, registry: &Service) -> Result<usize, Failure> {
    block_on(async {
        let mut removed = 0;
        for server in audit.servers.iter_mut().filter(|s| matches!(s.state, State::Waiting)) {
            match published(server, registry).await {
                Ok(Published::Nothing) => {}
                Ok(Published::Report(report)) => {
                    server.state = State::Evaluated(report);
                    server.published_by = Some(registry.to_string());
                }
                Ok(Published::Removed(removal)) => {
                    server.state = State::NotRun(removal.to_string());
                    removed += 1;
                }
                Err(error) => {
                    output::tell(Label::Warning, &format!("{error}; the rest are tested here"));
                    break;
                }
            }
        }
        Ok(removed)
    })
}

async fn published(server: &Server, registry: &Service) -> Result<Published> {
    let Some(target) = server.target.as_deref().and_then(Target::named_by) else {
        return Ok(Published::Nothing);
    };
    let directory = Directory::Registry(registry.clone());
    if target.is_exact()
        && let Some(details) = directory.find(&target).await?
    {
        return match details.release.removal() {
            Some(removal) => Ok(Published::Removed(removal)),
            None => report_of(server, &details, registry).await,
        };
    }
    let Some(newest) = directory.find(&target.locator().parse()?).await? else {
        return Ok(Published::Nothing);
    };
    // With no version named, the newest is what would be installed, unless a later one is out.
    let has_newer = newest.release.score.as_ref().is_some_and(|s| s.newer_version.is_some());
    let would_install_it = target.pin().is_none() && !has_newer;
    let removal = newest.release.removal().filter(|r| r.is_of_every_version || would_install_it);
    Ok(removal.map_or(Published::Nothing, Published::Removed))
}

async fn report_of(server: &Server, details: &Details, registry: &Service) -> Result<Published> {
    let Some((package, program)) = server.package() else { return Ok(Published::Nothing) };
    let says_enough = match &details.release.score {
        // The flag that a later version fixed costs this one nothing there, but it has the flaw.
        Some(score) => score.fixed_in.is_none(),
        // With the user's own settings, it may well get a grade here.
        None => details.release.has_high_flag(),
    };
    let report = match package.parse() {
        Ok(target) if says_enough => registry.report(&target).await?,
        _ => None,
    };
    let report = report.filter(|report| program.is_none_or(|bin| bin == report.setup.launch.bin));
    Ok(report.map_or(Published::Nothing, |report| Published::Report(Box::new(report))))
}
