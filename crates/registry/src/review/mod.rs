//! What a reviewer can do. No act takes a number: a score moves only through the evidence.
//! Approving, extending and ruling on a dispute are in [`crate::disclosure`].

mod desk;

use uuid::Uuid;
use verdict_report::{Flag, REACH_UNOBSERVED, Severity};

pub(crate) use desk::case_file;
pub use desk::*;

use crate::disclosure::{Event, Stage};
use crate::log::Deed;
use crate::standing::Standing;
use crate::store::decode_id;
use crate::wire::{Decision, Ruling, Statement};
use crate::{Category, Error, Launch, Registry, Result, Reviewer, input, limits, publish, queue};

/// Why a decision is not open to a flag, if it is not.
pub(crate) fn objection(
    decision: Decision,
    check: &str,
    severity: Severity,
) -> Option<&'static str> {
    // These stop at medium by themselves.
    let is_suspicion = check == "hidden-instructions" || check.starts_with("scanner-");
    match decision {
        Decision::ConfirmHigh if !is_suspicion || severity < Severity::Medium => {
            Some("only a medium flag from a text match or an outside scanner can be raised")
        }
        Decision::Dismiss | Decision::Resolve if check == REACH_UNOBSERVED => {
            Some("a server that could not be watched keeps that flag")
        }
        _ => None,
    }
}

impl Registry {
    /// Writes or replaces the verdict. A maintainer who was sent another text needs a new notice.
    pub async fn write_verdict(
        &self,
        by: &Reviewer,
        entry: Uuid,
        version: &str,
        text: &str,
    ) -> Result<()> {
        let text = input::required("the verdict", text, limits::ESSAY_CHARS)?;
        let (mut tx, mut case) = self.open_case(entry, version).await?;
        if case.docket.current_verdict().is_some_and(|verdict| verdict.text == text) {
            return Ok(());
        }
        if case.docket.disclosure.stage != Stage::Clear {
            case.apply(Event::Found, tx.now)?;
        }
        case.docket.verdict_rests_on = Standing::load(tx.db(), &case).await?.findings();
        case.docket.verdict =
            Some(Statement { text: text.clone(), by: by.name().to_owned(), at: tx.now });
        self.conclude(tx, case, Deed::new(by.name(), "wrote the verdict").confidential(text)).await
    }

    /// Confirms, dismisses or resolves a flag. It replaces any earlier ruling on that check.
    pub async fn rule_on_flag(
        &self,
        by: &Reviewer,
        entry: Uuid,
        version: &str,
        check: &str,
        decision: Decision,
        reason: &str,
    ) -> Result<()> {
        let reason = input::reason(reason)?;
        let (mut tx, mut case) = self.open_case(entry, version).await?;
        let standing = Standing::load(tx.db(), &case).await?;
        let flag = standing.flags().find(|flag| flag.check == check);
        let did = describe(decision, flag.ok_or(Error::no_such("flag on this version"))?)?;
        case.docket.rule(Ruling {
            check: check.to_owned(),
            decision,
            tools: standing.tools_flagged(check),
            reason: Statement { text: reason.clone(), by: by.name().to_owned(), at: tx.now },
            fixed_in: None,
        });
        self.conclude(tx, case, Deed::new(by.name(), did).because(reason)).await
    }

    /// Takes an evaluation out of its version's average, for good.
    pub async fn void(&self, by: &Reviewer, evaluation: Uuid, reason: &str) -> Result<()> {
        let reason = input::reason(reason)?;
        let row = rows!(
            (String, String),
            "SELECT entry_id, version FROM evaluations WHERE id = $1 AND state = 'done'",
            evaluation.to_string()
        );
        let (entry, version) =
            row.fetch_optional(self.db()).await?.ok_or(Error::no_such("finished evaluation"))?;
        let (mut tx, case) = self.open_case(decode_id(&entry)?, &version).await?;
        let void = sql!(
            "UPDATE evaluations SET void_reason = $2 WHERE id = $1 AND void_reason IS NULL",
            evaluation.to_string(),
            &reason
        );
        if void.execute(tx.db()).await?.rows_affected() == 0 {
            return Err(Error::conflict("this evaluation is void already"));
        }
        let deed = Deed::new(by.name(), format!("voided evaluation {evaluation}"));
        self.conclude(tx, case, deed.because(reason)).await
    }

    /// Evaluates a version again, or with `fixed_version` the later one that claims to fix it.
    pub async fn rerun(
        &self,
        by: &Reviewer,
        entry: Uuid,
        version: &str,
        fixed_version: Option<&str>,
    ) -> Result<()> {
        let (mut tx, case) = self.open_case(entry, version).await?;
        let did = crate::maintainer::queue_rerun(&mut tx, &case, fixed_version).await?;
        self.conclude(tx, case, Deed::new(by.name(), did)).await
    }

    /// Queues again an evaluation that was given up.
    pub async fn retry(&self, by: &Reviewer, evaluation: Uuid) -> Result<()> {
        let mut tx = self.begin().await?;
        let entry = queue::revive(&mut tx, Some(evaluation)).await?.pop();
        let deed = Deed::new(by.name(), "queued again an evaluation that was given up");
        deed.record(&mut tx, entry).await?;
        self.commit(tx).await
    }

    /// Queues a server with no submission. Gives the entry's id.
    pub async fn evaluate(
        &self,
        by: &Reviewer,
        launch: &Launch,
        category: Option<Category>,
    ) -> Result<Uuid> {
        let mut tx = self.begin().await?;
        let deed = Deed::new(by.name(), "queued an evaluation");
        let entry = queue::request(&mut tx, launch, category, deed).await?;
        self.commit(tx).await.map(|()| entry)
    }

    /// Changes how an entry is listed. An empty vendor is none.
    pub async fn relabel(
        &self,
        by: &Reviewer,
        entry: Uuid,
        name: &str,
        vendor: &str,
        category: Category,
    ) -> Result<()> {
        let name = input::line("the name", name)?;
        let vendor = Some(vendor.trim()).filter(|vendor| !vendor.is_empty());
        let vendor = vendor.map(|vendor| input::line("the vendor", vendor)).transpose()?;
        let from = vendor.as_ref().map(|vendor| format!(" from {vendor}")).unwrap_or_default();
        let deed =
            Deed::new(by.name(), format!("listed it as {name}{from} under {}", category.label()));
        let mut tx = self.begin().await?;
        let update = sql!(
            "UPDATE entries SET name = $2, vendor = $3, category = $4 WHERE id = $1",
            entry.to_string(),
            name,
            vendor,
            category.slug()
        );
        if update.execute(tx.db()).await?.rows_affected() == 0 {
            return Err(Error::no_such("entry"));
        }
        deed.record(&mut tx, Some(entry)).await?;
        publish::relist(&mut tx, entry).await?;
        publish::publish_acts(&mut tx, entry, None).await?;
        self.commit(tx).await
    }
}

/// The words for the log, if the decision is open to this flag.
fn describe(decision: Decision, flag: &Flag) -> Result<String> {
    let check = &flag.check;
    if let Some(why) = objection(decision, check, flag.severity) {
        return Err(Error::conflict(why));
    }
    Ok(match decision {
        Decision::Confirm => format!("confirmed the flag {check}"),
        Decision::ConfirmHigh => format!("confirmed the flag {check} as high"),
        Decision::Dismiss => format!("dismissed the flag {check}"),
        Decision::Resolve => format!("resolved the flag {check}"),
    })
}
