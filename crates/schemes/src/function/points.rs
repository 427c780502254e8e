//! Signed integers as scalars, and long lists of points.

use morpho_coding::{Meter, Op, Stream, Symbol};
use morpho_curve::{Element, Raw, Secret};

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

/// The generator times each secret.
pub(super) fn publish<R: Raw>(
    secrets: impl IntoIterator<Item = Secret>,
    meter: &mut Meter,
) -> Vec<Element<R>> {
    let mut secrets = secrets.into_iter().peekable();
    let mut points = Vec::with_capacity(secrets.size_hint().0);
    while secrets.peek().is_some() {
        points.extend(Element::from_secrets(&Vec::from_iter(secrets.by_ref().take(PIECE)), meter));
    }
    points
}

/// The sum of the first points, each times its scalar.
pub(super) fn inner<R: Raw>(
    points: &[Element<R>],
    scalars: &[Symbol],
    meter: &mut Meter,
) -> Element<R> {
    sum(points.iter().copied().zip(scalars.iter().copied()), meter)
}

/// The bytes of so many points of G1 and of G2.
pub(super) fn bytes(g1: u128, g2: u128) -> u64 {
    let total = g1.saturating_mul(G1_BYTES as u128).saturating_add(g2 * G2_BYTES as u128);
    total.try_into().unwrap_or(u64::MAX)
}

pub(super) fn random_secrets(count: usize, mut stream: Stream) -> Vec<Secret> {
    (0..count).map(|_| Secret::random(&mut stream)).collect()
}

/// The inverse of each secret, none of which is zero, with one inversion for all.
pub(super) fn inverses(secrets: &[Secret], meter: &mut Meter) -> Vec<Secret> {
    let mut product = Secret::from(Symbol::ONE);
    let mut inverses = Vec::with_capacity(secrets.len());
    for &secret in secrets {
        inverses.push(product);
        product = product * secret;
    }
    let mut rest = product.invert(meter).unwrap_or(product);
    for (inverse, &secret) in inverses.iter_mut().zip(secrets).rev() {
        (*inverse, rest) = (*inverse * rest, rest * secret);
    }
    meter.record(Op::SecretMul, 3 * secrets.len());
    inverses
}
