//! Hashes to G1 that will only be summed.

use morpho_coding::{Meter, Op, Symbol};

use crate::element::{Element, G1, G1_SUITE};
use crate::{Backend, Label};

/// What [`Element::hash`] gives in G1, before its last step. That step is linear, so
/// [`msm`](Self::msm) does it once for a whole sum, which makes each hash about 40% cheaper.
#[derive(Clone, Copy, Debug)]
pub struct Hashed<B: Backend>(B::RawG1);

impl<B: Backend> Hashed<B> {
    /// Hashes each label. Several at once are cheaper than one at a time.
    pub fn all(labels: &[Label], meter: &mut Meter) -> Vec<Self> {
        if labels.is_empty() {
            return Vec::new();
        }
        let inputs: Vec<_> = labels.iter().map(|label| label.parts(G1_SUITE, meter)).collect();
        meter.record_sized(Op::G1Map, labels.len(), Symbol::BITS, 1);
        B::map_to_curve(&inputs).into_iter().map(Self).collect()
    }

    /// The sum of each hash times its public scalar, as [`Element::msm`] would give it.
    pub fn msm(terms: impl IntoIterator<Item = (Self, Symbol)>, meter: &mut Meter) -> G1<B> {
        let terms = terms.into_iter().map(|(hashed, scalar)| (Element(hashed.0), scalar));
        let sum = Element::msm(terms, meter);
        if sum.is_identity() {
            return sum;
        }
        meter.record(Op::G1ClearCofactor, 1);
        Element(B::clear_cofactor(&sum.0))
    }
}
