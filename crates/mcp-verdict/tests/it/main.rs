#![cfg(test)]

mod binary;
mod check;
mod doctor;
mod fixture;
mod honest;
mod score;
mod usage;
