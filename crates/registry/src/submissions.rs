//! What the public sends in. Nothing is run until a reviewer accepts it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::log::Deed;
use crate::store::{Tx, decode, decode_all, encode};
use crate::throttle::Throttle;
use crate::{
    Category, Client, Error, Launch, Registry, Result, Reviewer, input, limits, queue, token,
};

/// Duplicates past this many are counted, and their words dropped.
const NOTES_KEPT: usize = 20;

/// A form or a JSON body, as it was sent. An empty field is one that was left out.
#[derive(Debug, Clone, Default, Deserialize, ToSchema)]
#[serde(default)]
pub struct Proposal {
    pub kind: Kind,
    /// For a server: `npm:NAME[@VERSION]`, `pypi:NAME[==VERSION]`, a purl or a URL.
    pub target: String,
    /// For a server: its arguments, as typed in a shell.
    pub args: String,
    /// The problem, or anything that a reviewer should know about the server.
    pub note: String,
    /// An e-mail address, which only reviewers see.
    pub contact: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// A server to test.
    #[default]
    Server,
    /// A problem with the method, or with a finding.
    Problem,
}

/// A proposal and its duplicates, waiting for a reviewer.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Submission {
    pub id: Uuid,
    /// `None` for a problem.
    pub launch: Option<Launch>,
    /// One for each distinct proposal, oldest first.
    pub notes: Vec<Note>,
    pub times_sent: u64,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Note {
    pub at: Timestamp,
    pub text: String,
    pub args: String,
    pub contact: Option<String>,
}

impl Registry {
    /// The answer is the same whether the server is new, waiting, held or published.
    pub async fn submit(&self, client: Client, proposal: &Proposal) -> Result<()> {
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

        let mut tx = self.begin().await?;
        let most = self.limits().submissions_per_hour;
        Throttle::hourly("submissions", client.network(), most).spend(&mut tx).await?;
        let open = column!(
            String,
            "SELECT document FROM submissions WHERE fingerprint = $1 AND state = 'open'",
            &fingerprint
        );
        let mut submission = match open.fetch_optional(tx.db()).await? {
            Some(open) => decode(open)?,
            None => Submission { id: token::id(), launch, notes: Vec::new(), times_sent: 0 },
        };
        submission.merge(Note { at: tx.now, text, args, contact });
        save(&mut tx, &fingerprint, &submission).await?;
        self.commit(tx).await
    }

    /// The oldest that are open, up to a page.
    pub async fn submissions(&self, _: &Reviewer) -> Result<Vec<Submission>> {
        let open = column!(
            String,
            "SELECT document FROM submissions WHERE state = 'open' ORDER BY seq LIMIT $1",
            i64::from(limits::MOST_PAGE_ENTRIES)
        );
        decode_all(open.fetch_all(self.db()).await?)
    }

    /// Queues a submitted server, with other arguments if they are given. Gives the entry's id.
    pub async fn accept(
        &self,
        by: &Reviewer,
        id: Uuid,
        args: Option<&str>,
        category: Option<Category>,
    ) -> Result<Uuid> {
        let mut tx = self.begin().await?;
        let launch = take(&mut tx, id, "accepted").await?.launch;
        let launch =
            launch.ok_or_else(|| Error::conflict("a problem has nothing to run; close it"))?;
        let launch = match args {
            Some(args) => Launch::parse(&launch.target.to_string(), args)?,
            None => launch,
        };
        let deed = Deed::new(by.name(), "accepted a submission");
        let entry = queue::request(&mut tx, &launch, category, deed).await?;
        self.commit(tx).await.map(|()| entry)
    }

    /// Declines a server, or marks a problem as dealt with.
    pub async fn close_submission(&self, by: &Reviewer, id: Uuid, reason: &str) -> Result<()> {
        let reason = input::reason(reason)?;
        let mut tx = self.begin().await?;
        take(&mut tx, id, "closed").await?;
        Deed::new(by.name(), format!("closed submission {id}"))
            .because(reason)
            .record(&mut tx, None)
            .await?;
        self.commit(tx).await
    }
}

impl Submission {
    fn merge(&mut self, note: Note) {
        self.times_sent += 1;
        let is_new = self.notes.iter().all(|kept| Note { at: note.at, ..kept.clone() } != note);
        if is_new && self.notes.len() < NOTES_KEPT {
            self.notes.push(note);
        }
    }
}

/// Puts a problem that the registry itself has found before the reviewers.
pub(crate) async fn raise_problem(tx: &mut Tx, text: String) -> Result<()> {
    let id = token::id();
    let notes = vec![Note { at: tx.now, text, args: String::new(), contact: None }];
    save(tx, &id.to_string(), &Submission { id, launch: None, notes, times_sent: 1 }).await
}

async fn save(tx: &mut Tx, fingerprint: &str, submission: &Submission) -> Result<()> {
    let upsert = sql!(
        "INSERT INTO submissions (id, seq, fingerprint, state, document) VALUES ($1, $2, $3, 'open', $4)
         ON CONFLICT (id) DO UPDATE SET document = $4",
        submission.id.to_string(),
        tx.next("submissions", "seq").await?,
        fingerprint,
        encode(submission)?
    );
    upsert.execute(tx.db()).await?;
    Ok(())
}

async fn take(tx: &mut Tx, id: Uuid, state: &str) -> Result<Submission> {
    let open = column!(
        String,
        "SELECT document FROM submissions WHERE id = $1 AND state = 'open'",
        id.to_string()
    );
    let submission =
        open.fetch_optional(tx.db()).await?.ok_or(Error::no_such("open submission"))?;
    sql!("UPDATE submissions SET state = $2 WHERE id = $1", id.to_string(), state)
        .execute(tx.db())
        .await?;
    decode(submission)
}
