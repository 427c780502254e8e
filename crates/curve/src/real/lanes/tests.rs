//! Lanes against blst's arithmetic: on both stand-ins, which every CPU runs, and on the
//! instructions that this one has. The crate's other tests check whichever way is chosen.

use std::fmt::Debug;

use blst::blst_fp;
use morpho_coding::{Meter, Stream, Symbol};

use super::super::coordinate::Coordinate;
use super::super::decode::Decode;
use super::super::field::{Field, Fp, Fp2};
use super::super::fp12::Target;
use super::super::point::Affine;
use super::super::powers::Cyclotomic;
use super::super::roots::square_roots;
use super::super::{compressed, map};
use super::instructions::LANES;
use super::limbs::{self, LIMBS, Simd};
use super::pack::Pack;
use super::pair::Pair;
use super::plain::Plain;
use super::{Lanes, affine};
use crate::backend::Raw;
use crate::{Element, FixedBases, G1, G2, Hashed, Label, Prepared, Real, Secret, pairing};

/// Runs a check that is generic over the instructions on all that there are.
macro_rules! on_all {
    ($check:ident) => {
        $check(Plain::<8>);
        $check(Pair(Plain::<4>));
        #[cfg(target_arch = "x86_64")]
        {
            super::x86::Avx512::try_new().into_iter().for_each($check);
            super::x86::Avx2::try_new().map(Pair).into_iter().for_each($check);
        }
    };
}

/// Runs `work` in these lanes and without any. Both the results and the meters must agree.
#[track_caller]
fn agree_in<T: PartialEq + Debug>(all: &[(&str, Lanes)], work: impl Fn(&mut Meter) -> T) -> T {
    let run = |lanes| {
        let mut meter = Meter::new();
        (Lanes::force(lanes, || work(&mut meter)), meter)
    };
    let expected = run(None);
    for &(name, lanes) in all {
        assert_eq!(run(Some(lanes)), expected, "{name}");
    }
    expected.0
}

#[track_caller]
fn agree<T: PartialEq + Debug>(work: impl Fn(&mut Meter) -> T) -> T {
    agree_in(&Lanes::all(), work)
}

/// For long runs, which reach no code that the stand-ins' short ones do not.
fn real_lanes() -> Vec<(&'static str, Lanes)> {
    Lanes::all().into_iter().filter(|(name, _)| !name.starts_with("plain")).collect()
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
    fn check<S: Simd, F: Field>(simd: S, stream: &mut Stream) {
        let [a, b, c]: [[F; LANES]; 3] = [(); 3].map(|()| [(); LANES].map(|()| element(stream)));
        let [x, y, z] = [a, b, c].map(|values| Pack::new(simd, values.each_ref()));
        let lanes = |value: &dyn Fn(usize) -> F| std::array::from_fn::<F, LANES, _>(value);
        assert_eq!(x.values(), a);
        assert_eq!(x.square().values(), lanes(&|i| a[i].square()));
        let sum = Pack::dot([(&x, &y), (&z, &(-x.loose()).carry())]);
        assert_eq!(sum.values(), lanes(&|i| a[i] * b[i] - c[i] * a[i]));
        let twist = F::join(F::repeat(Fp::ONE));
        let linear = (x.loose() - y.loose().triple()).twist() - z.loose();
        let expected = lanes(&|i| (a[i] - b[i].double() - b[i]) * twist - c[i]);
        assert_eq!(linear.carry().values(), expected);
        assert_eq!(linear.shrink().values(), expected);
    }
    fn both_fields<S: Simd>(simd: S) {
        let stream = &mut Stream::new(1, "field", 0);
        for _ in 0..300 {
            check::<S, Fp>(simd, stream);
            check::<S, Fp2>(simd, stream);
        }
    }
    on_all!(both_fields);
    let stream = &mut Stream::new(1, "roots", 0);
    for count in [2, 8, 9, 17, 37] {
        let values: Vec<Fp> = (0..count).map(|_| element(stream)).collect();
        agree(|_| square_roots(&values));
    }
}

