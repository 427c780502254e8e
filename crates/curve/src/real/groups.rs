//! G1 and G2 as the backend's groups: which algorithm serves each operation.

use blstrs::Scalar;
use morpho_coding::Symbol;

use super::coordinate::Coordinate;
use super::decode;
use super::field::{Fp, Fp2};
use super::msm::{self, FixedTable};
use super::point::Affine;
use super::secret;
use crate::backend::{Flaw, Kind, Raw, RawPoint};

/// Not generic, so that the arithmetic is compiled once, here, and not in every crate that uses it.
macro_rules! group {
    ($field:ident) => {
        impl Raw for Affine<$field> {
            const KIND: Kind = $field::KIND;

            fn identity() -> Self {
                Self::INFINITY
            }

            fn generator() -> Self {
                $field::generator()
            }

            fn is_identity(&self) -> bool {
                self.is_infinite()
            }

            fn negate(&self) -> Self {
                -*self
            }

            fn add(&self, other: &Self) -> Self {
                $field::add_completely(&(*self).into(), other).to_affine()
            }

            fn combine(points: &[Self], rows: &[&[Symbol]]) -> Vec<Self> {
                msm::combine(points, rows)
            }

            fn times_secret(points: &[Self], scalar: &Scalar) -> Vec<Self> {
                secret::multiply(points, scalar)
            }

            fn generator_times_secrets(scalars: &[Scalar]) -> Vec<Self> {
                secret::multiply_generator(scalars)
            }

            fn encode(&self, out: &mut Vec<u8>) {
                $field::compress(self, out);
            }

            fn decode(bytes: &[u8]) -> Option<Self> {
                decode::one(bytes)
            }

            fn decode_all(encodings: &[&[u8]]) -> Vec<Option<Self>> {
                decode::all(encodings)
            }

            fn flawed(flaw: Flaw) -> Vec<u8> {
                let with_x = |x: u8| {
                    let mut bytes = vec![0; $field::KIND.bytes()];
                    bytes[0] = 0x80;
                    bytes[$field::KIND.bytes() - 1] = x;
                    bytes
                };
                let has_flaw = |bytes: &Vec<u8>| match $field::decompress(bytes) {
                    None => flaw == Flaw::Invalid,
                    Some(point) => flaw == Flaw::OffSubgroup && !$field::in_subgroup(&point),
                };
                // Half of all x are on the curve, and almost none of those is in the subgroup.
                (1..=u8::MAX).map(with_x).find(has_flaw).unwrap_or_default()
            }

            fn real_encoding(&self, out: &mut Vec<u8>) {
                self.encode(out);
            }
        }

        impl RawPoint for Affine<$field> {
            type Table = FixedTable<$field>;

            fn hash(tag: &[u8], message: &[u8]) -> Self {
                $field::hash(tag, message).to_affine()
            }

            fn table(bases: &[Self]) -> Self::Table {
                FixedTable::new(bases)
            }

            fn table_sum(table: &Self::Table, scalars: &[Symbol]) -> Self {
                table.sum(scalars)
            }
        }
    };
}

group!(Fp);
group!(Fp2);

#[cfg(test)]
mod tests {
    use super::super::digits::Z;
    use super::super::lanes::Lanes;
    use super::super::map::{clear_cofactor, hash_to_field, map_pairs};
    use super::*;

    /// Any multiple, without the endomorphism that holds only in the subgroup.
    fn times(point: Affine<Fp>, factors: &[u64]) -> Affine<Fp> {
        factors.iter().fold(point, |point, &factor| point.times_sparse(factor).to_affine())
    }

    #[test]
    fn the_subgroup_test_agrees_with_blst_on_points_of_every_small_order() {
        // These are the primes of 1 - z; the curve's exponent is their product times r.
        let primes = [3, 11, 10177, 859_267, 52_437_899];
        assert_eq!(primes.iter().product::<u64>(), Z + 1);
        let (mut encodings, mut verdicts) = (Vec::new(), Vec::new());
        for seed in 0..8 {
            let point = map_pairs(&hash_to_field(b"subgroup", &[seed]))[0];
            // r = z^4 - z^2 + 1.
            let torsion = times(point, &[Z; 4]).add(&-times(point, &[Z; 2])).add(&point);
            let mut candidates =
                vec![point, torsion, clear_cofactor(&point).to_affine(), Affine::INFINITY];
            for prime in primes {
                let small = times(torsion, &[(Z + 1) / prime]);
                candidates.extend([small, small.add(&Fp::generator())]);
            }
            for candidate in candidates {
                // SAFETY: the argument is a live reference, and is only read.
                let expected = unsafe { blst::blst_p1_affine_in_g1(&(&candidate).into()) };
                assert_eq!(Fp::in_subgroup(&candidate), expected);
                let mut bytes = Vec::new();
                candidate.encode(&mut bytes);
                encodings.push(bytes);
                verdicts.push(expected.then_some(candidate));
            }
        }
        let encodings: Vec<&[u8]> = encodings.iter().map(Vec::as_slice).collect();
        for lanes in Lanes::all().into_iter().map(|(_, lanes)| Some(lanes)).chain([None]) {
            assert_eq!(Lanes::force(lanes, || Affine::<Fp>::decode_all(&encodings)), verdicts);
        }
        let refused = verdicts.iter().filter(|verdict| verdict.is_none()).count();
        assert!(refused > 80, "{refused}");
    }
}
