#![cfg(test)]

mod binary;
mod check;
mod doctor;
mod score;
mod usage;
