//! Batch verification, and the sums that the schemes' equations share.

use std::collections::BTreeMap;

use morpho_coding::{Meter, Op, Stream, Symbol};
use morpho_curve::{Backend, Element, Hashed, Raw};

use super::{Scheme, Statement};
use crate::Slots;
use crate::search::{batch_weight, find_valid};

/// A decoded signature and what it should say.
pub(super) struct Signed<'a, B: Backend> {
    pub(super) statement: Statement,
    pub(super) signature: &'a Slots<B>,
    /// A failed batch is split by this first.
    pub(super) link: usize,
}

/// One signature of a batch.
pub(super) struct Weighted<'a, B: Backend, H> {
    pub(super) weight: Symbol,
    pub(super) statement: &'a Statement,
    pub(super) signature: &'a Slots<B>,
    pub(super) hashed: &'a H,
    /// The hashes of the scheme's [`labels`](Scheme::labels), in order.
    pub(super) points: &'a [Hashed<B>],
}

/// Which items are valid. `None` stands for one that has been refused already.
pub(super) fn verify<B: Backend, S: Scheme<B>>(
    scheme: &S,
    items: &[Option<Signed<B>>],
    weights: &mut Stream,
    meter: &mut Meter,
) -> Vec<bool> {
    let (mut candidates, mut labels) = (Vec::with_capacity(items.len()), Vec::new());
    for (index, item) in items.iter().enumerate() {
        if let Some(item) = item
            && let Some(hashed) = scheme.hash(&item.statement, item.signature, meter)
        {
            let first = labels.len();
            labels.extend(scheme.labels(&item.statement, meter));
            candidates.push((index, item, hashed, first..labels.len()));
        }
    }
    let points = Hashed::all(&labels, meter);
    let links: Vec<usize> = candidates.iter().map(|(_, item, ..)| item.link).collect();
    let found = find_valid(&links, |subset| {
        let weigh = |&candidate: &usize| {
            let (_, Signed { statement, signature, .. }, hashed, own) = &candidates[candidate];
            let weight = if subset.len() == 1 { Symbol::ONE } else { batch_weight(weights) };
            Weighted { weight, statement, signature, hashed, points: &points[own.clone()] }
        };
        scheme.check(&subset.iter().map(weigh).collect::<Vec<_>>(), meter)
    });
    let mut valid = vec![false; items.len()];
    for ((index, ..), found) in candidates.iter().zip(found) {
        valid[*index] = found;
    }
    valid
}

/// S\[element\].
pub(super) fn sum<'a, B: Backend, H, R: Raw>(
    batch: &[Weighted<'a, B, H>],
    element: impl Fn(&Weighted<'a, B, H>) -> Element<R>,
    meter: &mut Meter,
) -> Element<R> {
    Element::msm(batch.iter().map(|item| (element(item), item.weight)), meter)
}

/// The values of each key. Keys keep the order in which they first appear, as the order of digests
/// differs between the backends.
pub(super) fn grouped<K: Ord + Clone, V>(
    pairs: impl IntoIterator<Item = (K, V)>,
) -> Vec<(K, Vec<V>)> {
    let (mut places, mut groups) = (BTreeMap::new(), Vec::new());
    for (key, value) in pairs {
        let place = *places.entry(key.clone()).or_insert(groups.len());
        if place == groups.len() {
            groups.push((key, Vec::new()));
        }
        groups[place].1.push(value);
    }
    groups
}

/// D.
pub(super) fn total_weight<'a, B: Backend, H: 'a>(
    batch: impl IntoIterator<Item = &'a Weighted<'a, B, H>>,
) -> Symbol {
    batch.into_iter().fold(Symbol::ZERO, |total, item| total + item.weight)
}

/// A product of scalars, on the meter.
pub(super) fn product(a: Symbol, b: Symbol, meter: &mut Meter) -> Symbol {
    meter.record(Op::FieldMul, 1);
    a * b
}
