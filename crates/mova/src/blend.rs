//! Challenges, which follow from a seed. Each is made of *blends*: products of powers of points,
//! whose images follow from what the key and the claims assert.
//!
//! ```text
//! blend(z)  u = r^d * prod K_j^a_j * prod X_l^z_l    w = sum a_j * Hom(K_j) + sum z_l * Y_l mod d
//!    RSA    u = K^a * prod X_l^z_l                   w = Hom(K)^a * prod Y_l^z_l mod n
//! Confirm   I blends with random z.  Challenge: each u.  Answer: each w
//! Deny      for each of J secrets k, L blends: blend l has z_l = k and no other X.
//!           Challenge: each u, then each w.  Answer: each k
//! ```

use dashu_int::UBig;
use dashu_int::monty::Montgomery;
use morpho_coding::{Meter, Stream};

use crate::hash::{expand, hash};
use crate::kind::{Kind, Parameters, Purpose};
use crate::packing::pack;
use crate::public::{Pair, PublicKey};
use crate::ring::random;

/// A pair that is ready to be multiplied.
pub(crate) struct Term<'a> {
    point: Montgomery<'a>,
    image: Image<'a>,
}

enum Image<'a> {
    Small(u64),
    Residue(Montgomery<'a>),
}

/// What hides the claims' points in a blend: r, and the exponent of each key point.
pub(crate) enum Mask {
    Small(UBig, Vec<u128>),
    Rsa(UBig),
}

pub(crate) struct Blender<'a> {
    key: &'a PublicKey,
    key_terms: Vec<Term<'a>>,
}

impl<'a> Blender<'a> {
    pub(crate) fn new(key: &'a PublicKey, meter: &mut Meter) -> Self {
        let pairs = Vec::from_iter(key.pairs.iter().map(|pair| key.usable(pair.clone(), meter)));
        let blender = Self { key, key_terms: Vec::new() };
        Self { key_terms: blender.terms(&pairs, meter), ..blender }
    }

    pub(crate) fn terms(&self, pairs: &[Pair], meter: &mut Meter) -> Vec<Term<'a>> {
        let PublicKey { ring, parameters, .. } = self.key;
        let term = |Pair { point, image }: &Pair| Term {
            point: ring.enter(point, meter),
            image: match parameters.kind {
                Kind::Rsa => Image::Residue(ring.enter(image, meter)),
                _ => Image::Small(image.try_into().unwrap_or(0)),
            },
        };
        pairs.iter().map(term).collect()
    }

    fn exponent(&self, stream: &mut Stream) -> u128 {
        match self.key.parameters {
            Parameters { kind: Kind::Rsa, .. } => {
                u128::from(stream.word()) << 64 | u128::from(stream.word())
            }
            Parameters { order, .. } => stream.below(order.into()).into(),
        }
    }

    fn mask(&self, stream: &mut Stream, meter: &mut Meter) -> Mask {
        let PublicKey { ring, parameters, pairs, .. } = self.key;
        if parameters.kind == Kind::Rsa {
            return Mask::Rsa(random(8 * parameters.modulus_bytes() + 128, stream));
        }
        Mask::Small(ring.draw(stream, meter), pairs.iter().map(|_| self.exponent(stream)).collect())
    }

    /// u, and w if it is wanted: under RSA that is half of the work.
    pub(crate) fn blend(
        &self,
        mask: Mask,
        mut terms: Vec<(&Term<'a>, u128)>,
        wants_image: bool,
        meter: &mut Meter,
    ) -> (UBig, UBig) {
        let PublicKey { ring, parameters: Parameters { order, .. }, .. } = self.key;
        match mask {
            Mask::Small(r, exponents) => {
                let r = Term { point: ring.enter(&r, meter), image: Image::Small(0) };
                let terms = Vec::from_iter(
                    (terms.drain(..).chain(self.key_terms.iter().zip(exponents)))
                        .chain([(&r, u128::from(*order))]),
                );
                let summand = |(term, exponent): &(&Term, u128)| match term.image {
                    Image::Small(image) => u128::from(image) * exponent,
                    Image::Residue(_) => 0,
                };
                let w = terms.iter().map(summand).sum::<u128>() % u128::from(*order);
                let powers = Vec::from_iter(terms.iter().map(|(term, z)| (&term.point, *z)));
                (ring.leave(&ring.product(&powers, meter), meter), w.into())
            }
            Mask::Rsa(a) => {
                let mut half = |of: for<'t> fn(&'t Term<'a>) -> &'t Montgomery<'a>| {
                    let powers = Vec::from_iter(terms.iter().map(|(term, z)| (of(term), *z)));
                    let mask = ring.pow(of(&self.key_terms[0]), &a, meter);
                    ring.leave(&ring.mul(&mask, &ring.product(&powers, meter), meter), meter)
                };
                let u = half(|term| &term.point);
                let w = wants_image.then(|| {
                    half(|term| match &term.image {
                        Image::Residue(image) => image,
                        Image::Small(_) => &term.point,
                    })
                });
                (u, w.unwrap_or_default())
            }
        }
    }
}

/// A challenge and, if it is wanted, the answer that the claims' pairs imply.
pub(crate) fn challenge(
    key: &PublicKey,
    (purpose, pairs): (Purpose, &[Pair]),
    seed: &[u8; 32],
    wants_answer: bool,
    meter: &mut Meter,
) -> (Vec<u8>, Vec<u8>) {
    let (blender, parameters) = (Blender::new(key, meter), &key.parameters);
    let (terms, stream) = (blender.terms(pairs, meter), &mut expand("seed", &[seed], meter));
    let (residue_bits, image_bits) = (8 * parameters.modulus_bytes(), parameters.image_bits());
    let (mut blends, mut secrets) = (Vec::new(), Vec::new());
    if purpose == Purpose::Confirm {
        for _ in 0..parameters.confirmations {
            let terms = terms.iter().map(|term| (term, blender.exponent(stream))).collect();
            blends.push(blender.blend(blender.mask(stream, meter), terms, wants_answer, meter));
        }
        let (u, w): (Vec<_>, Vec<_>) = blends.into_iter().unzip();
        return (pack(&u, residue_bits), pack(&w, image_bits));
    }
    for _ in 0..parameters.denials {
        let k = stream.below(parameters.secrets().into());
        for term in &terms {
            let mask = blender.mask(stream, meter);
            blends.push(blender.blend(mask, vec![(term, k.into())], true, meter));
        }
        secrets.push(k as u32);
    }
    let (u, w): (Vec<_>, Vec<_>) = blends.into_iter().unzip();
    ([pack(&u, residue_bits), pack(&w, image_bits)].concat(), answer_of(&secrets))
}

/// The answer to a denial, as bytes.
pub(crate) fn answer_of(secrets: &[u32]) -> Vec<u8> {
    secrets.iter().flat_map(|secret| secret.to_le_bytes()).collect()
}

/// Binds the signer to an answer, and hides that until the nonce is known.
pub(crate) fn commitment(
    purpose: Purpose,
    nonce: &[u8; 16],
    answer: &[u8],
    meter: &mut Meter,
) -> [u8; 32] {
    hash(if purpose == Purpose::Confirm { "confirm" } else { "deny" }, &[nonce, answer], meter)
}
