//! `audit --registry`: takes a registry's result in place of a run, where it is of the same thing.

use verdict_eval::audit::{Audit, Server, State};
use verdict_registry::directory::Directory;
use verdict_registry::fetch::Service;
use verdict_registry::{Result, Target};
use verdict_report::Report;

use crate::exit::Failure;
use crate::output::{self, Label};
use crate::registry::block_on;

/// What has no published result stays waiting, as everything does if the registry is away.
pub fn adopt(audit: &mut Audit, registry: &Service) -> Result<(), Failure> {
    block_on(async {
        for server in audit.servers.iter_mut().filter(|s| matches!(s.state, State::Waiting)) {
            match report_of(server, registry).await {
                Ok(None) => {}
                Ok(Some(report)) => {
                    server.state = State::Evaluated(Box::new(report));
                    server.published_by = Some(registry.to_string());
                }
                Err(error) => {
                    output::tell(Label::Warning, &format!("{error}; the rest are tested here"));
                    break;
                }
            }
        }
        Ok(())
    })
}

async fn report_of(server: &Server, registry: &Service) -> Result<Option<Report>> {
    let Some((package, program)) = server.package() else { return Ok(None) };
    let target = package.parse().ok().filter(|target: &Target| target.is_exact());
    let Some(target) = target else { return Ok(None) };
    let Some(details) = Directory::Registry(registry.clone()).find(&target).await? else {
        return Ok(None);
    };
    let says_enough = match &details.release.score {
        // The flag that a later version fixed costs this one nothing there, but it has the flaw.
        Some(score) => score.fixed_in.is_none(),
        // With the user's own settings, it may well get a grade here.
        None => details.release.has_high_flag(),
    };
    let report = if says_enough { registry.report(&target).await? } else { None };
    Ok(report.filter(|report| program.is_none_or(|program| program == report.setup.launch.bin)))
}
