//! What the public sends in. Nothing is run until a reviewer accepts it.

use uuid::Uuid;

use super::requests::request;
use crate::context::Context;
use crate::model::submission::{Kind, Note, Proposal, Submission};
use crate::model::{input, limits, token};
use crate::store::{LogEntry, Throttle, Tx};
use crate::{Category, Client, Error, Launch, Result, Reviewer, store};

/// The answer is the same whether the server is new, waiting, held or published.
pub async fn submit(cx: &Context, client: Client, proposal: &Proposal) -> Result<()> {
    let (launch, text) = match proposal.kind {
        Kind::Server => (
            Some(Launch::parse(&proposal.target, &proposal.args)?),
            input::optional("the note", &proposal.note, limits::ESSAY_CHARS)?,
        ),
        Kind::Problem => {
            (None, input::required("the problem", &proposal.note, limits::ESSAY_CHARS)?)
        }
    };
    let contact = Some(proposal.contact.trim()).filter(|contact| !contact.is_empty());
    let contact = contact.map(input::email).transpose()?.map(|address| address.to_string());
    let fingerprint = token::hash(match &launch {
        Some(launch) => format!("server {}", launch.target),
        None => text
            .to_lowercase()
            .split_whitespace()
            .fold("problem".to_owned(), |all, word| all + " " + word),
    });
    let args = launch.as_ref().map(|_| proposal.args.trim().to_owned()).unwrap_or_default();

    let mut tx = cx.begin().await?;
    let most = cx.limits().submissions_per_hour;
    Throttle::hourly("submissions", client.network(), most).spend(&mut tx).await?;
    let mut submission = match store::submissions::open_like(&mut tx, &fingerprint).await? {
        Some(open) => open,
        None => Submission { id: token::id(), launch, notes: Vec::new(), times_sent: 0 },
    };
    submission.merge(Note { at: tx.now, text, args, contact });
    store::submissions::save(&mut tx, &fingerprint, &submission).await?;
    cx.commit(tx).await
}

/// The oldest that are open, up to a page.
pub async fn submissions(cx: &Context, _: &Reviewer) -> Result<Vec<Submission>> {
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
    let mut tx = cx.begin().await?;
    let launch = store::submissions::take(&mut tx, id, "accepted").await?.launch;
    let launch = launch.ok_or_else(|| Error::conflict("a problem has nothing to run; close it"))?;
    let launch = match args {
        Some(args) => Launch::parse(&launch.target.to_string(), args)?,
        None => launch,
    };
    let act = LogEntry::new(by.name(), "accepted a submission");
    let entry = request(&mut tx, &launch, category, act).await?;
    cx.commit(tx).await.map(|()| entry)
}

/// Declines a server, or marks a problem as dealt with.
pub async fn close_submission(cx: &Context, by: &Reviewer, id: Uuid, reason: &str) -> Result<()> {
    let reason = input::reason(reason)?;
    let mut tx = cx.begin().await?;
    store::submissions::take(&mut tx, id, "closed").await?;
    LogEntry::new(by.name(), format!("closed submission {id}"))
        .because(reason)
        .record(&mut tx, None)
        .await?;
    cx.commit(tx).await
}

/// Puts a problem that the registry itself has found before the reviewers.
pub(crate) async fn raise_problem(tx: &mut Tx, text: String) -> Result<()> {
    let id = token::id();
    let notes = vec![Note { at: tx.now, text, args: String::new(), contact: None }];
    store::submissions::save(
        tx,
        &id.to_string(),
        &Submission { id, launch: None, notes, times_sent: 1 },
    )
    .await
}
