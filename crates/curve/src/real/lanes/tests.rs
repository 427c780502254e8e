//! Lanes against blst's arithmetic. The crate's other tests check whichever of the two is chosen.

use std::fmt::Debug;
use std::io::Write;

use blst::blst_fp;
use morpho_coding::{Meter, Stream, Symbol};

use super::super::decode::Decode;
use super::super::field::{Field, Fp, Fp2};
use super::super::fp12::Target;
use super::super::point::Affine;
use super::super::roots::square_roots;
use super::super::secret::GeneratorTable;
use super::pack::Pack;
use super::simd::{LANES, Simd};
use crate::backend::Raw;
use crate::{Element, FixedBases, G1, G2, Hashed, Label, Prepared, Real, Secret, pairing};

fn simd() -> Option<Simd> {
    Simd::detect().or_else(|| {
        // The test harness would hide `eprintln!` in a test that passes.
        let notice = b"SKIPPING a test of lanes: AVX-512 IFMA is absent or turned off.\n";
        std::io::stderr().write_all(notice).unwrap();
        None
    })
}

/// Runs `work` in lanes and without them. Both the results and the meters must agree.
#[track_caller]
fn agree<T: PartialEq + Debug>(work: impl Fn(&mut Meter) -> T) -> T {
    let (mut ours, mut theirs) = (Meter::new(), Meter::new());
    let result = work(&mut ours);
    assert_eq!(result, Simd::without(|| work(&mut theirs)));
    assert_eq!(ours, theirs);
    result
}

/// Often a value whose limbs are empty or full, which is where carries go wrong.
fn element<F: Field>(stream: &mut Stream) -> F {
    let mut parts = F::repeat(Fp::ZERO);
    for part in parts.as_mut() {
        let bit = stream.below(380) as usize;
        let power =
            Fp(blst_fp { l: std::array::from_fn(|at| u64::from(at == bit / 64) << (bit % 64)) });
        let least = Fp(blst_fp { l: [1, 0, 0, 0, 0, 0] });
        let mut bytes = [0; 64];
        stream.fill(&mut bytes);
        let random = Fp::reduce(&bytes);
        let choices = [Fp::ZERO, Fp::ONE, -least, power, power - least, -power, random, -random];
        *part = choices[stream.below(8) as usize];
    }
    F::join(parts)
}

fn scalar(stream: &mut Stream, bits: usize) -> Symbol {
    let mut bytes = Symbol::random(stream).to_bytes();
    (bits..256).for_each(|bit| bytes[bit / 8] &= !(1 << (bit % 8)));
    Symbol::from_bytes(&bytes).unwrap()
}

/// Few distinct elements, so that equal and opposite ones and the identity all meet.
fn elements<R: Raw>(count: usize, stream: &mut Stream) -> Vec<Element<R>> {
    let secrets: Vec<_> = (0..1 + count / 4).map(|_| Secret::random(stream)).collect();
    let mut pool = Element::<R>::from_secrets(&secrets, &mut Meter::new());
    pool.extend(pool.clone().into_iter().map(|element| -element).chain([Element::identity()]));
    (0..count).map(|_| pool[stream.below(pool.len() as u64) as usize]).collect()
}

#[test]
fn field_arithmetic_agrees() {
    fn check<F: Field>(simd: Simd, stream: &mut Stream) {
        let [a, b, c]: [[F; LANES]; 3] = [(); 3].map(|()| [(); LANES].map(|()| element(stream)));
        let [x, y, z] = [a, b, c].map(|values| Pack::new(simd, values.each_ref()));
        let lanes = |value: &dyn Fn(usize) -> F| std::array::from_fn::<F, LANES, _>(value);
        assert_eq!(x.values(), a);
        assert_eq!(x.square().values(), lanes(&|i| a[i].square()));
        let sum = Pack::dot([(&x, &y), (&z, &(-x.loose()).carry())]);
        assert_eq!(sum.values(), lanes(&|i| a[i] * b[i] - c[i] * a[i]));
        let twist = F::join(F::repeat(Fp::ONE));
        let linear = ((x.loose() - y.loose().triple()).twist() - z.loose()).carry();
        assert_eq!(linear.values(), lanes(&|i| (a[i] - b[i].double() - b[i]) * twist - c[i]));
    }
    let (Some(simd), stream) = (simd(), &mut Stream::new(1, "field", 0)) else { return };
    for _ in 0..300 {
        check::<Fp>(simd, stream);
        check::<Fp2>(simd, stream);
    }
    for count in [2, 8, 9, 17, 40] {
        let values: Vec<Fp> = (0..count).map(|_| element(stream)).collect();
        agree(|_| square_roots(&values));
    }
}

