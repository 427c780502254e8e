//! Signed integers as scalars, and long lists of points.

use morpho_coding::{Meter, Symbol};
use morpho_curve::{Element, Raw};

use super::scheme::Rejected;

pub(super) const G1_BYTES: usize = 48;
pub(super) const G2_BYTES: usize = 96;
/// Lists go to the curve in pieces of this length, which bounds its working memory.
pub(super) const PIECE: usize = 1 << 15;

pub(super) fn scalar(value: i128) -> Symbol {
    let magnitude = Symbol::from(value.unsigned_abs());
    if value < 0 { -magnitude } else { magnitude }
}

/// Moves the sign of a small negative scalar to its point, so that the scalar stays narrow.
fn narrowed<R: Raw>((point, scalar): (Element<R>, Symbol)) -> (Element<R>, Symbol) {
    if (-scalar).bits() < scalar.bits() { (-point, -scalar) } else { (point, scalar) }
}

/// The sum of each point times its scalar.
pub(super) fn sum<R: Raw>(
    terms: impl IntoIterator<Item = (Element<R>, Symbol)>,
    meter: &mut Meter,
) -> Element<R> {
    let (mut terms, mut total) = (terms.into_iter().map(narrowed).peekable(), Element::identity());
    while terms.peek().is_some() {
        total = Element::msm(terms.by_ref().take(PIECE), meter).plus(&total, meter);
    }
    total
}

pub(super) fn decode<R: Raw>(
    encodings: &[&[u8]],
    meter: &mut Meter,
) -> Result<Vec<Element<R>>, Rejected> {
    let points = encodings.chunks(PIECE).flat_map(|piece| Element::decode_all(piece, meter));
    points.collect::<Result<_, _>>().map_err(|_| Rejected::Malformed)
}

pub(super) fn encoded<R: Raw>(point: &Element<R>, meter: &mut Meter) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(Element::<R>::BYTES);
    point.encode(&mut bytes, meter);
    bytes
}
