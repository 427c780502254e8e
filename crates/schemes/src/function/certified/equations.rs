//! Pairing equations, merged into one product.

use std::collections::BTreeMap;

use morpho_coding::{Meter, Symbol};
use morpho_curve::{Backend, G1, Prepared, pairing};

/// Names the second argument of a pairing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::function) enum Side {
    /// Q.
    Generator,
    /// The key that certifies datasets.
    Certifier,
    /// Z.
    Dataset,
    /// Y_l.
    Scale(usize),
    /// A point of the opening's own key, by its place in `Opening::prepare`.
    Key(usize),
    /// One of the opening's points of G2 in the proof.
    Proof(usize),
}

/// The two arguments of a pairing.
type Term<B> = (G1<B>, Side);

/// Named sums of pairings, each of which must be zero.
pub(in crate::function) struct Equations<B: Backend>(pub(super) Vec<(&'static str, Vec<Term<B>>)>);

impl<B: Backend> Equations<B> {
    pub(in crate::function) fn add(
        &mut self,
        name: &'static str,
        terms: impl IntoIterator<Item = (G1<B>, Side)>,
    ) {
        self.0.push((name, terms.into_iter().collect()));
    }

    /// Whether the weighted sum of the equations holds. It takes one Miller loop for each side.
    pub(super) fn hold<'a>(
        &self,
        mut weight: impl FnMut() -> Symbol,
        prepared: impl Fn(Side) -> &'a Prepared<B>,
        meter: &mut Meter,
    ) -> bool {
        let mut sides = BTreeMap::<Side, Vec<_>>::new();
        for (_, terms) in &self.0 {
            let weight = weight();
            for &(point, side) in terms {
                sides.entry(side).or_default().push((point, weight));
            }
        }
        let merge = |(side, terms)| (G1::<B>::msm(terms, meter), prepared(side));
        let terms: Vec<_> = sides.into_iter().map(merge).collect();
        pairing(&terms, meter).is_identity()
    }
}
