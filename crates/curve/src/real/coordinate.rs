//! Single points of G1 and G2: encoding, hashing and constant-time multiplication, on blst.

use std::mem::MaybeUninit;

use blst::{BLST_ERROR, blst_fp, blst_p1, blst_p1_affine, blst_p2, blst_p2_affine};

use super::digits::Z;
use super::field::{Field, Fp, Fp2, returning};
use super::point::{Affine, Jacobian};
use crate::backend::Kind;

/// A coordinate field, standing for the group whose points have coordinates in it.
pub trait Coordinate: Field {
    const KIND: Kind;
    /// The cube root of unity c with z^2 * (x, y) = (c * x, -y).
    const CUBE_ROOT: Fp;

    fn generator() -> Affine<Self>;
    fn compress(point: &Affine<Self>, out: &mut Vec<u8>);
    /// Checks that the point is on the curve, but not that it is in the subgroup.
    fn decompress(bytes: &[u8]) -> Option<Affine<Self>>;
    fn in_subgroup(point: &Affine<Self>) -> bool;
    fn hash(tag: &[u8], message: &[u8]) -> Jacobian<Self>;
    fn multiply_in_constant_time(point: &Affine<Self>, scalar: &[u8; 32]) -> Jacobian<Self>;
    fn add_completely(sum: &Jacobian<Self>, point: &Affine<Self>) -> Jacobian<Self>;
}

impl<F: Coordinate> Affine<F> {
    /// Right for points of the subgroup, and for no others.
    #[inline(always)]
    pub(super) fn times_z_squared(&self) -> Self {
        Self { x: self.x.scale(F::CUBE_ROOT), y: -self.y }
    }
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
    Jacobian { z: twice.z * once.z, ..twice }.is_at(&point.times_z_squared())
}

fn is_in_g2(point: &Affine<Fp2>) -> bool {
    // SAFETY: the argument is a live reference, and is only read.
    unsafe { blst::blst_p2_affine_in_g2(&point.into()) }
}
