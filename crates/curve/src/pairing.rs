//! The pairing, behind the meter.

use std::sync::Arc;

use morpho_coding::{Meter, Op};

use crate::backend::Backend;
use crate::element::{Element, G1, G2, Gt};

/// A point of G2 made ready for pairing. It takes 20 kB, is cheap to clone, and is worth keeping
/// for a key; preparing a point for one use costs no more than pairing it unprepared would.
pub struct Prepared<B: Backend>(Option<Arc<B::Lines>>);

impl<B: Backend> Clone for Prepared<B> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<B: Backend> Prepared<B> {
    /// Computes the point's half of the Miller loop.
    pub fn new(point: &G2<B>, meter: &mut Meter) -> Self {
        Self((!point.is_identity()).then(|| {
            meter.record(Op::G2Prepare, 1);
            Arc::new(B::lines(&point.0))
        }))
    }

    /// For a key that is paired throughout a transfer. Without IFMA its first pairing takes about
    /// twice as long, and all others less. That is set-up, which is not charged, and its pairings
    /// are charged as any others.
    pub fn lasting(point: &G2<B>) -> Self {
        Self((!point.is_identity()).then(|| Arc::new(B::lasting_lines(&point.0))))
    }

    /// The generator Q, for set-up: it is not charged.
    pub fn generator() -> Self {
        Self::new(&G2::<B>::generator(), &mut Meter::new())
    }
}

/// The sum of e(a, b) over the terms: one Miller loop each, and one final exponentiation in all.
/// Terms that hold the identity are free.
///
/// To check an equation, move everything to one side and ask whether this is the identity.
pub fn pairing<B: Backend>(terms: &[(G1<B>, &Prepared<B>)], meter: &mut Meter) -> Gt<B> {
    let terms: Vec<(B::RawG1, &B::Lines)> = (terms.iter())
        .filter(|(point, _)| !point.is_identity())
        .filter_map(|(point, prepared)| Some((point.0, prepared.0.as_deref()?)))
        .collect();
    if terms.is_empty() {
        return Gt::<B>::identity();
    }
    meter.record(Op::MillerLoop, terms.len());
    meter.record(Op::FinalExponentiation, 1);
    Element(B::pair(&terms))
}
