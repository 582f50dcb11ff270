//! Where what was tested differs from what the user runs.

use verdict_provision::settings::values::DUMMY;
use verdict_record::BROWSER;
use verdict_report::Basis;

use super::servers::Server;

impl Server {
    /// Each completes "it ran …". Empty when it has no report.
    pub fn differences(&self) -> Vec<String> {
        let (Some(report), Some(job)) = (self.report(), &self.job) else { return Vec::new() };
        if self.published_by.is_some() {
            return vec!["with the registry's settings".to_owned()];
        }
        let given = |sign: &str| job.settings().any(|setting| setting.contains(sign));
        let services = report.setup.services.keys().filter(|name| *name != BROWSER);
        let was_added_to = report.setup.launch.source.as_ref();
        let differences = [
            given("{workspace}").then(|| "on a scratch folder".to_owned()),
            (given(DUMMY) && report.setup.allowed_hosts.is_empty())
                .then(|| "with made-up credentials".to_owned()),
            (report.basis == Some(Basis::StandIn)).then(|| "against a stand-in for its API".into()),
            was_added_to.map(|_| "with settings that we added".to_owned()),
        ];
        let services = services.map(|name| format!("against our own {name}"));
        services.chain(differences.into_iter().flatten()).collect()
    }
}
