//! Every operation of a [`Registry`], under the module that does it and documents it.

use crate::model::setup::{Secrets, TestSetup};
use uuid::Uuid;
use verdict_report::Report;
use verdict_report::signing::{Bundle, KeySet};

use crate::community::builders::Builder;
use crate::fetch::Service;
use crate::model::queue::{GivenUp, Job, Trouble, Worker};
use crate::model::ratings::{ModeratedNote, OwnRating, Rating};
use crate::model::submission::{Proposal, Submission};
use crate::model::wire::{Decision, Log};
use crate::review::{CaseFile, Desk, ReviewFile};
use crate::upkeep::operator::{Listed, Starter};
use crate::upkeep::options::Upkeep;
use crate::upkeep::sync::Synced;
use crate::{Category, Client, Launch, Link, Registry, Result, Reviewer};

/// Makes each `layer::module::name(context, …)` an async method of the same name.
macro_rules! operations {
    ($layer:ident: $($module:ident {
        $(fn $name:ident($($argument:ident: $kind:ty),*) $(-> $output:ty)?;)*
    })*) => {
        impl Registry {$($(
            #[doc = concat!("See `", stringify!($layer), "::", stringify!($module), "`.")]
            pub async fn $name(&self, $($argument: $kind),*) $(-> $output)? {
                crate::$layer::$module::$name(self.context(), $($argument),*).await
            }
        )*)*}
    };
}

operations! { publish:
    feed {
        fn feed(entry: Option<Uuid>, before: Option<i64>) -> Result<String>;
    }
    read {
        fn evaluation(id: Uuid) -> Result<Report>;
        fn log(id: Uuid) -> Result<Log>;
    }
    signing {
        fn keys() -> Result<KeySet>;
        fn rotate_key() -> Result<String>;
        fn revoke_key(id: &str) -> Result<()>;
        fn bundle(id: Uuid, version: Option<&str>) -> Result<Bundle>;
    }
}

operations! { review:
    accounts {
        fn set_reviewer(name: &str, password: &str) -> Result<()>;
        fn remove_reviewer(name: &str) -> Result<()>;
        fn sign_in(client: Client, name: &str, password: &str) -> Result<Reviewer>;
        fn sign_out(reviewer: &Reviewer) -> Result<()>;
        fn reviewer(cookies: &str) -> Result<Option<Reviewer>>;
    }
    case_file {
        fn case_file(link: &Link) -> Result<CaseFile>;
        fn review_file(by: &Reviewer, entry: Uuid, version: Option<&str>) -> Result<ReviewFile>;
    }
    desk {
        fn desk(by: &Reviewer) -> Result<Desk>;
    }
    disclosure {
        fn approve(by: &Reviewer, entry: Uuid, version: &str, email: &str) -> Result<()>;
        fn record_delivery(by: &Reviewer, entry: Uuid, version: &str, how: &str) -> Result<()>;
        fn extend_window(
            by: &Reviewer, entry: Uuid, version: &str, by_days: u32, reason: &str
        ) -> Result<()>;
        fn rule_on_dispute(
            by: &Reviewer, entry: Uuid, version: &str, upheld: bool, reason: &str
        ) -> Result<()>;
        fn send_link(by: &Reviewer, entry: Uuid, version: &str, email: &str) -> Result<()>;
    }
    links {
        fn link(secret: &str) -> Result<Link>;
    }
    maintainer {
        fn reply(link: &Link, text: &str) -> Result<()>;
        fn withdraw_reply(link: &Link) -> Result<()>;
        fn dispute(link: &Link, grounds: &str) -> Result<()>;
        fn ask_for_time(link: &Link, reason: &str) -> Result<()>;
        fn ask_for_rerun(link: &Link, fixed_version: &str) -> Result<()>;
    }
    outbox {
        fn mark_sent(by: &Reviewer, entry: Uuid, version: &str, mail: Uuid) -> Result<()>;
    }
    requests {
        fn clear_given_up(by: &Reviewer, evaluation: Uuid) -> Result<()>;
        fn rerun(
            by: &Reviewer, entry: Uuid, version: &str, fixed_version: Option<&str>
        ) -> Result<()>;
        fn retry(by: &Reviewer, evaluation: Uuid) -> Result<()>;
        fn evaluate(by: &Reviewer, launch: &Launch, category: Option<Category>) -> Result<Uuid>;
    }
    rulings {
        fn write_verdict(by: &Reviewer, entry: Uuid, version: &str, text: &str) -> Result<()>;
        fn rule_on_flag(
            by: &Reviewer, entry: Uuid, version: &str, check: &str, decision: Decision, reason: &str
        ) -> Result<()>;
        fn remove_reply(by: &Reviewer, entry: Uuid, version: &str, reason: &str) -> Result<()>;
        fn void(by: &Reviewer, evaluation: Uuid, reason: &str) -> Result<()>;
        fn relabel(
            by: &Reviewer, entry: Uuid, name: &str, vendor: &str, category: Category
        ) -> Result<()>;
    }
    setups {
        fn set_up(
            by: &Reviewer, entry: Uuid, version: &str, setup: &TestSetup, given: &Secrets
        ) -> Result<()>;
        fn propose_profile(link: &Link, profile: &str) -> Result<()>;
    }
    submissions {
        fn submit(client: Client, proposal: &Proposal) -> Result<()>;
        fn submissions(by: &Reviewer) -> Result<Vec<Submission>>;
        fn accept(
            by: &Reviewer, id: Uuid, args: Option<&str>, category: Option<Category>
        ) -> Result<Uuid>;
        fn close_submission(by: &Reviewer, id: Uuid, reason: &str) -> Result<()>;
    }
}

