//! Chooses acts, does them, and shows the model what came of each.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use jiff::SignedDuration;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use verdict_registry::disclosure::Stage;
use verdict_registry::mail::MailState;
use verdict_registry::review::ReviewFile;
use verdict_registry::wire::Decision;
use verdict_registry::{Error, Link, Result, Reviewer, Target, Uuid};

use super::acts::{Act, BEFORE_DELIVERY, IN_A_WINDOW, result};
use super::letters::{Letter, findings};
use super::model::Model;
use crate::evidence::{dangerous, report};
use crate::harness::{App, days, mailbox, service, unique};

const VERSIONS: [&str; 3] = ["1.0.0", "1.0.1", "1.0.2"];

#[derive(Default)]
struct Version {
    model: Model,
    /// Each with the index of the address that it was sent to.
    links: Vec<(usize, Link)>,
    replies: Vec<(usize, String)>,
}

pub struct Simulation<'a> {
    app: App,
    by: &'a Reviewer,
    rng: StdRng,
    name: String,
    entry: Uuid,
    addresses: [String; 2],
    /// How many of each address's messages have been read, and which files of the outbox.
    read: ([usize; 2], BTreeSet<PathBuf>),
    versions: BTreeMap<&'static str, Version>,
    trail: Vec<String>,
}

impl<'a> Simulation<'a> {
    pub async fn new(first: &App, by: &'a Reviewer, seed: u64) -> Self {
        let name = format!("seed-{seed}");
        let app = first.beside(|settings| {
            settings.limits.messages_per_hour = u32::MAX;
            settings.limits.reruns_of_a_fix = u32::MAX;
        });
        let app = app.await;
        app.evaluated(&format!("npm:{name}@{}", VERSIONS[0]), dangerous()).await;
        Self {
            app,
            by,
            rng: StdRng::seed_from_u64(seed),
            entry: format!("npm:{name}").parse::<Target>().unwrap().entry_id(),
            name,
            addresses: ["first", "second"].map(|stem| format!("{}@example.org", unique(stem))),
            read: Default::default(),
            versions: VERSIONS.map(|version| (version, Version::default())).into(),
            trail: Vec::new(),
        }
    }

    /// Does one act, at random or as the desk suggests. Gives it unless it was refused.
    pub async fn step(&mut self) -> Option<Act> {
        let version = VERSIONS[*[0, 0, 0, 0, 1, 2].choose(&mut self.rng).unwrap()];
        let act = match self.rng.random_bool(0.4) {
            true => match self.next_on_the_desk(version).await {
                Some(Act::Deliver) => *BEFORE_DELIVERY.choose(&mut self.rng).unwrap(),
                Some(Act::Wait) => *IN_A_WINDOW.choose(&mut self.rng).unwrap(),
                next => next.unwrap_or(Act::Evaluate),
            },
            false => *Act::ALL.choose(&mut self.rng).unwrap(),
        };
        self.perform(act, version, false).await.then_some(act)
    }

    /// Follows the desk until it is empty, which it must become. Gives how many findings went public.
    pub async fn finish(mut self) -> usize {
        while self.perform(Act::Work, VERSIONS[0], true).await {}
        for version in VERSIONS.into_iter().rev() {
            for round in 0.. {
                let Some(act) = self.next_on_the_desk(version).await else { break };
                let is_done = self.perform(act, version, true).await;
                assert!(is_done && round < 12, "{version} is stuck: {}", self.story());
            }
            let Some(file) = self.file(version).await else { continue };
            if file.case.release.counted().next().is_some() {
                let public = self.versions[version].model.public.as_ref();
                let runs = public.map(|release| &release.evaluations);
                assert_eq!(runs, Some(&file.case.release.evaluations), "{}", self.story());
            }
        }
        self.perform(Act::Tick, VERSIONS[0], true).await;
        self.app.outbox().iter().for_each(|(file, _)| std::fs::remove_file(file).unwrap());
        self.app.registry.close().await;
        self.versions.values().map(|version| version.model.disclosed()).sum()
    }

    async fn next_on_the_desk(&self, version: &str) -> Option<Act> {
        let desk = self.app.registry.desk(self.by).await.unwrap().withheld;
        let case =
            desk.iter().find(|case| case.entry_id == self.entry && case.version == version)?;
        let file = self.file(version).await.unwrap();
        Some(match case.disclosure.stage {
            _ if case.disclosure.disputed || case.disclosure.wants_time => Act::Rule,
            Stage::AwaitingApproval if file.case.release.verdict.is_none() => Act::Verdict,
            Stage::AwaitingApproval => Act::Approve,
            Stage::AwaitingDelivery { .. } if unsent_notice(&file).is_some() => Act::Deliver,
            Stage::AwaitingDelivery { .. } => Act::Tick,
            Stage::Window { .. } => Act::Wait,
            Stage::Clear => panic!("{version} is on the desk for no reason: {}", self.story()),
        })
    }

