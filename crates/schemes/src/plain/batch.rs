//! The sums over a batch that the schemes' equations share.

use std::collections::BTreeMap;

use morpho_coding::{Meter, Op, Symbol};
use morpho_curve::{Backend, Element, Raw};

use super::pairing::Weighted;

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
