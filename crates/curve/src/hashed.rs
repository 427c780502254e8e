//! Hashes to G1 that will only be summed.

use morpho_coding::{Meter, Op, Symbol};

use crate::element::{Element, G1, record_batch};
use crate::label::G1_SUITE;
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
        let runs = labels.chunk_by(Label::shares_domain);
        let tags = Vec::from_iter(runs.clone().map(|run| run[0].tag(G1_SUITE)));
        let mut inputs = Vec::with_capacity(labels.len());
        for (run, tag) in runs.zip(&tags) {
            inputs.extend(run.iter().map(|label| (tag.as_str(), label.input(meter))));
        }
        record_batch(Op::G1Map, labels.len(), meter);
        B::map_to_curve(&inputs).into_iter().map(Self).collect()
    }

    /// The sum of each hash times its public scalar, as [`Element::msm`] would give it.
    pub fn msm(terms: impl IntoIterator<Item = (Self, Symbol)>, meter: &mut Meter) -> G1<B> {
        Self::sums([(terms, G1::<B>::identity())], meter)[0]
    }

    /// Several such sums, each with one more point added. That is cheaper than one at a time.
    pub fn sums<T: IntoIterator<Item = (Self, Symbol)>>(
        sums: impl IntoIterator<Item = (T, G1<B>)>,
        meter: &mut Meter,
    ) -> Vec<G1<B>> {
        let pair = |(terms, addend): (T, G1<B>)| {
            let terms = terms.into_iter().map(|(hashed, scalar)| (Element(hashed.0), scalar));
            [Element::msm(terms, meter).0, addend.0]
        };
        let pairs: Vec<[B::RawG1; 2]> = sums.into_iter().map(pair).collect();
        let finite = pairs.iter().filter(|[sum, _]| !Element(*sum).is_identity()).count();
        record_batch(Op::G1ClearCofactor, finite, meter);
        B::clear_and_add(&pairs).into_iter().map(Element).collect()
    }
}
