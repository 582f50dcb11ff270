#![cfg(test)]

mod action;
mod apis;
mod audit;
mod binary;
mod blame;
mod check;
mod containment;
mod costly;
mod doctor;
mod fixture;
mod fleet;
mod formats;
mod gate;
mod hollow;
mod honest;
mod http;
mod indirect;
mod installs;
mod launch;
mod limits;
mod load;
mod manifests;
mod obstacles;
mod our_trouble;
#[expect(dead_code, reason = "only some of it is used here")]
#[path = "../../../eval/tests/it/install/registry.rs"]
mod packages;
mod profile;
mod promises;
mod published;
mod quirks;
mod record;
mod reference;
mod released_items;
mod remote;
mod replay;
mod scanners;
mod score;
mod security;
mod serve;
mod services;
mod site;
mod steering;
mod trials;
mod unsteady;
mod usage;
