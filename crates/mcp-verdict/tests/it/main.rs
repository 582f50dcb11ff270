#![cfg(test)]

mod audit;
mod binary;
mod blame;
mod check;
mod containment;
mod doctor;
mod fixture;
mod gate;
mod hollow;
mod honest;
mod http;
mod launch;
mod limits;
mod obstacles;
mod profile;
mod quirks;
mod reference;
mod remote;
mod replay;
mod scanners;
mod score;
mod security;
mod steering;
mod unsteady;
mod usage;
