//! What a reviewer can do. No act takes a number: a score moves only through the evidence.

use uuid::Uuid;
use verdict_report::{Flag, REACH_UNOBSERVED, Severity};

use super::outbox;
use super::settle::{check_unchanged, conclude, open_case};
use crate::context::Context;
use crate::model::wire::{Decision, Ruling, Statement};
use crate::model::{input, limits};
use crate::store::LogEntry;
use crate::{Category, Error, Result, Reviewer, publish, store};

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

/// Writes or replaces the verdict. A maintainer who was sent another text needs a new notice, or,
/// once the findings are public, is sent the new one.
pub async fn write_verdict(
    cx: &Context,
    by: &Reviewer,
    entry: Uuid,
    version: &str,
    text: &str,
) -> Result<()> {
    let text = input::required("the verdict", text, limits::ESSAY_CHARS)?;
    let (mut tx, mut case) = open_case(cx, entry, version, by.seen()).await?;
    if case.state.current_verdict().is_some_and(|verdict| verdict.text == text) {
        return Ok(());
    }
    let assessment = store::evaluations::assess(tx.db(), &case).await?;
    let verdict = Statement { text: text.clone(), by: by.name().to_owned(), at: tx.now };
    case.state.write_verdict(verdict, assessment.grounds());
    let act = LogEntry::new(by.name(), "wrote the verdict").confidential(text.clone());
    let findings = assessment.findings();
    match !findings.is_empty() && findings.beyond(&case.state.disclosed).is_empty() {
        true => outbox::conclude_and_tell(cx, tx, case, act, "changed the verdict", &text).await,
        false => conclude(cx, tx, case, act).await,
    }
}

/// Confirms, dismisses or resolves a flag. It replaces any earlier ruling on that check.
pub async fn rule_on_flag(
    cx: &Context,
    by: &Reviewer,
    entry: Uuid,
    version: &str,
    check: &str,
    decision: Decision,
    reason: &str,
) -> Result<()> {
    let reason = input::reason(reason)?;
    let (mut tx, mut case) = open_case(cx, entry, version, by.seen()).await?;
    let assessment = store::evaluations::assess(tx.db(), &case).await?;
    let flag = assessment.flags().find(|flag| flag.check == check);
    let did = describe(decision, flag.ok_or(Error::no_such("flag on this version"))?)?;
    case.state.rule(Ruling {
        check: check.to_owned(),
        decision,
        tools: assessment.tools_flagged(check),
        reason: Statement { text: reason.clone(), by: by.name().to_owned(), at: tx.now },
        fixed_in: None,
    });
    conclude(cx, tx, case, LogEntry::new(by.name(), did).because(reason)).await
}

/// Takes an evaluation out of its version's average, for good.
pub async fn void(cx: &Context, by: &Reviewer, evaluation: Uuid, reason: &str) -> Result<()> {
    let reason = input::reason(reason)?;
    let (entry, version) = store::evaluations::subject(cx.db(), evaluation).await?;
    let (mut tx, case) = open_case(cx, entry, &version, by.seen()).await?;
    store::evaluations::void(&mut tx, evaluation, &reason).await?;
    let act = LogEntry::new(by.name(), format!("voided evaluation {evaluation}"));
    conclude(cx, tx, case, act.because(reason)).await
}

/// Removes a reply that is not the maintainer's, or must not be shown.
pub async fn remove_reply(
    cx: &Context,
    by: &Reviewer,
    entry: Uuid,
    version: &str,
    reason: &str,
) -> Result<()> {
    let reason = input::reason(reason)?;
    let (mut tx, mut case) = open_case(cx, entry, version, by.seen()).await?;
    let removed = super::maintainer::take_reply(&mut tx, &mut case).await?;
    let act = LogEntry::new(by.name(), "removed the reply").because(reason);
    conclude(cx, tx, case, act.confidential(removed.text)).await
}

/// Changes how an entry is listed. An empty vendor is none.
pub async fn relabel(
    cx: &Context,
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
    let act =
        LogEntry::new(by.name(), format!("listed it as {name}{from} under {}", category.label()));
    let mut tx = cx.begin().await?;
    if let Some(seen) = by.seen() {
        let case = store::cases::load(tx.db(), entry, &seen.version).await?;
        check_unchanged(&mut tx, &case, seen).await?;
    }
    store::entries::relabel(&mut tx, entry, &name, vendor, category).await?;
    act.record(&mut tx, Some(entry)).await?;
    publish::relist(&mut tx, entry).await?;
    publish::publish_acts(&mut tx, entry, None).await?;
    cx.commit(tx).await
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