operations! { fleet:
    dispatch {
        fn keep_dispatching();
        fn queue_role(name: &str) -> Result<String>;
    }
    given_up {
        fn given_up() -> Result<Vec<GivenUp>>;
        fn retry_given_up(only: Option<Uuid>) -> Result<usize>;
    }
    intake {
        fn complete(id: Uuid, lease: &str, report: Report) -> Result<()>;
    }
    queue {
        fn claim_next() -> Result<Option<Job>>;
        fn claim(id: Uuid, worker: Option<&str>) -> Result<Option<Job>>;
        fn secrets(id: Uuid, lease: &str, worker: Option<&str>) -> Result<Secrets>;
        fn renew(id: Uuid, lease: &str) -> Result<()>;
        fn abandon(id: Uuid, lease: &str, trouble: &Trouble) -> Result<()>;
    }
    tokens {
        fn add_worker(name: &str) -> Result<String>;
        fn add_trusted_worker(name: &str) -> Result<String>;
        fn revoke_worker(name: &str) -> Result<()>;
        fn workers() -> Result<Vec<Worker>>;
    }
}

operations! { upkeep:
    chores {
        fn keep_up(upkeep: &Upkeep);
        fn tick() -> Result<()>;
        fn keep_current();
    }
    operator {
        fn add(launch: &Launch, category: Option<Category>) -> Result<Uuid>;
        fn add_with_secrets(
            launch: &Launch, category: Option<Category>, secrets: &Secrets
        ) -> Result<Uuid>;
        fn add_new_with_secrets(servers: &[Starter], secrets: &Secrets) -> Result<Vec<Uuid>>;
        fn add_new(servers: &[Starter]) -> Result<Vec<Uuid>>;
        fn list() -> Result<Vec<Listed>>;
    }
    releases {
        fn watch_releases(upkeep: &Upkeep) -> Result<()>;
    }
    schedule {
        fn follow_schedule(upkeep: &Upkeep) -> Result<()>;
    }
    sync {
        fn sync(source: &Service) -> Result<Synced>;
        fn sync_if_due(upkeep: &Upkeep) -> Result<()>;
    }
}

operations! { community:
    builders {
        fn send_sign_in_link(client: Client, email: &str, next: &str) -> Result<()>;
        fn redeem_sign_in_link(secret: &str) -> Result<(Builder, String)>;
        fn builder(cookies: &str) -> Result<Option<Builder>>;
        fn sign_out_builder(builder: &Builder) -> Result<()>;
        fn delete_builder(builder: &Builder) -> Result<()>;
    }
    fit {
        fn fit_ratings() -> Result<()>;
    }
    notes {
        fn public_notes(entry: Uuid, version: &str) -> Result<Vec<String>>;
        fn notes(by: &Reviewer, before: Option<i64>) -> Result<Vec<ModeratedNote>>;
        fn hide_note(by: &Reviewer, id: Uuid, hide: bool, reason: &str) -> Result<()>;
    }
    rate {
        fn rate(client: Client, by: &Builder, rating: &Rating<'_>) -> Result<()>;
        fn withdraw_rating(by: &Builder, entry: Uuid, version: &str) -> Result<()>;
        fn ratings_by(by: &Builder, entry: Option<Uuid>) -> Result<Vec<OwnRating>>;
        fn name_maintainer(by: &Reviewer, entry: Uuid, email: &str) -> Result<()>;
    }
}
