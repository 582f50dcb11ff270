//! Builders who sign in through the outbox, and two camps of them.

use std::fs;
use std::net::Ipv4Addr;

use verdict_registry::ratings::{Answer, Builder, Rating};
use verdict_registry::{Client, Launch, Registry, Settings, Uuid};

use super::evidence::{good, report};

pub const VERSION: &str = "1.0.0";
/// Four in a camp are the fewest who can give it a stance.
pub const CAMP: usize = 4;
const DIVISIVE: usize = 10;

/// Each name has a network of its own.
pub fn client(name: &str) -> Client {
    Client(
        Ipv4Addr::from_bits(
            name.bytes().fold(0, |sum: u32, b| sum.wrapping_mul(31) ^ u32::from(b)),
        )
        .into(),
    )
}

/// Takes the one message in the outbox, and gives its link.
pub fn link_in_outbox(settings: &Settings) -> String {
    let path = fs::read_dir(settings.outbox()).unwrap().next().unwrap().unwrap().path();
    let text = fs::read_to_string(&path).unwrap().replace("=\r\n", "");
    fs::remove_file(path).unwrap();
    text.split_whitespace().find(|word| word.starts_with("http")).unwrap().to_owned()
}

pub async fn sign_up(registry: &Registry, email: &str) -> Builder {
    registry.send_sign_in_link(client(email), email, "").await.unwrap();
    let link = link_in_outbox(registry.settings());
    registry.redeem_sign_in_link(link.rsplit('/').next().unwrap()).await.unwrap().0
}

/// Publishes an A 98.1.
pub async fn publish(registry: &Registry, name: &str) -> Uuid {
    let launch = Launch::parse(&format!("npm:{name}@{VERSION}"), "").unwrap();
    let entry = registry.add(&launch, None).await.unwrap();
    let job = registry.claim_next().await.unwrap().unwrap();
    registry.complete(job.id, &job.lease, report(&launch.target, good())).await.unwrap();
    entry
}

pub fn rating(entry: Uuid, answer: Answer) -> Rating<'static> {
    let grade = "A".parse().unwrap();
    Rating { entry, version: VERSION, grade, answer, note: "", is_maintainer: false }
}

/// Two camps, who disagree about every entry in `divisive`.
pub struct Camps {
    /// They alternate between the camps. Builder `n` is `builder{n}@example.org`.
    pub builders: Vec<Builder>,
    pub divisive: Vec<Uuid>,
}

impl Camps {
    pub async fn form(registry: &Registry) -> Self {
        let mut camps = Self { builders: Vec::new(), divisive: Vec::new() };
        for n in 0..DIVISIVE {
            camps.divisive.push(publish(registry, &format!("divisive-{n}")).await);
        }
        for n in 0..2 * CAMP {
            let builder = camps.recruit(registry, &format!("builder{n}@example.org"), n % 2).await;
            camps.builders.push(builder);
        }
        camps
    }

    /// Signs up a builder who rates as one of the camps does.
    pub async fn recruit(&self, registry: &Registry, email: &str, camp: usize) -> Builder {
        let builder = sign_up(registry, email).await;
        for (n, entry) in self.divisive.iter().enumerate() {
            let answer = if n % 2 == camp { Answer::Yes } else { Answer::No };
            registry.rate(client(email), &builder, &rating(*entry, answer)).await.unwrap();
        }
        builder
    }
}

pub async fn all_rate(registry: &Registry, builders: &[Builder], entry: Uuid, answer: Answer) {
    for builder in builders {
        registry.rate(client("camps"), builder, &rating(entry, answer)).await.unwrap();
    }
}