#[test]
fn multiples_and_sums_agree() {
    fn check<R: Raw>(shapes: &[(usize, usize)], stream: &mut Stream) {
        for (&(count, rows), bits) in
            shapes.iter().flat_map(|s| [1, 3, 8, 128, 136, 255].map(|b| (s, b)))
        {
            let points = elements::<R>(count, stream);
            let mut row = |_| (0..count).map(|_| scalar(stream, bits)).collect();
            let rows: Vec<Vec<Symbol>> = (0..rows).map(&mut row).collect();
            agree(|meter| Element::combine(&points, &rows, meter));
            let secrets: Vec<Secret> = rows[0].iter().take(11).map(|&s| s.into()).collect();
            agree(|meter| Element::all_times_secret(&points[..secrets.len()], &secrets[0], meter));
            agree(|meter| Element::<R>::from_secrets(&secrets, meter));
        }
    }
    let (Some(_), stream) = (simd(), &mut Stream::new(1, "sums", 0)) else { return };
    check::<Affine<Fp>>(&[(1, 9), (5, 1), (8, 2), (9, 33), (70, 1), (16, 17)], stream);
    check::<Affine<Fp2>>(&[(2, 9), (17, 1)], stream);
    check::<Target>(&[(3, 2)], stream);
    for count in [2, 9, 41] {
        let bases = FixedBases::<Real>::new(elements(count, stream));
        let labels: Vec<_> =
            (0..count).map(|i| Label::new("test", "row").number(i as u64)).collect();
        for bits in [8, 255] {
            let scalars: Vec<Symbol> = (0..count).map(|_| scalar(stream, bits)).collect();
            agree(|meter| bases.sum(&scalars, meter));
            agree(|meter| {
                let terms = Hashed::<Real>::all(&labels, meter).into_iter().zip(scalars.clone());
                Hashed::sums(terms.map(|term| [term]).zip(bases.points().to_vec()), meter)
            });
        }
    }
}

#[test]
fn decoding_agrees_on_good_and_bad_encodings() {
    fn check<F: Decode + GeneratorTable>(stream: &mut Stream) {
        let mut encodings = Vec::new();
        for point in elements::<Affine<F>>(30, stream) {
            let mut bytes = Vec::new();
            point.encode(&mut bytes, &mut Meter::new());
            let damaged = |bit: usize| {
                let mut bytes = bytes.clone();
                bytes[bit / 8] ^= 0x80 >> (bit % 8);
                bytes
            };
            let anywhere = stream.below(8 * bytes.len() as u64) as usize;
            encodings.extend([0, 1, 2, 3, anywhere, 8 * bytes.len() - 48 * 8].map(damaged));
            encodings.extend([bytes[1..].to_vec(), bytes]);
        }
        // Small x, among them the points of order three, and x with a zero part.
        for x in 0..20 {
            let mut bytes = vec![0; F::KIND.bytes()];
            (bytes[0], bytes[47]) = (0x80, x);
            encodings.push(bytes);
        }
        let encodings: Vec<&[u8]> = encodings.iter().map(Vec::as_slice).collect();
        let decoded = agree(|meter| Element::<Affine<F>>::decode_all(&encodings, meter));
        let alone = encodings.iter().map(|bytes| Element::decode(bytes, &mut Meter::new()));
        assert_eq!(decoded, Vec::from_iter(alone));
        let on_curve = encodings.iter().filter(|bytes| F::decompress(bytes).is_some()).count();
        let taken = decoded.iter().flatten().count();
        assert!(taken >= 50 && on_curve >= taken + 15, "{taken} of {on_curve}");
    }
    let (Some(_), stream) = (simd(), &mut Stream::new(1, "decoding", 0)) else { return };
    check::<Fp>(stream);
    check::<Fp2>(stream);
}

#[test]
fn pairings_and_the_test_for_gt_agree() {
    let (Some(_), stream) = (simd(), &mut Stream::new(1, "pairing", 0)) else { return };
    for count in [1, 2, 3, 9] {
        let left: Vec<G1<Real>> = elements(count, stream);
        let right: Vec<G2<Real>> = elements(count, stream);
        let right: Vec<_> =
            right.iter().map(|q| Prepared::<Real>::new(q, &mut Meter::new())).collect();
        let value =
            agree(|meter| pairing(&Vec::from_iter(left.iter().copied().zip(&right)), meter));
        let mut bytes = Vec::new();
        value.encode(&mut bytes, &mut Meter::new());
        assert_eq!(agree(|_| Target::decode(&bytes)), Some(value.0));
        bytes[100] ^= 1;
        assert_eq!(agree(|_| Target::decode(&bytes)), None);
    }
}