/// Elements cannot choose their limbs, and a chain in floating point is fullest when all are full.
#[test]
fn products_of_extreme_limbs_are_exact() {
    /// The digits of the integer that signed columns stand for.
    fn carried(columns: impl IntoIterator<Item = i128>, bits: usize) -> Vec<i128> {
        let mut excess = 0;
        let digit = |column| {
            let sum = column + excess;
            excess = sum >> bits;
            sum - (excess << bits)
        };
        columns.into_iter().chain([0]).map(digit).collect()
    }
    fn check<S: Simd>(simd: S) {
        let stream = &mut Stream::new(1, "limbs", 0);
        let (full, half) = (S::LOW_BITS, 1 << (S::BITS - 1));
        for round in 0..200 {
            let mut limb = || {
                let choices = [full, full - 1, half, half + 1, 1, 0, stream.word() & full];
                choices[stream.below(1 + round % 7) as usize]
            };
            let [a, b] = [(); 2].map(|()| [(); LIMBS].map(|()| [(); LANES].map(|()| limb())));
            let [x, y] = [a, b].map(|limbs| limbs.map(|limb| simd.load(limb)));
            let mut product = [simd.splat(0); 2 * LIMBS];
            simd.add_product(&mut product, &x, &y);
            for (columns, b) in [(product, b), (simd.square(&x), a)] {
                for lane in 0..LANES {
                    let mut expected = [0; 2 * LIMBS];
                    for (i, j) in (0..LIMBS).flat_map(|i| (0..LIMBS).map(move |j| (i, j))) {
                        expected[i + j] += i128::from(a[i][lane]) * i128::from(b[j][lane]);
                    }
                    let ours = columns.map(|column| i128::from(simd.store(column)[lane] as i64));
                    assert_eq!(carried(ours, S::BITS), carried(expected, S::BITS));
                }
            }
        }
    }
    on_all!(check);
}

/// A reduction's chains are fullest when each low limb is empty or full, with a carry on top.
#[test]
fn reductions_of_extreme_limbs_are_exact() {
    fn value(limbs: &[u64], bits: usize) -> Fp {
        let limb = |limb: &u64| Fp::reduce(&limb.to_be_bytes());
        limbs.iter().rev().fold(Fp::ZERO, |sum, it| sum.shifted(bits) + limb(it))
    }
    fn check<S: Simd>(simd: S) {
        let stream = &mut Stream::new(1, "reduction", 0);
        for pattern in 0..1 << LIMBS {
            let column = |at: usize| {
                let limb = if pattern >> at & 1 == 1 { S::LOW_BITS } else { 0 };
                let top = if at < 2 * LIMBS - 3 { 1 << (61 - S::BITS) } else { 1 };
                [(); LANES].map(|()| limb + ((stream.below(2) * (top - 1)) << S::BITS))
            };
            let columns: [_; 2 * LIMBS] = std::array::from_fn(column);
            let limbs = simd.reduce(&columns.map(|it| simd.load(it))).map(|it| simd.store(it));
            for lane in 0..LANES {
                let reduced = value(&limbs.map(|it| it[lane]), S::BITS).shifted(LIMBS * S::BITS);
                assert_eq!(reduced, value(&columns.map(|it| it[lane]), S::BITS));
            }
        }
    }
    on_all!(check);
}

#[test]
fn lowering_a_multiple_of_p_leaves_p_at_most() {
    fn check<S: Simd>(simd: S) {
        for times in 0..256 {
            let mut limbs = S::MULTIPLES[1].map(|limb| simd.splat(limb * times));
            limbs::carry(simd, &mut limbs);
            limbs::raise(simd, &mut limbs, 1 << (times % 9));
            limbs::lower(simd, &mut limbs);
            limbs::carry(simd, &mut limbs);
            let left = limbs.map(|limb| simd.store(limb)[0]);
            assert!(S::MULTIPLES[..2].contains(&left), "{times}");
        }
    }
    on_all!(check);
}

