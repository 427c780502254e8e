//! The membership keys of `bbs` and `bs`.
//!
//! The manager holds y and publishes W~ = y * Q. A member holds x and A = P / (y + x), and signs by
//! proving that it knows such a pair. The proof's commitment R travels in the signature, as Ferrara
//! et al. propose, so that the proofs' last equation, e(Y, Q) + e(Z, W~) = R, can be batched.

use morpho_coding::{Meter, Stream, Symbol};
use morpho_curve::{Backend, Element, G1, G2, Gt, Prepared, Secret, pairing};

use super::batch::sum;
use super::pairing::Weighted;
use super::roster::public;

/// The forgery that every group signature allows.
pub(super) const ANY_MEMBER: &str =
    "by design, any co-source can sign any packet; the group's manager can tell which did";

/// A member's secret.
pub(super) struct Credential<B: Backend> {
    pub(super) x: Secret,
    pub(super) a: G1<B>,
}

impl<B: Backend> Credential<B> {
    pub(super) fn issue(manager: Secret, stream: &mut Stream) -> Self {
        loop {
            let x = Secret::random(stream);
            if let Some(inverse) = (manager + x).invert(&mut Meter::new()) {
                return Self { x, a: public(&inverse) };
            }
        }
    }
}

/// P, Q and W~. Revoking a member of a `bbs` group changes all three.
#[derive(Clone)]
pub(super) struct GroupKey<B: Backend> {
    pub(super) p: G1<B>,
    pub(super) q: G2<B>,
    pub(super) w: G2<B>,
    prepared: [Prepared<B>; 2],
}

impl<B: Backend> GroupKey<B> {
    pub(super) fn new(p: G1<B>, q: G2<B>, w: G2<B>) -> Self {
        Self { p, q, w, prepared: [q, w].map(|point| Prepared::new(&point, &mut Meter::new())) }
    }

    pub(super) fn of(manager: &Secret) -> Self {
        Self::new(Element::generator(), Element::generator(), public(manager))
    }

    /// e(y, Q) + e(z, W~).
    pub(super) fn pair(&self, y: G1<B>, z: G1<B>, meter: &mut Meter) -> Gt<B> {
        pairing(&[(y, &self.prepared[0]), (z, &self.prepared[1])], meter)
    }

    /// Whether e(S\[Y\], Q) + e(S\[Z\], W~) = S\[R\], given each point with its factors in the two sums.
    pub(super) fn balances<H>(
        &self,
        batch: &[Weighted<B, H>],
        terms: &[(G1<B>, [Symbol; 2])],
        meter: &mut Meter,
    ) -> bool {
        let points: Vec<G1<B>> = terms.iter().map(|(point, _)| *point).collect();
        let rows = [0, 1].map(|row| terms.iter().map(|(_, factors)| factors[row]).collect());
        let sums = Element::combine(&points, &rows, meter);
        self.pair(sums[0], sums[1], meter) == sum(batch, |item| item.signature.gt[0], meter)
    }
}

/// The challenge, and then each nonce plus the challenge times its witness.
pub(super) fn responses(challenge: Symbol, nonces: &[Secret], witnesses: &[Secret]) -> Vec<Symbol> {
    let respond = |(&r, &w): (&Secret, &Secret)| (r + w * challenge.into()).reveal();
    [challenge].into_iter().chain(nonces.iter().zip(witnesses).map(respond)).collect()
}
