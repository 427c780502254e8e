//! What one round measures for each scheme.

use morpho_coding::Shape;

use super::Workload;
use crate::{Family, SchemeHandle};

/// One shape of one workload.
pub(super) struct Cell {
    pub(super) workload: Workload,
    pub(super) shape: Shape,
    pub(super) signers: usize,
    pub(super) coefficient_bits: u32,
    pub(super) batches: Vec<usize>,
    pub(super) invalid_percents: Vec<usize>,
}

impl Cell {
    pub(super) fn suits(&self, scheme: &SchemeHandle) -> bool {
        let info = scheme.info();
        let homomorphic = info.family == Family::Homomorphic;
        match self.workload {
            Workload::Packet | Workload::Invalid => {
                !matches!(info.family, Family::Unsigned | Family::Generation)
            }
            Workload::Grid => homomorphic,
            Workload::Signers | Workload::AranhaPagnin => homomorphic && info.multi_source,
            Workload::WeightedSum | Workload::Variance | Workload::Undeniable => false,
        }
    }
}
