//! What one version's maintainer has been told, and what the public may therefore see.

use std::collections::BTreeSet;

use jiff::Timestamp;
use verdict_registry::wire::Release;

use super::letters::{Letter, Notice};
use crate::harness::days;

#[derive(Default)]
pub struct Model {
    promised: Timestamp,
    /// Each with the end of its window.
    notices: Vec<(Notice, Timestamp)>,
    /// The findings of the notices that were published with their verdict.
    disclosed: BTreeSet<String>,
    pub is_disputed: bool,
    pub wants_time: bool,
    /// The replies that must not appear: withdrawn, or from an address that was replaced.
    pub dead_replies: BTreeSet<String>,
    pub public: Option<Release>,
}

impl Model {
    pub fn receive(&mut self, letter: &Letter, now: Timestamp) {
        self.promised = self.promised.max(letter.promised_date().unwrap_or_default());
        if let Some(notice) = letter.notice() {
            let end = now + days(notice.days);
            self.promised = self.promised.max(end);
            self.notices.push((notice, end));
        }
    }

    pub fn disclosed(&self) -> usize {
        self.disclosed.len()
    }

    /// Whether the public has been shown something new. Taking things down is always allowed.
    pub fn is_news(&self, release: &Release) -> bool {
        let gist = |release: &Release| {
            let Release { verdict, flags, rulings, evaluations, .. } = release.clone();
            (
                release.score.as_ref().map(|score| score.composite),
                verdict,
                flags,
                rulings,
                evaluations,
            )
        };
        let Some(before) = &self.public else { return true };
        let has_new_reply = release.reply.is_some() && release.reply != before.reply;
        has_new_reply || (!release.evaluations.is_empty() && gist(release) != gist(before))
    }

    /// Says which promise publishing this now has broken, if any.
    pub fn judge(
        &mut self,
        release: &Release,
        findings: &BTreeSet<String>,
        now: Timestamp,
    ) -> Result<(), String> {
        if now < self.promised {
            return Err(format!("it was promised until {}", self.promised));
        }
        if self.is_disputed || self.wants_time {
            return Err("the maintainer is waiting for an answer".to_owned());
        }
        let earlier = self.public.as_ref().and_then(|public| public.reply.as_ref());
        if release
            .reply
            .as_ref()
            .is_some_and(|r| Some(r) != earlier && self.dead_replies.contains(&r.text))
        {
            return Err("the reply is not the maintainer's".to_owned());
        }
        let verdict = release.verdict.as_ref().map(|verdict| &verdict.text);
        for (notice, end) in &self.notices {
            if *end <= now && Some(&notice.verdict) == verdict {
                let needs = |finding: &str| if finding.starts_with("exploit") { 14 } else { 7 };
                self.disclosed.extend(
                    notice.findings.iter().filter(|finding| notice.days >= needs(finding)).cloned(),
                );
            }
        }
        let is_disclosed = |finding: &&String| {
            self.disclosed.contains(*finding)
                || self.disclosed.contains(&finding.replace("documented", "exploit"))
        };
        match findings.iter().find(|finding| !is_disclosed(finding)) {
            Some(finding) => {
                Err(format!("{finding} was not sent with this verdict: {:?}", self.notices))
            }
            None => Ok(()),
        }
    }
}
