use blstrs::{G1Affine, G1Projective, G2Affine, G2Projective, Scalar};
use group::Group;
use morpho_coding::{Meter, Op, Stream, Symbol, Usage};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::*;

type RealG1 = <Real as Backend>::RawG1;
type RealG2 = <Real as Backend>::RawG2;
type RealGt = <Real as Backend>::RawGt;

/// Runs a generic check on all three groups of both backends.
macro_rules! in_every_group {
    ($check:ident) => {
        $check::<RealG1>();
        $check::<RealG2>();
        $check::<RealGt>();
        $check::<<Model as Backend>::RawG1>();
        $check::<<Model as Backend>::RawG2>();
        $check::<<Model as Backend>::RawGt>();
    };
}

fn bytes_of<R: Raw>(element: &Element<R>) -> Vec<u8> {
    let mut bytes = Vec::new();
    element.encode(&mut bytes, &mut Meter::new());
    bytes
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn scalar(stream: &mut Stream, bits: usize) -> Symbol {
    let mut bytes = Symbol::random(stream).to_bytes();
    (bits..256).for_each(|bit| bytes[bit / 8] &= !(1 << (bit % 8)));
    Symbol::from_bytes(&bytes).unwrap()
}

fn power<R: Raw>(exponent: Symbol) -> Element<R> {
    Element::generator().times_secret(&exponent.into(), &mut Meter::new())
}

/// Scalars at which a recoding could go wrong.
fn edges() -> Vec<Symbol> {
    let z = Symbol::from(0xd201_0000_0001_0000_u64);
    let around = [Symbol::ZERO, z, z * z, z * z * z, u128::MAX.into()];
    let near = |centre: Symbol| [centre - Symbol::ONE, centre, centre + Symbol::ONE];
    around.into_iter().flat_map(near).collect()
}

/// Points with known logarithms, among them repeats, negatives and the identity.
fn awkward_points<R: Raw>(count: usize, stream: &mut Stream) -> (Vec<Element<R>>, Vec<Symbol>) {
    let step = Symbol::random(stream);
    let (mut next, step) = ((power::<R>(step), step), (power::<R>(step), step));
    let mut all: Vec<(Element<R>, Symbol)> = Vec::new();
    for index in 0..count {
        let earlier = all.get(stream.below(index as u64) as usize).copied();
        all.push(match (stream.below(10), earlier) {
            (0, _) => (Element::identity(), Symbol::ZERO),
            (1, Some(earlier)) => earlier,
            (2, Some((point, logarithm))) => (-point, -logarithm),
            _ => {
                next = (next.0.plus(&step.0, &mut Meter::new()), next.1 + step.1);
                next
            }
        });
    }
    all.into_iter().unzip()
}

fn plain_sum<R: Raw>(logarithms: &[Symbol], scalars: &[Symbol]) -> Element<R> {
    let products = logarithms.iter().zip(scalars).map(|(&a, &b)| a * b);
    power(products.fold(Symbol::ZERO, |sum, product| sum + product))
}

fn check_sums<R: Raw>(count: usize, bits: usize, outputs: usize, seed: u64) {
    let (stream, meter) = (&mut Stream::new(seed, "sums", 0), &mut Meter::new());
    let (points, logarithms) = awkward_points::<R>(count, stream);
    let mut draw = || match stream.below(8) {
        0 => Symbol::ZERO,
        _ => scalar(stream, bits),
    };
    let mut row = |_| (0..count).map(|_| draw()).collect();
    let rows: Vec<Vec<Symbol>> = (0..outputs).map(&mut row).collect();
    let expected: Vec<Element<R>> = rows.iter().map(|r| plain_sum(&logarithms, r)).collect();
    assert_eq!(Element::combine(&points, &rows, meter), expected);
    let terms = points.iter().copied().zip(rows[0].iter().copied());
    assert_eq!(Element::msm(terms, meter), expected[0]);
}

#[test]
fn fast_sums_equal_plain_sums() {
    fn check<R: Raw>() {
        for count in [0, 1, 2, 31, 32, 33] {
            for bits in [1, 8, 128, 129, 255] {
                check_sums::<R>(count, bits, 2, count as u64);
            }
        }
        for edge in edges() {
            let product = Element::<R>::generator().times(edge, &mut Meter::new());
            assert_eq!(product, power(edge));
            assert_eq!(product, Element::from_secret(&edge.into(), &mut Meter::new()));
        }
    }
    in_every_group!(check);
    for (count, bits) in [(300, 1), (300, 8), (300, 128), (300, 150), (2500, 255)] {
        check_sums::<RealG1>(count, bits, 2, 1);
    }
    check_sums::<RealG2>(300, 255, 1, 1);
}

#[test]
fn sums_agree_with_blstrs_term_by_term() {
    let stream = &mut Stream::new(1, "blstrs", 0);
    let terms: Vec<_> = (0..33).map(|_| (Symbol::random(stream), Symbol::random(stream))).collect();
    let (mut g1, mut g2) = (G1Projective::identity(), G2Projective::identity());
    for &(logarithm, factor) in &terms {
        g1 += G1Projective::generator() * Scalar::from(logarithm) * Scalar::from(factor);
        g2 += G2Projective::generator() * Scalar::from(logarithm) * Scalar::from(factor);
    }
    let meter = &mut Meter::new();
    let ours = G1::<Real>::msm(terms.iter().map(|&(a, b)| (power(a), b)), meter);
    assert_eq!(bytes_of(&ours), G1Affine::from(g1).to_compressed());
    let ours = G2::<Real>::msm(terms.iter().map(|&(a, b)| (power(a), b)), meter);
    assert_eq!(bytes_of(&ours), G2Affine::from(g2).to_compressed());
}

#[test]
fn secret_multiples_agree_with_blstrs() {
    let (stream, meter) = (&mut Stream::new(1, "secret", 0), &mut Meter::new());
    let (points, logarithms) = awkward_points::<RealG1>(70, stream);
    let secrets: Vec<Secret> = logarithms.iter().map(|&logarithm| logarithm.into()).collect();
    assert_eq!(Element::from_secrets(&secrets, meter), points);
    let small = (0..70u64).flat_map(|k| [Symbol::from(k), -Symbol::from(k)]);
    let random: Vec<Symbol> = (0..40).map(|_| Symbol::random(stream)).collect();
    for (index, secret) in edges().into_iter().chain(small).chain(random).enumerate() {
        let expected = |logarithm: Symbol| {
            G1Affine::from(G1Projective::generator() * Scalar::from(logarithm * secret))
                .to_compressed()
        };
        assert_eq!(
            bytes_of(&G1::<Real>::from_secret(&secret.into(), meter)),
            expected(Symbol::ONE)
        );
        let count = if index % 50 == 0 { points.len() } else { 1 + index % 3 };
        let products = Element::all_times_secret(&points[..count], &secret.into(), meter);
        for (product, &logarithm) in products.iter().zip(&logarithms) {
            assert_eq!(bytes_of(product), expected(logarithm));
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn sums_of_any_shape_are_right(
        count in 0..200usize, bits in 1..=255usize, outputs in 1..4usize, seed: u64,
    ) {
        check_sums::<RealG1>(count, bits, outputs, seed);
    }
}

#[test]
fn fixed_bases_equal_plain_sums() {
    let (stream, meter) = (&mut Stream::new(1, "fixed", 0), &mut Meter::new());
    for count in [0, 1, 2, edges().len(), 33] {
        let (points, logarithms) = awkward_points(count, stream);
        let bases = FixedBases::<Real>::new(points);
        let mut rows = [1, 33, 128, 255]
            .map(|bits| (0..count).map(|_| scalar(stream, bits)).collect())
            .to_vec();
        rows.push(edges().into_iter().cycle().take(count).collect::<Vec<_>>());
        for row in rows {
            assert_eq!(bases.sum(&row, meter), plain_sum(&logarithms, &row));
        }
    }
}

#[test]
fn the_pairing_is_bilinear() {
    fn check<B: Backend>() {
        let (stream, meter) = (&mut Stream::new(1, "pairing", 0), &mut Meter::new());
        let [a, b, c, d] = [(); 4].map(|()| Symbol::random(stream));
        let [q, r, zero] = [b, d, Symbol::ZERO].map(|x| Prepared::<B>::new(&power(x), meter));
        let identity = G1::<B>::identity();
        let terms = [(power(a), &q), (power(c), &r), (power(a), &zero), (identity, &q)];
        assert_eq!(pairing(&terms, meter), power(a * b + c * d));
        assert_eq!(meter.count(Op::MillerLoop), 2);
        assert!(!Gt::<B>::generator().is_identity());
    }
    check::<Real>();
    check::<Model>();
}

#[test]
fn the_pairing_and_its_compression_agree_with_blstrs() {
    let mut theirs = Vec::new();
    blstrs::Compress::write_compressed(blstrs::Gt::generator(), &mut theirs).unwrap();
    // blstrs writes each coordinate little-endian.
    theirs.chunks_mut(48).for_each(<[u8]>::reverse);
    assert_eq!(bytes_of(&Gt::<Real>::generator()), theirs);
}

#[test]
fn only_canonical_encodings_decode() {
    fn check<R: Raw>() {
        let meter = &mut Meter::new();
        let element = power::<R>(Symbol::random(&mut Stream::new(1, "encodings", 0)));
        for element in [element, -element, Element::identity()] {
            let bytes = bytes_of(&element);
            assert_eq!(Element::decode(&bytes, meter), Ok(element));
            assert!(Element::<R>::decode(&bytes[1..], meter).is_err());
            assert!(Element::<R>::decode(&[&bytes[..], &[0]].concat(), meter).is_err());
            for bit in (0..8).chain((8..bytes.len() * 8).step_by(13)) {
                let mut damaged = bytes.clone();
                damaged[bit / 8] ^= 0x80 >> (bit % 8);
                let negates = bit == 2 && bytes.len() < 288 && !element.is_identity();
                let expected = if negates { Ok(-element) } else { Err(BadEncoding) };
                assert_eq!(Element::decode(&damaged, meter), expected, "bit {bit}");
            }
        }
        for flaw in [Flaw::Invalid, Flaw::OffSubgroup] {
            let bytes = Element::<R>::flawed_encoding(flaw);
            assert_eq!(bytes.len(), Element::<R>::BYTES);
            assert!(Element::<R>::decode(&bytes, meter).is_err());
        }
    }
    in_every_group!(check);

    let bytes = G1::<Real>::flawed_encoding(Flaw::OffSubgroup);
    let point = G1Affine::from_compressed_unchecked(&bytes.try_into().unwrap()).unwrap();
    assert!(bool::from(point.is_on_curve() & !point.is_torsion_free()));
}

#[test]
fn fingerprints_are_the_same_under_both_backends() {
    let exponent = Symbol::random(&mut Stream::new(1, "fingerprint", 0));
    let mut model = Vec::new();
    power::<<Model as Backend>::RawG2>(exponent).fingerprint(&mut model);
    assert_eq!(model, bytes_of(&power::<RealG2>(exponent)));
}

/// The x coordinates in RFC 9380, appendices J.9.1 and J.10.1.
#[test]
fn hashing_to_the_curve_gives_the_values_of_rfc_9380() {
    fn x<R: RawPoint>(group: &str, message: &[u8]) -> String {
        let tag = format!("QUUX-V01-CS02-with-BLS12381{group}_XMD:SHA-256_SSWU_RO_");
        let mut bytes = bytes_of(&Element(R::hash(tag.as_bytes(), message)));
        bytes[0] &= 0x1f;
        hex(&bytes)
    }
    assert_eq!(
        x::<RealG1>("G1", b""),
        "052926add2207b76ca4fa57a8734416c8dc95e24501772c814278700eed6d1e4e8cf62d9c09db0fac349612b759e79a1"
    );
    assert_eq!(
        x::<RealG1>("G1", b"abc"),
        "03567bc5ef9c690c2ab2ecdf6a96ef1c139cc0b2f284dca0a9a7943388a49a3aee664ba5379a7655d3c68900be2f6903"
    );
    assert_eq!(
        x::<RealG2>("G2", b""),
        "05cb8437535e20ecffaef7752baddf98034139c38452458baeefab379ba13dff5bf5dd71b72418717047f5b0f37da03d\
         0141ebfbdca40eb85b87142e130ab689c673cf60f1a3e98d69335266f30d9b8d4ac44c1038e9dcdd5393faf5c41fb78a"
    );
}

#[test]
fn sums_of_unfinished_hashes_equal_sums_of_whole_ones() {
    fn check<B: Backend>() {
        let (stream, meter) = (&mut Stream::new(1, "hashed", 0), &mut Meter::new());
        for (count, bits) in [(0, 8), (1, 1), (2, 8), (16, 150), (200, 255)] {
            let labels: Vec<_> = (0..count).map(|i| Label::new("test", "row").number(i)).collect();
            let scalars: Vec<_> =
                labels.iter().map(|_| scalar(stream, bits) + Symbol::ONE).collect();
            let whole: Vec<_> = labels.iter().map(|label| G1::<B>::hash(label, meter)).collect();
            let unfinished = Hashed::<B>::all(&labels, meter).into_iter().zip(scalars.clone());
            let expected = G1::<B>::msm(whole.into_iter().zip(scalars), meter);
            assert_eq!(Hashed::msm(unfinished, meter), expected);
        }
    }
    check::<Real>();
    check::<Model>();
}

#[test]
fn labels_keep_domains_and_fields_apart() {
    let labels = [
        Label::new("a", "b").bytes(b"xy").bytes(b"z"),
        Label::new("a", "b").bytes(b"x").bytes(b"yz"),
        Label::new("a", "c").bytes(b"xy").bytes(b"z"),
        Label::new("c", "b").bytes(b"xy").bytes(b"z"),
    ];
    let meter = &mut Meter::new();
    for other in &labels[1..] {
        assert_ne!(labels[0].to_symbol(meter), other.to_symbol(meter));
        assert_ne!(labels[0].digest(meter), other.digest(meter));
    }
}

#[test]
fn a_secret_dot_product_is_the_public_one() {
    let (stream, meter) = (&mut Stream::new(1, "dot", 0), &mut Meter::new());
    let values: Vec<Symbol> = edges().iter().map(|_| Symbol::random(stream)).collect();
    let secrets: Vec<Secret> = values.iter().map(|&value| value.into()).collect();
    let expected = morpho_coding::dot(&edges(), &values, meter);
    assert_eq!(Secret::dot(&secrets, &edges(), meter).reveal(), expected);
}

#[test]
fn profiles_survive_being_written_and_read() {
    for profile in [Profile::reference(), Profile::portable(), Profile::free()] {
        assert_eq!(Profile::parse(&profile.to_text()).as_ref(), Ok(&profile));
        let saved_on_windows = format!("\u{feff}{}", profile.to_text().replace('\n', "\r\n"));
        assert_eq!(Profile::parse(&saved_on_windows), Ok(profile));
    }
}

#[test]
fn the_built_in_profiles_price_every_operation() {
    for profile in [Profile::reference(), Profile::portable()] {
        assert_eq!((profile.estimated(), profile.ignored()), (&[][..], &[][..]));
        for &op in Op::ALL {
            let (size, bits, count) = (16, 8, 1);
            let usage = Usage { op, size, bits, count };
            assert!(profile.price(&usage) > 0, "{op}");
            assert_eq!(Profile::free().price(&usage), 0);
        }
    }
}

#[test]
fn a_profile_tells_its_kind_of_cpu() {
    use crate::CpuKind::{Avx512, Free, Portable, Unknown};
    let built_in = [Profile::reference(), Profile::portable(), Profile::free()];
    assert_eq!(built_in.map(|profile| profile.cpu_kind()), [Avx512, Portable, Free]);
    let here = if morpho_coding::uses_avx512() { Avx512 } else { Portable };
    for (hardware, kind) in [
        (crate::hardware().as_str(), here),
        ("Xeon (family 6, model 85), x86_64 linux, one core", Portable),
        ("a guess", Unknown),
    ] {
        let text = format!("format = 1\nhardware = '{hardware}'\nfixed.g1_add = 1");
        assert_eq!(Profile::parse(&text).unwrap().cpu_kind(), kind, "{hardware}");
    }
}

#[test]
fn prices_are_interpolated() {
    let free = "[sized.g1_msm]\nsizes = [1]\nbits = [255]\npicoseconds = [\n    [0],\n]";
    let grid =
        "[sized.g1_msm]\nsizes = [2, 4]\nbits = [8, 16]\npicoseconds = [[10, 30], [50, 110]]";
    let profile = Profile::parse(&Profile::free().to_text().replace(free, grid)).unwrap();
    let op = Op::G1Msm;
    let price = |size, bits, count| profile.price(&Usage { op, size, bits, count });
    assert_eq!(price(2, 8, 3), 30);
    assert_eq!(price(3, 12, 1), 50);
    assert_eq!(price(1, 1, 1), 10);
    assert_eq!(price(8, 255, 1), 220);
    assert_eq!(price(u32::MAX, 8, u64::MAX), u64::MAX);
}

#[test]
fn a_bad_profile_is_refused_with_the_cause() {
    let good = Profile::free().to_text();
    for (from, to, cause) in [
        ("format = 1", "format = 2", "format 2"),
        ("g1_hash = 0", "g1_hash = 0\ng1_msm = 0", "`g1_msm` is in both"),
        ("[0]", "[9000000000000000000]", "an hour"),
        ("g1_hash = 0", "g1_hash = 9000000000000000000", "an hour"),
        ("hardware =", "hardwar =", "line 3"),
        ("sizes = [1]", "sizes = []", "must rise"),
        ("sizes = [1]", "sizes = [1, 2]", "a row per size"),
    ] {
        let error = Profile::parse(&good.replace(from, to)).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
    let error = with_prices("[fixed]\ng3_hash = 1").unwrap_err();
    assert!(error.to_string().contains("no operation"), "{error}");
}

fn with_prices(tables: &str) -> Result<Profile, ProfileError> {
    Profile::parse(&format!("format = 1\nhardware = 'test'\n{tables}"))
}

fn price_of(profile: &Profile, op: Op, size: u32) -> u64 {
    profile.price(&Usage { op, size, bits: 255, count: 1 })
}

#[test]
fn a_missing_price_is_the_reference_scaled_by_the_median_ratio() {
    let reference = Profile::reference();
    let times = |op: Op, factor: u64| format!("{op} = {}\n", factor * price_of(&reference, op, 1));
    let fixed = [times(Op::FieldMul, 2), times(Op::G1Add, 100), times(Op::G1Hash, 0)].concat();
    let [few, many] = [2, 64].map(|size| 3 * price_of(&reference, Op::G1Msm, size));
    let sized = format!("sizes = [2, 64]\nbits = [255]\npicoseconds = [[{few}], [{many}]]");
    let mut profile = with_prices(&format!("[fixed]\n{fixed}[sized.g1_msm]\n{sized}")).unwrap();

    let handling = [Op::PacketHandling, Op::SignatureHandling];
    assert_eq!(handling.map(|op| price_of(&profile, op, 0)), [0, 0]);
    assert_eq!(profile.estimated().len(), Op::ALL.len() - 4 - handling.len());
    for &op in profile.estimated() {
        assert_eq!(price_of(&profile, op, 64), 3 * price_of(&reference, op, 64), "{op}");
    }
    assert_eq!(price_of(&profile, Op::G1Add, 0), 100 * price_of(&reference, Op::G1Add, 0));
    assert_eq!(Profile::parse(&profile.to_text()).as_ref(), Ok(&profile));

    profile.estimate_from(&Profile::free());
    assert_eq!(price_of(&profile, Op::MillerLoop, 0), 0);
}

#[test]
fn estimates_stay_between_nothing_and_an_hour() {
    let free = Profile::parse(&Profile::free().to_text().replace("g1_hash = 0\n", "")).unwrap();
    assert_eq!((free.estimated(), price_of(&free, Op::G1Hash, 0)), (&[Op::G1Hash][..], 0));
    let hour = 3600 * 1_000_000_000_000;
    let slowest = with_prices(&format!("[fixed]\nsymbol_copy = {hour}")).unwrap();
    assert_eq!(price_of(&slowest, Op::GtMsm, 64), hour);
}

#[test]
fn a_profile_may_differ_in_its_operations_and_in_which_have_a_size() {
    let grid = "sizes = [1, 8]\nbits = [255]\npicoseconds = [[50], [90]]";
    let tables = "[fixed]\ng1_decode = 70\ng3_hash = 1\n";
    let profile =
        with_prices(&format!("{tables}[sized.g1_hash]\n{grid}\n[sized.g3_msm]\n{grid}")).unwrap();
    assert_eq!(profile.ignored(), ["g3_hash", "g3_msm"]);
    // Less these two, and the two kinds of handling.
    assert_eq!(profile.estimated().len(), Op::ALL.len() - 4);
    assert_eq!(price_of(&profile, Op::G1Decode, 9), 630);
    assert_eq!(price_of(&profile, Op::G1Hash, 0), 50);
}

#[test]
fn a_fitted_profile_prices_work_at_what_it_took() {
    let (mut profile, mut meter) = (Profile::reference(), Meter::new());
    meter.record(Op::Sha256Block, 1000);
    meter.record_sized(Op::G1MsmFixed, 40, 255, 1);
    let priced = profile.total(&meter);
    let took = priced + priced / 2;
    profile.fit(priced.into(), took.into());
    let fitted = profile.total(&meter);
    assert!(fitted.abs_diff(took) < took / 1000, "{fitted} for {took}");
}
