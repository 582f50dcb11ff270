//! A version's evidence as HTML, drawn by the same parts as the HTML report.

use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use hashlink::LruCache;
use verdict_report::Report;
use verdict_report::html::Parts;

use super::facts::Facts;
use super::ungraded::Ungraded;
use crate::model::json::encode;
use crate::model::token;
use crate::model::wire::Release;
use crate::publish::read;
use crate::{Registry, Result};

const KEPT: usize = 256;

/// By the hash of the release, which names its evaluations and rulings. Evidence is never edited,
/// so nothing here goes out of date.
static DRAWN: LazyLock<Mutex<LruCache<String, Arc<Evidence>>>> =
    LazyLock::new(|| Mutex::new(LruCache::new(KEPT)));

pub struct Evidence {
    pub header: String,
    /// Plain text, for a title.
    pub grade_line: String,
    /// True when every evaluation is void.
    pub is_empty: bool,
    pub arithmetic: String,
    pub findings: String,
    pub details: String,
    pub facts: Facts,
    /// For visitors: why there is no grade, and what to do.
    pub ungraded: Option<String>,
}

impl Evidence {
    pub fn draw(release: &Release, report: &Report) -> Self {
        let parts = parts(release, report);
        Self {
            header: parts.header(),
            grade_line: parts.grade_line(),
            is_empty: parts.is_empty(),
            arithmetic: parts.arithmetic(),
            findings: parts.findings(),
            details: parts.details(),
            facts: Facts::default(),
            ungraded: None,
        }
    }

    /// Of a published version. Every call and reply is read only the first time.
    pub async fn published(
        registry: &Registry,
        name: &str,
        release: &Release,
    ) -> Result<Arc<Self>> {
        let drawn = || DRAWN.lock().unwrap_or_else(PoisonError::into_inner);
        let key = token::hash(encode(&(name, release))?);
        if let Some(evidence) = drawn().get(&key) {
            return Ok(evidence.clone());
        }
        let mut report = read::report(registry.context(), release).await?;
        if report.evaluations.is_empty() {
            report.subject.target = format!("{name} {}", release.version);
        }
        let arithmetic = parts(release, &report).arithmetic();
        // The arithmetic keeps the measured confidence, and the header has the published one.
        if let (Some(shown), Some(published)) = (&mut report.score, &release.score) {
            shown.confidence = published.confidence;
        }
        let (parts, facts) = (parts(release, &report).for_visitors(), Facts::of(&report));
        let evidence = Arc::new(Self {
            header: parts.header(),
            grade_line: parts.grade_line(),
            is_empty: parts.is_empty(),
            arithmetic,
            findings: parts.findings(),
            // The page gives each run's own command.
            details: [
                parts.tools(),
                parts.clients(),
                parts.latency(),
                parts.touched(),
                parts.run(),
            ]
            .join("\n"),
            ungraded: Ungraded::new(release, &report, &facts).map(|why| why.to_string()),
            facts,
        });
        drawn().insert(key, evidence.clone());
        Ok(evidence)
    }
}

fn parts<'a>(release: &Release, report: &'a Report) -> Parts<'a> {
    let dismissed = release.flags.iter().filter(|flag| flag.dismissed);
    Parts::new(report).dismissing(&Vec::from_iter(dismissed.map(|flag| flag.check.as_str())))
}
