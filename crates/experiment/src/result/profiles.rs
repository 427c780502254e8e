//! Which CPUs a result's times stand for.

use std::collections::BTreeMap;

pub use morpho_curve::CpuKind;
use morpho_node::Cpu;
use serde::{Deserialize, Serialize};

/// A CPU profile that priced some nodes' work.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CpuProfile {
    /// The kind of CPU that it stands for.
    pub kind: CpuKind,
    /// The machine on which it was measured.
    pub hardware: String,
    /// How many nodes have it.
    pub nodes: u64,
}

/// The profiles of these processors, the commonest first.
pub(crate) fn of(cpus: &[Cpu]) -> Vec<CpuProfile> {
    let mut counts = BTreeMap::<_, u64>::new();
    for alike in cpus.chunk_by(|a, b| std::sync::Arc::ptr_eq(&a.profile, &b.profile)) {
        let profile = &alike[0].profile;
        *counts.entry((profile.cpu_kind(), profile.hardware())).or_default() += alike.len() as u64;
    }
    let mut profiles = Vec::new();
    for ((kind, hardware), nodes) in counts {
        profiles.push(CpuProfile { kind, hardware: hardware.into(), nodes });
    }
    profiles.sort_by_key(|profile| std::cmp::Reverse(profile.nodes));
    profiles
}
