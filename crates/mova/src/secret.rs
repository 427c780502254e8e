//! Making a key, and tagging with it.

use std::fmt;
use std::sync::Arc;

use dashu_int::UBig;
use dashu_int::ops::Gcd;
use morpho_coding::{Meter, Stream};

use crate::hom::{self, Hom};
use crate::jacobi;
use crate::kind::{Kind, Parameters, Strength};
use crate::public::{Pair, PublicKey};
use crate::ring::Ring;

/// A secret homomorphism, with its public key.
pub struct SecretKey {
    pub(crate) public: Arc<PublicKey>,
    pub(crate) hom: Hom,
    /// Gives the nonces of commitments.
    pub(crate) nonce_key: [u8; 32],
}

impl SecretKey {
    /// A fresh key. This is set-up, which is not metered, and takes seconds for [`Kind::Rsa`].
    /// `progress` hears how far the search for primes has probably come, from 0 to 1.
    pub fn generate(
        kind: Kind,
        strength: Strength,
        stream: &mut Stream,
        progress: &mut dyn FnMut(f64),
    ) -> Self {
        Self::with_parameters(Parameters::new(kind, strength), stream, progress)
    }

    pub(crate) fn with_parameters(
        parameters: Parameters,
        stream: &mut Stream,
        progress: &mut dyn FnMut(f64),
    ) -> Self {
        loop {
            let factors = hom::factors(&parameters, stream, progress);
            if let Some(hom) = Hom::new(&parameters, &factors, stream) {
                return Self::of(parameters, &factors, hom, stream);
            }
        }
    }

    /// Raises the counter until the key's points fix the homomorphism.
    pub(crate) fn of(
        parameters: Parameters,
        [p, q]: &[UBig; 2],
        hom: Hom,
        stream: &mut Stream,
    ) -> Self {
        let meter = &mut Meter::new();
        let mut public =
            PublicKey { parameters, ring: Ring::new(p * q), counter: 0, pairs: Vec::new() };
        let n = public.ring.modulus.clone();
        let points = loop {
            let input = [&n.to_le_bytes()[..], &public.counter.to_le_bytes()].concat();
            let points = public.points("key", &input, parameters.key_points(), meter);
            let is_unit = |number: &UBig| number.gcd(&n).is_one();
            let mut bit = |at: usize, prime| jacobi::bit(&points[at], prime, meter);
            let fixes = points.iter().all(is_unit)
                && match parameters.kind {
                    Kind::Dlog => !hom.of(&points[0], meter).is_zero(),
                    Kind::Rsa => is_unit(&(points[0].sqr() - 1u8)),
                    _ => bit(0, p) & bit(1, q) != bit(0, q) & bit(1, p),
                };
            if fixes {
                break points;
            }
            public.counter += 1;
        };
        let pair = |point| Pair { image: hom.of(&point, meter), point };
        public.pairs = points.into_iter().map(pair).collect();
        let mut nonce_key = [0; 32];
        stream.fill(&mut nonce_key);
        Self { public: public.into(), hom, nonce_key }
    }

    /// The key with which others challenge it.
    pub fn public(&self) -> &Arc<PublicKey> {
        &self.public
    }

    /// The tag of a digest.
    pub fn tag(&self, digest: &[u8; 32], meter: &mut Meter) -> Vec<u8> {
        let points = self.public.points_of(digest, meter);
        self.public.tag_of(points.iter().map(|point| self.hom.of(point, meter)).collect())
    }
}

impl fmt::Debug for SecretKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("SecretKey").field("public", &self.public).finish_non_exhaustive()
    }
}
