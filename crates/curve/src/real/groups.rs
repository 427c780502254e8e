//! G1 and G2: encoding, hashing and constant-time multiplication, on blst.

use std::mem::MaybeUninit;
use std::sync::LazyLock;

use blst::{BLST_ERROR, blst_fp, blst_p1, blst_p1_affine, blst_p2, blst_p2_affine};
use blstrs::Scalar;
use morpho_coding::Symbol;

use super::decode::{self, Decode};
use super::digits::Z;
use super::field::{Field, Fp, Fp2, returning};
use super::msm::{self, FixedTable};
use super::point::{Affine, Jacobian};
use super::secret;
use crate::backend::{Flaw, Kind, Raw, RawPoint};

/// A coordinate field, standing for the group whose points have coordinates in it.
pub trait Coordinate: Decode {
    const KIND: Kind;
    /// The cube root of unity c with z^2 * (x, y) = (c * x, -y).
    const CUBE_ROOT: Fp;

    fn generator() -> Affine<Self>;
    fn generator_table() -> &'static [Vec<Affine<Self>>];
    fn compress(point: &Affine<Self>, out: &mut Vec<u8>);
    /// Checks that the point is on the curve, but not that it is in the subgroup.
    fn decompress(bytes: &[u8]) -> Option<Affine<Self>>;
    fn in_subgroup(point: &Affine<Self>) -> bool;
    fn hash(tag: &[u8], message: &[u8]) -> Jacobian<Self>;
    fn multiply_in_constant_time(point: &Affine<Self>, scalar: &[u8; 32]) -> Jacobian<Self>;
    fn add_completely(sum: &Jacobian<Self>, point: &Affine<Self>) -> Jacobian<Self>;
}

macro_rules! coordinate {
    ($field:ident, $kind:expr, $cube_root:expr, $affine:ident, $jacobian:ident, $generator:ident,
     $compress:ident, $decompress:ident, $in_group:ident, $hash:ident, $from_affine:ident,
     $multiply:ident, $add:ident) => {
        impl From<&Affine<$field>> for $affine {
            fn from(point: &Affine<$field>) -> Self {
                let (x, y) = (point.x.0, point.y.0);
                Self { x, y }
            }
        }

        impl From<$affine> for Affine<$field> {
            fn from(point: $affine) -> Self {
                let (x, y) = ($field(point.x), $field(point.y));
                Self { x, y }
            }
        }

        impl From<$jacobian> for Jacobian<$field> {
            fn from(point: $jacobian) -> Self {
                let (x, y, z) = ($field(point.x), $field(point.y), $field(point.z));
                Self { x, y, z }
            }
        }

        impl Coordinate for $field {
            const KIND: Kind = $kind;
            const CUBE_ROOT: Fp = Fp(blst_fp { l: $cube_root });

            fn generator() -> Affine<Self> {
                // SAFETY: blst returns a pointer to a constant.
                unsafe { *blst::$generator() }.into()
            }

            fn generator_table() -> &'static [Vec<Affine<Self>>] {
                static TABLE: LazyLock<Vec<Vec<Affine<$field>>>> =
                    LazyLock::new(secret::generator_rows);
                &TABLE
            }

            fn compress(point: &Affine<Self>, out: &mut Vec<u8>) {
                let mut bytes = [0; $kind.bytes()];
                // SAFETY: `bytes` has the length of a compressed point.
                unsafe { blst::$compress(bytes.as_mut_ptr(), &point.into()) };
                out.extend_from_slice(&bytes);
            }

            fn decompress(bytes: &[u8]) -> Option<Affine<Self>> {
                let bytes: &[u8; $kind.bytes()] = bytes.try_into().ok()?;
                let mut point = $affine::default();
                // SAFETY: `bytes` has the length of a compressed point.
                let status = unsafe { blst::$decompress(&mut point, bytes.as_ptr()) };
                (status == BLST_ERROR::BLST_SUCCESS).then(|| point.into())
            }

            fn in_subgroup(point: &Affine<Self>) -> bool {
                $in_group(point)
            }

            fn hash(tag: &[u8], message: &[u8]) -> Jacobian<Self> {
                returning!(
                    blst::$hash,
                    message.as_ptr(),
                    message.len(),
                    tag.as_ptr(),
                    tag.len(),
                    std::ptr::null(),
                    0
                )
                .into()
            }

            fn multiply_in_constant_time(
                point: &Affine<Self>,
                scalar: &[u8; 32],
            ) -> Jacobian<Self> {
                let point = returning!(blst::$from_affine, &point.into());
                returning!(blst::$multiply, &point, scalar.as_ptr(), 255).into()
            }

            fn add_completely(sum: &Jacobian<Self>, point: &Affine<Self>) -> Jacobian<Self> {
                let (x, y, z) = (sum.x.0, sum.y.0, sum.z.0);
                returning!(blst::$add, &$jacobian { x, y, z }, &point.into()).into()
            }
        }
    };
}

