//! Real back ends for a server to work on. To add one, write its file and its seed, and list it in [`ALL`].

mod address;
mod kubernetes;
mod mongodb;
mod mysql;
mod postgres;
mod redis;
mod running;
mod service;

pub use self::running::{Running, Seeded};
pub use self::service::{Name, Service};

/// Where a server suits several equally, the first is taken.
pub static ALL: [&Service; 5] =
    [&postgres::SERVICE, &mysql::SERVICE, &redis::SERVICE, &mongodb::SERVICE, &kubernetes::SERVICE];

pub fn named(name: &str) -> Option<&'static Service> {
    ALL.into_iter().find(|service| verdict_text::listed(service.words, name))
}