#[cfg(target_arch = "x86_64")]
#[test]
fn the_stand_in_does_what_the_instructions_do() {
    use super::instructions::{Eight, Floats, Fma, Ifma, Lanewise};
    use super::x86::{Avx2, Avx512};

    fn common<S: Eight>(simd: S, words: [[u64; LANES]; 3], bits: usize) -> Vec<[u64; LANES]> {
        let [a, b, c] = words.map(|words| simd.load(words));
        let results = [
            simd.add(a, b),
            simd.sub(a, b),
            simd.and(a, b),
            simd.or(a, b),
            simd.short_product(a, b),
            simd.shift_left(a, bits),
            simd.shift_right(a, bits),
            simd.splat(simd.equal(a, b).into()),
            simd.blend(words[2][0] as u8, a, b),
            simd.shuffle(simd.and(c, simd.splat(15)), a, b),
        ];
        results.map(|words| simd.store(words)).to_vec()
    }
    fn ifma<S: Ifma>(simd: S, words: [[u64; LANES]; 3]) -> [[u64; LANES]; 3] {
        let [a, b, c] = words.map(|words| simd.load(words));
        [simd.overflow(a), simd.add_low(a, b, c), simd.add_high(a, b, c)].map(|it| simd.store(it))
    }
    fn fma<H: Fma>(simd: Pair<H>, words: [[u64; LANES]; 3]) -> [[u64; LANES]; 4] {
        let float = |word: u64| (word as i64 as f64).to_bits();
        let [a, b, c] = words.map(|words| simd.load(words.map(float)));
        // Only a fused multiplication finds the error of a rounded one.
        let rounded = simd.float_sub(simd.splat(0), simd.float_mul_add(a, b, simd.splat(0)));
        let [sum, error] = [c, rounded].map(|addend| simd.float_mul_add(a, b, addend));
        [simd.float_add(a, b), simd.float_sub(a, b), sum, error].map(|it| simd.store(it))
    }
    let stream = &mut Stream::new(1, "instructions", 0);
    for bits in (0..=64).cycle().take(1000) {
        let mut word = || match stream.below(6) {
            0 => u64::MAX,
            1 => (1 << stream.below(64)) - stream.below(2),
            _ => stream.word(),
        };
        let words = [(); 3].map(|()| [(); LANES].map(|()| word()));
        let expected = common(Plain::<8>, words, bits);
        assert_eq!(common(Pair(Plain::<4>), words, bits), expected);
        if let Some(simd) = Avx512::try_new() {
            assert_eq!(common(simd, words, bits), expected);
            assert_eq!(ifma(simd, words), ifma(Plain::<8>, words));
        }
        if let Some(simd) = Avx2::try_new().map(Pair) {
            assert_eq!(common(simd, words, bits), expected);
            assert_eq!(fma(simd, words), fma(Pair(Plain::<4>), words));
        }
    }
}

fn check_sums<R: Raw>(all: &[(&str, Lanes)], shapes: &[(usize, usize)], widths: &[usize]) {
    let stream = &mut Stream::new(1, "sums", 0);
    for (&(count, rows), &bits) in shapes.iter().flat_map(|s| widths.iter().map(move |b| (s, b))) {
        let points = elements::<R>(count, stream);
        let mut row = |_| (0..count).map(|_| scalar(stream, bits)).collect();
        let rows: Vec<Vec<Symbol>> = (0..rows).map(&mut row).collect();
        agree_in(all, |meter| Element::combine(&points, &rows, meter));
        let secrets: Vec<Secret> = rows[0].iter().take(13).map(|&s| s.into()).collect();
        let points = &points[..secrets.len()];
        agree_in(all, |meter| Element::all_times_secret(points, &secrets[0], meter));
        agree_in(all, |meter| Element::<R>::from_secrets(&secrets, meter));
    }
}

#[test]
fn multiples_and_sums_agree() {
    let all = &Lanes::all();
    check_sums::<Affine<Fp>>(all, &[(2, 33), (9, 3)], &[3, 8]);
    check_sums::<Affine<Fp>>(all, &[(5, 1), (13, 2)], &[1, 128, 255]);
    check_sums::<Affine<Fp2>>(all, &[(7, 2)], &[8, 136]);
    check_sums::<Target>(all, &[(2, 2)], &[8, 255]);

    let (real, widths) = (&real_lanes(), &[1, 3, 8, 128, 136, 255]);
    check_sums::<Affine<Fp>>(real, &[(1, 9), (5, 1), (8, 2), (9, 33), (70, 1), (16, 17)], widths);
    check_sums::<Affine<Fp2>>(real, &[(2, 9), (17, 1)], widths);
    check_sums::<Target>(real, &[(3, 2)], widths);
}