coordinate!(
    Fp,
    Kind::G1,
    [
        0x30f1_361b_798a_64e8,
        0xf3b8_ddab_7ece_5a2a,
        0x16a8_ca3a_c615_77f7,
        0xc26a_2ff8_74fd_029b,
        0x3636_b766_6070_1c6e,
        0x051b_a4ab_241b_6160,
    ],
    blst_p1_affine,
    blst_p1,
    blst_p1_affine_generator,
    blst_p1_affine_compress,
    blst_p1_uncompress,
    is_in_g1,
    blst_hash_to_g1,
    blst_p1_from_affine,
    blst_p1_mult,
    blst_p1_add_or_double_affine
);

coordinate!(
    Fp2,
    Kind::G2,
    [
        0xcd03_c9e4_8671_f071,
        0x5dab_2246_1fcd_a5d2,
        0x5870_42af_d385_1b95,
        0x8eb6_0ebe_01ba_cb9e,
        0x03f9_7d6e_83d0_50d2,
        0x18f0_2065_5463_8741,
    ],
    blst_p2_affine,
    blst_p2,
    blst_p2_affine_generator,
    blst_p2_affine_compress,
    blst_p2_uncompress,
    is_in_g2,
    blst_hash_to_g2,
    blst_p2_from_affine,
    blst_p2_mult,
    blst_p2_add_or_double_affine
);

/// Whether a point of G1's curve is in G1: there alone does the endomorphism multiply by z^2
/// (Scott 2021). This is blst's test, without its constant-time additions.
fn is_in_g1(point: &Affine<Fp>) -> bool {
    let once = point.times_sparse(Z);
    if once.z.is_zero() {
        return point.is_infinite();
    }
    // The formulas do not involve b, so (x, y) serves as an affine point of an isomorphic curve.
    let twice = Affine { x: once.x, y: once.y }.times_sparse(Z);
    let (z, expected) = (twice.z * once.z, point.times_z_squared());
    let zz = z.square();
    !z.is_zero() && twice.x == expected.x * zz && twice.y == expected.y * zz * z
}

fn is_in_g2(point: &Affine<Fp2>) -> bool {
    // SAFETY: the argument is a live reference, and is only read.
    unsafe { blst::blst_p2_affine_in_g2(&point.into()) }
}

impl<F: Coordinate> Raw for Affine<F> {
    const KIND: Kind = F::KIND;

    fn identity() -> Self {
        Self::INFINITY
    }

    fn generator() -> Self {
        F::generator()
    }

    fn is_identity(&self) -> bool {
        self.is_infinite()
    }

    fn negate(&self) -> Self {
        -*self
    }

    fn add(&self, other: &Self) -> Self {
        F::add_completely(&(*self).into(), other).to_affine()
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
        F::compress(self, out);
    }

    fn decode(bytes: &[u8]) -> Option<Self> {
        decode::one(bytes)
    }

    fn decode_all(encodings: &[&[u8]]) -> Vec<Option<Self>> {
        decode::all(encodings)
    }

    fn flawed(flaw: Flaw) -> Vec<u8> {
        let with_x = |x: u8| {
            let mut bytes = vec![0; F::KIND.bytes()];
            bytes[0] = 0x80;
            bytes[F::KIND.bytes() - 1] = x;
            bytes
        };
        let has_flaw = |bytes: &Vec<u8>| match F::decompress(bytes) {
            None => flaw == Flaw::Invalid,
            Some(point) => flaw == Flaw::OffSubgroup && !F::in_subgroup(&point),
        };
        // Half of all x are on the curve, and almost none of those is in the subgroup.
        (1..=u8::MAX).map(with_x).find(has_flaw).unwrap_or_default()
    }

    fn real_encoding(&self, out: &mut Vec<u8>) {
        self.encode(out);
    }
}

impl<F: Coordinate> RawPoint for Affine<F> {
    type Table = FixedTable<F>;

    fn hash(tag: &[u8], message: &[u8]) -> Self {
        F::hash(tag, message).to_affine()
    }

    fn table(bases: &[Self]) -> Self::Table {
        FixedTable::new(bases)
    }

    fn table_sum(table: &Self::Table, scalars: &[Symbol]) -> Self {
        table.sum(scalars)
    }
}

#[cfg(test)]
mod tests {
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
        let mut refused = 0;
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
                assert_eq!(is_in_g1(&candidate), expected);
                let mut bytes = Vec::new();
                candidate.encode(&mut bytes);
                let together = Affine::<Fp>::decode_all(&[&bytes[..]; 3]);
                assert_eq!(together, [expected.then_some(candidate); 3]);
                refused += usize::from(!expected);
            }
        }
        assert!(refused > 80, "{refused}");
    }
}
