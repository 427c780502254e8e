//! `sch19`: the revision of `sch18` by Schabhüser, Butin and Buchmann (2019), as Hondelink (2022)
//! states it. Its proof assumes DL, CDH and FDHI, in the standard model.
//!
//! ```text
//! Sign    A_k = ((x_i + a) * P + V) / z    C_k = (s * P + V) / y
//!         R   = (a - s) * P                S   = -s * Q
//! E1      as in sch18
//! E2      e(P, S) + sum_k e(C_k, Y_k) = e(V, Q)
//! ```
//!
//! Keys, certificates and the co-source's forgery are those of `sch18`. It also relies on there
//! being no map from G2 to G1, with which (C, S) could be spliced in from another generation.

use morpho_coding::{Meter, Symbol};
use morpho_curve::{Backend, G1, Secret};

use super::sch18::{Scaling, Variant};

pub(super) struct Sch19;

impl Variant for Sch19 {
    const NAME: &str = "sch19";
    const CITATION: &str = "Schabhüser, Butin and Buchmann 2019";
    const ASSUMPTION: &str = "DL, CDH, FDHI";
    const SUMMARY: &str = "sch18 with the key moved into the commitment";

    fn scaling(y: Secret, meter: &mut Meter) -> Option<Scaling> {
        Some(Scaling { commitment: Some(y.invert(meter)?), in_e1: Symbol::ONE.into() })
    }

    fn weigh_commitments<B: Backend>(
        commitments: &[G1<B>],
        w: Symbol,
        meter: &mut Meter,
    ) -> (Vec<G1<B>>, G1<B>) {
        let weigh = |commitment: &G1<B>| commitment.times(w - Symbol::ONE, meter);
        (commitments.iter().map(weigh).collect(), G1::<B>::identity())
    }
}
