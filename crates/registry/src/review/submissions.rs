//! What the public sends in. Nothing is run until a reviewer accepts it.

use uuid::Uuid;
use verdict_report::words::shell_line;

use super::requests::request;
use crate::context::Context;
use crate::model::launch::refuse_secrets;
use crate::model::pasted::Pasted;
use crate::model::submission::{Filed, Kind, Note, Outcome, Proposal, Submission};
use crate::model::{input, limits, token};
use crate::store::{LogEntry, Throttle, Tx};
use crate::{Category, Client, Error, Launch, Result, Reviewer, publish, store};

/// The answer is the same whether the server is new, waiting or held.
pub async fn submit(cx: &Context, client: Client, proposal: &Proposal) -> Result<()> {
    file(cx, client, proposal).await.map(drop)
}

/// As `submit`, and gives the receipt that `outcome` takes. Duplicates share it.
pub async fn file(cx: &Context, client: Client, proposal: &Proposal) -> Result<String> {
    let (filed, args, text) = match proposal.kind {
        Kind::Server => {
            let (filed, args) = server(proposal)?;
            (filed, args, input::optional("the note", &proposal.note, limits::ESSAY_CHARS)?)
        }
        Kind::Problem => {
            let text = input::required("the problem", &proposal.note, limits::ESSAY_CHARS)?;
            (Filed::new(None, None), String::new(), text)
        }
    };
    let contact = Some(proposal.contact.trim()).filter(|contact| !contact.is_empty());
    let contact = contact.map(input::email).transpose()?.map(|address| address.to_string());
    let fingerprint = token::hash(match filed.subject() {
        Some(subject) => format!("server {subject}"),
        None => text
            .to_lowercase()
            .split_whitespace()
            .fold("problem".to_owned(), |all, word| all + " " + word),
    });

    let mut tx = cx.begin().await?;
    let most = cx.limits().submissions_per_hour;
    Throttle::hourly("submissions", client.network(), most).spend(&mut tx).await?;
    let mut filed = store::submissions::open_like(&mut tx, &fingerprint).await?.unwrap_or(filed);
    filed.submission.merge(Note { at: tx.now, text, args, contact });
    store::submissions::save(&mut tx, &fingerprint, &filed).await?;
    cx.commit(tx).await.map(|()| fingerprint)
}

/// With its arguments as a line. Those that were typed apart take the place of a command's.
fn server(proposal: &Proposal) -> Result<(Filed, String)> {
    let target = input::required("the server", &proposal.target, limits::REASON_CHARS)?;
    let mut args = Launch::split_args(&proposal.args)?;
    let filed = match Pasted::read(&target)? {
        Pasted::Server(mut launch) => {
            if args.is_empty() {
                args.clone_from(&launch.args);
            }
            launch.args.clone_from(&args);
            launch.check_publishable()?;
            Filed::new(Some(launch), None)
        }
        Pasted::Altered { line, .. } => {
            refuse_secrets(&Launch::split_args(&line)?)?;
            Filed::new(None, Some(line))
        }
        Pasted::Name(text) | Pasted::Repository { address: text, .. } => {
            Filed::new(None, Some(text))
        }
    };
    refuse_secrets(&args).map(|()| (filed, shell_line(args)))
}

pub async fn outcome(cx: &Context, receipt: &str) -> Result<Outcome> {
    let (filed, is_closed) = store::submissions::latest(cx.db(), receipt).await?;
    let meant = filed.subject().and_then(|subject| Pasted::read(&subject).ok());
    let mut listed = Vec::new();
    for target in meant.iter().flat_map(Pasted::targets) {
        let version = target.pin().filter(|_| target.is_exact());
        match publish::read::details(cx, target.entry_id(), version).await {
            Err(Error::NotFound(_)) => {}
            details => listed.push(details?),
        }
    }
    let subject = filed.unresolved.clone().or(filed.subject());
    Ok(Outcome { subject, is_closed, answer: filed.answer, listed })
}

/// The oldest that are open, up to a page.
pub async fn submissions(cx: &Context, by: &Reviewer) -> Result<Vec<Submission>> {
    Ok(waiting(cx, by).await?.into_iter().map(|filed| filed.submission).collect())
}

pub async fn waiting(cx: &Context, _: &Reviewer) -> Result<Vec<Filed>> {
    store::submissions::open(cx.db(), limits::MOST_PAGE_ENTRIES).await
}

/// Queues a submitted server, with other arguments if they are given. Gives the entry's id.
pub async fn accept(
    cx: &Context,
    by: &Reviewer,
    id: Uuid,
    args: Option<&str>,
    category: Option<Category>,
) -> Result<Uuid> {
    accept_as(cx, by, id, None, args, category).await
}

/// As `accept`, with the package that a bare name or a repository stands for.
pub async fn accept_as(
    cx: &Context,
    by: &Reviewer,
    id: Uuid,
    target: Option<&str>,
    args: Option<&str>,
    category: Option<Category>,
) -> Result<Uuid> {
    let mut tx = cx.begin().await?;
    let mut filed = store::submissions::open_by_id(&mut tx, id).await?;
    let mut launch = match (filed.submission.launch.take(), &filed.unresolved, target) {
        (Some(launch), ..) => launch,
        (None, Some(_), Some(target)) => Launch::parse(target, "")?,
        (None, Some(_), None) => return Err(Error::invalid("say which package or URL it is")),
        (None, None, _) => return Err(Error::conflict("a problem has nothing to run; close it")),
    };
    if let Some(args) = args {
        launch.args = Launch::split_args(args)?;
    }
    let act = LogEntry::new(by.name(), "accepted a submission");
    let entry = request(&mut tx, &launch, category, act).await?;
    filed.submission.launch = Some(launch);
    store::submissions::finish(&mut tx, &filed, "accepted").await?;
    cx.commit(tx).await.map(|()| entry)
}

/// Declines a server, or marks a problem as dealt with. The sender can read the reason.
pub async fn close_submission(cx: &Context, by: &Reviewer, id: Uuid, reason: &str) -> Result<()> {
    let reason = input::reason(reason)?;
    let mut tx = cx.begin().await?;
    let filed = store::submissions::open_by_id(&mut tx, id).await?;
    let filed = Filed { answer: Some(reason.clone()), ..filed };
    store::submissions::finish(&mut tx, &filed, "closed").await?;
    LogEntry::new(by.name(), format!("closed submission {id}"))
        .because(reason)
        .record(&mut tx, None)
        .await?;
    cx.commit(tx).await
}

/// Puts a problem that the registry itself has found before the reviewers.
pub(crate) async fn raise_problem(tx: &mut Tx, text: String) -> Result<()> {
    let mut filed = Filed::new(None, None);
    filed.submission.merge(Note { at: tx.now, text, args: String::new(), contact: None });
    store::submissions::save(tx, &filed.submission.id.to_string(), &filed).await
}