#[test]
fn affine_sums_agree_or_give_up_on_what_their_formula_does_not_cover() {
    fn check<S: Simd, F: Coordinate>(simd: S)
    where
        Affine<F>: Raw,
    {
        let stream = &mut Stream::new(1, "affine", 0);
        let mut list = |length: usize| {
            let secrets = Vec::from_iter((0..length).map(|_| Secret::random(stream)));
            let points = Element::<Affine<F>>::from_secrets(&secrets, &mut Meter::new());
            Vec::from_iter(points.into_iter().map(|point| point.0))
        };
        // Lanes that end early are carried through every round, and their bounds with them.
        let lengths = [0, 1, 2, 5].into_iter().chain(30..36).chain([3, 65, 66]).chain([9; 4]);
        let mut lists = Vec::from_iter(lengths.chain([64; 6]).map(&mut list));
        let sums =
            |lists: &[Vec<_>]| affine::sums(simd, &Vec::from_iter(lists.iter().map(|it| &it[..])));
        let naive = |list: &Vec<_>| list.iter().fold(Affine::INFINITY, |sum, it| sum.add(it));
        assert_eq!(sums(&lists), Some(lists.iter().map(naive).collect()));
        assert_eq!(sums(&lists[..5]), None, "too few");
        for spoiler in [lists[2][0], -lists[2][0], Affine::INFINITY] {
            lists[2][1] = spoiler;
            assert_eq!(sums(&lists), None);
        }
    }
    check::<_, Fp>(Pair(Plain::<4>));
    check::<_, Fp2>(Pair(Plain::<4>));
    #[cfg(target_arch = "x86_64")]
    super::x86::Avx2::try_new().map(Pair).into_iter().for_each(check::<_, Fp>);
}

#[test]
fn fixed_bases_and_hashes_agree() {
    let stream = &mut Stream::new(1, "bases", 0);
    for count in [2, 7, 41] {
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
    fn check<F: Decode>(stream: &mut Stream)
    where
        Affine<F>: Raw,
    {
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
        let decode = |from: usize, meter: &mut _| {
            Element::<Affine<F>>::decode_all(&encodings[from..], meter)
        };
        agree(|meter| decode(encodings.len() - 52, meter));
        let decoded = agree_in(&real_lanes(), |meter| decode(0, meter));
        let alone = encodings.iter().map(|bytes| Element::decode(bytes, &mut Meter::new()));
        assert_eq!(decoded, Vec::from_iter(alone));
        let on_curve = encodings.iter().filter(|bytes| F::decompress(bytes).is_some()).count();
        let taken = decoded.iter().flatten().count();
        assert!(taken >= 50 && on_curve >= taken + 15, "{taken} of {on_curve}");
    }
    let stream = &mut Stream::new(1, "decoding", 0);
    check::<Fp>(stream);
    check::<Fp2>(stream);
}

#[test]
fn pairings_and_the_test_for_gt_agree() {
    let stream = &mut Stream::new(1, "pairing", 0);
    for count in [1, 2, 3, 9] {
        let left: Vec<G1<Real>> = elements(count, stream);
        let right: Vec<G2<Real>> = elements(count, stream);
        let pair = |is_lasting: fn(usize) -> bool| {
            let prepare = |(at, point)| match is_lasting(at) {
                true => Prepared::<Real>::lasting(point),
                false => Prepared::new(point, &mut Meter::new()),
            };
            let right: Vec<_> = right.iter().enumerate().map(prepare).collect();
            agree(|meter| pairing(&Vec::from_iter(left.iter().copied().zip(&right)), meter))
        };
        let value = pair(|_| false);
        assert_eq!([pair(|_| true), pair(|at| at % 2 == 1)], [value; 2]);
        let mut bytes = Vec::new();
        value.encode(&mut bytes, &mut Meter::new());
        assert_eq!(agree(|_| Target::decode(&bytes)), Some(value.0));
        bytes[100] ^= 1;
        assert_eq!(agree(|_| Target::decode(&bytes)), None);
    }
}

#[test]
fn compressed_powers_agree_even_for_one_which_cannot_be_decompressed() {
    for element in [Target::ONE, Target::generator()] {
        for (name, lanes) in Lanes::all() {
            assert_eq!(compressed::power_z(lanes, &element), element.power_z(), "{name}");
        }
    }
}

/// Their multiples meet the cases that Jacobian addition does not cover.
#[test]
fn clearing_agrees_on_points_of_order_three() {
    let third = Affine { x: Fp::ZERO, y: Fp::ONE.double() };
    let points = [third, -third, Affine::INFINITY, Fp::generator()];
    let pairs: Vec<_> = points.iter().flat_map(|&a| points.map(|b| [a, b])).collect();
    agree(|_| map::clear_and_add(&pairs));
}