    async fn perform(&mut self, act: Act, version: &'static str, is_finishing: bool) -> bool {
        // Mail is dated by the clock, so all that was written is sent before that moves.
        if matches!(act, Act::Wait | Act::SendUnrecorded | Act::Deliver) {
            self.app.registry.tick().await.unwrap();
            self.observe().await;
        }
        let outcome = self.attempt(act, version, is_finishing).await;
        self.trail.push(format!("{} {act:?} {version}: {outcome:?}", self.app.registry.now()));
        assert!(!outcome.as_ref().is_err_and(Error::is_ours), "{}", self.story());
        self.observe().await;
        outcome.is_ok()
    }

    /// Gives the choices that it made, for the trail.
    async fn attempt(
        &mut self,
        act: Act,
        version: &'static str,
        is_finishing: bool,
    ) -> Result<String> {
        let nothing = || Error::NotFound("there is nothing to do it to".to_owned());
        let file = self.file(version).await;
        let (registry, by, entry) = (self.app.registry.clone(), self.by, self.entry);
        let (rng, words) = (&mut self.rng, format!("Text {}.", self.trail.len()));
        let state = self.versions.get_mut(version).unwrap();
        let link = if rng.random_bool(0.8) { state.links.last() } else { state.links.choose(rng) };
        let link = link.cloned().ok_or_else(nothing);
        let address = usize::from(rng.random_bool(0.25));
        match act {
            Act::Evaluate | Act::Work | Act::Rerun | Act::Fix => {
                let later = VERSIONS[rng.random_range(1..3)];
                match act {
                    Act::Evaluate => {
                        _ = self.app.add(&format!("npm:{}@{version}", self.name)).await
                    }
                    Act::Rerun => registry.rerun(by, entry, version, None).await?,
                    Act::Fix => registry.ask_for_rerun(&link?.1, later).await?,
                    _ => {}
                }
                if act != Act::Work && rng.random_bool(0.3) {
                    return Ok("left in the queue".to_owned());
                }
                let job = registry.claim_next().await?.ok_or_else(nothing)?;
                let (kind, result) = result(rng, job.launch.target.version() != Some(VERSIONS[0]));
                registry.complete(job.id, &job.lease, report(&job.launch.target, result)).await?;
                return Ok(format!("{} is {kind}", job.launch.target));
            }
            Act::Verdict => registry.write_verdict(by, entry, version, &words).await?,
            Act::Approve | Act::Link => {
                let to = &self.addresses[address];
                match act {
                    Act::Approve => registry.approve(by, entry, version, to).await?,
                    _ => registry.send_link(by, entry, version, to).await?,
                }
                let replaced = state
                    .replies
                    .iter()
                    .filter(|(from, _)| *from != address && act == Act::Approve);
                state.model.dead_replies.extend(replaced.map(|(_, reply)| reply.clone()));
                return Ok(to.clone());
            }
            Act::Tick => registry.tick().await?,
            Act::SendUnrecorded | Act::Deliver => {
                let path = file.as_ref().and_then(unsent_notice).ok_or_else(nothing)?;
                let (_, text) =
                    self.app.outbox().into_iter().find(|(file, _)| file == path).unwrap();
                state.model.receive(&Letter::from_outbox(text), registry.now());
                if act == Act::Deliver {
                    registry.record_delivery(by, entry, version, &words).await?;
                }
            }
            Act::Reply => {
                let (from, link) = link?;
                registry.reply(&link, &words).await?;
                state.replies.push((from, words));
            }
            Act::RemoveReply => {
                match rng.random() {
                    true => registry.withdraw_reply(&link?.1).await?,
                    false => registry.remove_reply(by, entry, version, &words).await?,
                }
                state.model.dead_replies.extend(state.replies.drain(..).map(|(_, reply)| reply));
            }
            Act::Dispute => {
                registry.dispute(&link?.1, &words).await?;
                state.model.is_disputed = true;
            }
            Act::AskForTime => {
                registry.ask_for_time(&link?.1, &words).await?;
                state.model.wants_time = true;
            }
            Act::Rule => {
                let upheld = state.model.is_disputed && rng.random();
                registry.rule_on_dispute(by, entry, version, upheld, &words).await?;
                state.model.wants_time &= state.model.is_disputed;
                state.model.is_disputed = false;
                return Ok(format!("upheld: {upheld}"));
            }
            Act::Extend => {
                registry.extend_window(by, entry, version, rng.random_range(1..30), &words).await?;
                state.model.wants_time = false;
            }
            Act::Flag => {
                let flags = file.ok_or_else(nothing)?.case.release.flags;
                let check = &flags.choose(rng).ok_or_else(nothing)?.check;
                let all = [
                    Decision::Confirm,
                    Decision::ConfirmHigh,
                    Decision::Dismiss,
                    Decision::Resolve,
                ];
                let decision = *all.choose(rng).unwrap();
                registry.rule_on_flag(by, entry, version, check, decision, &words).await?;
                return Ok(format!("{decision:?} {check}"));
            }
            Act::Void => {
                let runs =
                    Vec::from_iter(file.ok_or_else(nothing)?.case.release.counted().cloned());
                registry
                    .void(by, runs.choose(rng).ok_or_else(nothing)?.evaluation_id, &words)
                    .await?;
            }
            Act::Restart => {
                let smtp = rng.random_bool(0.5).then(|| service("SMTP"));
                registry.close().await;
                self.app = self.app.beside(|settings| settings.smtp = smtp).await;
            }
            Act::Wait => {
                // Often to the very second before a window ends, or the second that it does.
                let due = file.and_then(|file| file.case.disclosure.due_at());
                let left =
                    due.map(|due| due.duration_since(registry.now()).max(SignedDuration::ZERO));
                let time = match (left, rng.random_range(0..3)) {
                    (Some(left), choice) if is_finishing || choice == 0 => left,
                    (Some(left), 1) if !left.is_zero() => left - SignedDuration::from_secs(1),
                    _ => days(rng.random_range(1..9)),
                };
                self.app.pass(time).await;
            }
        }
        Ok(String::new())
    }

