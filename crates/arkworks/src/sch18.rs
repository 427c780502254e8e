//! The scheme of Schabhüser, Butin and Buchmann (2018). As in the code that Aranha and Pagnin (2019)
//! measured, each signature makes its dataset's key Z and that key's certificate afresh.
//!
//! ```text
//! Sign    Z = z * Q, certified by a BLS signature;  V = m * G;  a and s random
//!         A = ((x_i + a) * P + y * V) / z    C = s * P + V    R = (a - y * s) * P    S = -s * Q
//! Verify  each certificate, and
//!         sum_k e(A_k, Z_k) = sum f_ki * T_ki + sum_k e(C_k, Y_k) + e(R, Q)
//!         e(P, S) + e(sum_k C_k, Q) = e(value * G, Q)
//! ```

use ark_ec::PrimeGroup;
use ark_ec::pairing::PairingOutput;
use ark_ff::{Field, Zero};
use ark_serialize::CanonicalSerialize;
use morpho_coding::Stream;

use crate::groups::{Groups, Scalar, p, pairings, q, random, sum};
use crate::trial::{Signing, Sizes};

pub(crate) struct Sch18;

pub(crate) struct Secret<E: Groups> {
    /// Gives z, for the one dataset that there is.
    seed: [u8; 32],
    certifying: Scalar<E>,
    y: Scalar<E>,
    x: Vec<Scalar<E>>,
    g: E::G1,
}

pub(crate) struct Public<E: Groups> {
    certifying: E::G2,
    y: E::G2,
    t: Vec<PairingOutput<E>>,
}

/// One signer's part of a signature.
#[derive(Clone, Copy)]
pub(crate) struct Part<E: Groups> {
    z: E::G2,
    pub(crate) certificate: E::G1,
    pub(crate) a: E::G1,
    pub(crate) c: E::G1,
}

pub(crate) struct Signature<E: Groups> {
    pub(crate) parts: Vec<Part<E>>,
    pub(crate) r: E::G1,
    pub(crate) s: E::G2,
}

/// G, whose logarithm nobody knows.
fn base<E: Groups>() -> E::G1 {
    E::hash("MORPHO-V01-sch18-base", &[])
}

fn certified<E: Groups>(z: &E::G2) -> E::G1 {
    let mut bytes = Vec::new();
    // Writing to a vector cannot fail.
    let _ = z.serialize_compressed(&mut bytes);
    E::hash("MORPHO-V01-sch18-certificate", &bytes)
}

impl<E: Groups> Signing<E> for Sch18 {
    type Secret = Secret<E>;
    type Public = Public<E>;
    type Signature = Signature<E>;
    type Combined = Signature<E>;

    fn keys(_: usize, messages: usize, stream: &mut Stream) -> (Secret<E>, Public<E>) {
        let (certifying, y, mut seed) = (random::<E>(stream), random::<E>(stream), [0; 32]);
        stream.fill(&mut seed);
        let x = Vec::from_iter((0..messages).map(|_| random::<E>(stream)));
        let unit = pairings::<E>(&[(E::G1::generator(), q::<E>())]);
        let t = x.iter().map(|x| unit * x).collect();
        let public = Public { certifying: q::<E>() * certifying, y: q::<E>() * y, t };
        (Secret { seed, certifying, y, x, g: base::<E>() }, public)
    }

    fn sign(
        key: &Secret<E>,
        index: usize,
        message: Scalar<E>,
        stream: &mut Stream,
    ) -> Signature<E> {
        let z = random::<E>(&mut Stream::from_key(key.seed));
        let (over_z, z) = (z.inverse().unwrap_or_default(), q::<E>() * z);
        let (a, s, v) = (random::<E>(stream), random::<E>(stream), key.g * message);
        let part = Part {
            z,
            certificate: certified::<E>(&z) * key.certifying,
            a: p::<E>() * ((key.x[index] + a) * over_z) + v * (key.y * over_z),
            c: p::<E>() * s + v,
        };
        Signature { parts: vec![part], r: p::<E>() * (a - key.y * s), s: q::<E>() * -s }
    }

    fn evaluate(signatures: &[Vec<Signature<E>>], function: &[Vec<u32>]) -> Signature<E> {
        let rows = || signatures.iter().zip(function);
        let part = |(signed, row): (&Vec<Signature<E>>, &Vec<u32>)| {
            let parts = || signed.iter().map(|it| it.parts[0]).zip(row.iter().copied());
            let a = sum(parts().map(|(part, by)| (part.a, by)));
            Some(Part { a, c: sum(parts().map(|(part, by)| (part.c, by))), ..parts().next()?.0 })
        };
        let all = || rows().flat_map(|(signed, row)| signed.iter().zip(row));
        Signature {
            parts: rows().filter_map(part).collect(),
            r: sum(all().map(|(signed, &by)| (signed.r, by))),
            s: sum(all().map(|(signed, &by)| (signed.s, by))),
        }
    }

    fn verify(
        keys: &[Public<E>],
        function: &[Vec<u32>],
        value: Scalar<E>,
        it: &Signature<E>,
    ) -> bool {
        let signers = || it.parts.iter().zip(keys);
        let is_certified = |(part, key): (&Part<E>, &Public<E>)| {
            let terms = [(-part.certificate, q::<E>()), (certified::<E>(&part.z), key.certifying)];
            pairings::<E>(&terms).is_zero()
        };
        let first = signers().flat_map(|(part, key)| [(part.a, part.z), (-part.c, key.y)]);
        let first = Vec::from_iter(first.chain([(-it.r, q::<E>())]));
        let labels = keys.iter().zip(function).flat_map(|(key, row)| key.t.iter().zip(row));
        let commitments: E::G1 = it.parts.iter().map(|part| part.c).sum();
        let second = [(p::<E>(), it.s), (commitments - base::<E>() * value, q::<E>())];
        it.parts.len() == keys.len()
            && pairings::<E>(&second).is_zero()
            && signers().all(is_certified)
            && pairings::<E>(&first) == sum(labels.map(|(t, &by)| (*t, by)))
    }

    fn sizes(one: &Signature<E>, combined: &Signature<E>) -> Sizes {
        let (g1, g2) = (one.r.compressed_size(), one.s.compressed_size());
        let [one, combined] = [one, combined].map(|it| g1 + g2 + it.parts.len() * (3 * g1 + g2));
        Sizes { one, combined }
    }
}
