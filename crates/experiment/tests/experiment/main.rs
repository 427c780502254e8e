//! Tests of the crate through its public API.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod aggregates;
mod manual;
mod overlay;
mod plain;
mod plan;
mod prepare;
mod scenario;
mod transfers;
mod vectors;