    /// Reads the new mail, and then holds what is public to it.
    async fn observe(&mut self) {
        let (registry, now) = (self.app.registry.clone(), self.app.registry.now());
        let mut letters = Vec::new();
        for (n, address) in self.addresses.iter().enumerate() {
            let new = mailbox(address).split_off(self.read.0[n]);
            self.read.0[n] += new.len();
            letters.extend(new.iter().map(|message| (n, Letter::from_mailbox(message), true)));
        }
        for (file, text) in self.app.outbox() {
            if self.read.1.insert(file) {
                let n = usize::from(text.contains(&self.addresses[1]));
                letters.push((n, Letter::from_outbox(text), false));
            }
        }
        // A folder lists its files in any order, and a seed must give the same sequence.
        letters.sort_by_key(|(address, ..)| *address);
        let story = self.story();
        for (version, state) in &mut self.versions {
            // Mail goes out last in a tick, so it promises nothing of what that tick published.
            if let Ok(details) = registry.details(self.entry, Some(version)).await {
                let release = details.release;
                if state.model.is_news(&release) {
                    let report =
                        serde_json::to_value(registry.report(&release).await.unwrap()).unwrap();
                    let dismissed =
                        release.rulings.iter().filter(|r| r.decision == Decision::Dismiss);
                    let found =
                        findings(&report, &Vec::from_iter(dismissed.map(|r| r.check.as_str())));
                    let verdict = state.model.judge(&release, &found, now);
                    verdict.unwrap_or_else(|why| panic!("{version} is public, but {why}: {story}"));
                }
                state.model.public = Some(release);
            }
            let title = format!("{} {version}", self.name);
            for (address, letter, has_arrived) in
                letters.iter().filter(|(_, l, _)| l.is_about(&title))
            {
                let is_past = letter
                    .promised_date()
                    .is_some_and(|date| date + SignedDuration::from_mins(1) <= now);
                assert!(!is_past, "{} is sent at {now}: {story}", letter.text);
                // A notice in the outbox promises nothing until someone sends it.
                if *has_arrived || letter.notice().is_none() {
                    state.model.receive(letter, now);
                }
                state
                    .links
                    .extend(self.app.link_in(&letter.text).await.map(|link| (*address, link)));
            }
        }
    }

    async fn file(&self, version: &str) -> Option<ReviewFile> {
        self.app.registry.review_file(self.by, self.entry, Some(version)).await.ok()
    }

    fn story(&self) -> String {
        format!("{}\n{}", self.name, self.trail.join("\n"))
    }
}

fn unsent_notice(file: &ReviewFile) -> Option<&PathBuf> {
    file.mail.iter().find_map(|mail| match &mail.state {
        MailState::InOutbox(path) if mail.subject.starts_with("Before we publish") => Some(path),
        _ => None,
    })
}
