//! The coding crate against blstrs's own arithmetic, naive elimination and theory.
#![allow(clippy::unwrap_used)]

use blstrs::Scalar;
use ff::Field;
use morpho_coding::{
    CodedPacket, Decoder, Factors, Meter, Shape, Span, Stream, Symbol, combine, dot,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Converts through bytes, so that the crate's own conversion is not trusted.
fn scalar(symbol: Symbol) -> Scalar {
    Scalar::from_bytes_le(&symbol.to_bytes()).unwrap()
}

fn symbol_of(bits: u32, stream: &mut Stream) -> Symbol {
    let all_ones = stream.chance(0.3);
    let mut bytes = [0; 32];
    for bit in (0..bits as usize).filter(|_| all_ones || stream.chance(0.5)) {
        bytes[bit / 8] |= 1 << (bit % 8);
    }
    Symbol::from_bytes(&bytes).unwrap_or(-Symbol::ONE)
}

fn naive_rank(vectors: &[Vec<Symbol>]) -> usize {
    let mut rows: Vec<Vec<Scalar>> =
        vectors.iter().map(|vector| vector.iter().copied().map(scalar).collect()).collect();
    let mut rank = 0;
    for column in 0..vectors[0].len() {
        let Some(at) = rows.iter().position(|row| row[column] != Scalar::ZERO) else {
            continue;
        };
        let pivot = rows.remove(at);
        rank += 1;
        for row in &mut rows {
            let multiple = row[column] * pivot[column].invert().unwrap();
            row.iter_mut().zip(&pivot).for_each(|(entry, other)| *entry -= multiple * other);
        }
    }
    rank
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn arithmetic_matches_blstrs(seed: u64, left in 0..=255u32, right in 0..=255u32) {
        let mut stream = Stream::new(seed, "test", 0);
        let (a, b) = (symbol_of(left, &mut stream), -symbol_of(right, &mut stream));
        prop_assert_eq!(scalar(a + b), scalar(a) + scalar(b));
        prop_assert_eq!(scalar(a - b), scalar(a) - scalar(b));
        prop_assert_eq!(scalar(a * b), scalar(a) * scalar(b));
        prop_assert_eq!(Scalar::from(a), scalar(a));
        prop_assert_eq!(Symbol::from(scalar(b)), b);
        prop_assert_eq!(a.bits(), scalar(a).num_bits());
        prop_assert_eq!(a.invert().map(|inverse| inverse * a), (!a.is_zero()).then_some(Symbol::ONE));
    }

    #[test]
    fn lazy_sums_match_term_by_term_ones(seed: u64, bits in 0..=255u32, terms in 0..300usize) {
        let mut stream = Stream::new(seed, "test", 0);
        let factors: Vec<_> = (0..terms).map(|_| symbol_of(bits, &mut stream)).collect();
        let symbols: Vec<_> = (0..terms).map(|_| symbol_of(255, &mut stream)).collect();
        let expected: Scalar = factors.iter().zip(&symbols).map(|(f, s)| scalar(*f) * scalar(*s)).sum();
        prop_assert_eq!(scalar(dot(&factors, &symbols, &mut Meter::new())), expected);
    }

    #[test]
    fn both_rank_tests_match_naive_elimination(seed: u64, size in 1..8usize, bits in 1..3u32) {
        let (mut stream, mut meter) = (Stream::new(seed, "test", 0), Meter::new());
        let (mut span, mut decoder) = (Span::new(size), Decoder::new(Shape::new(size, 1)));
        let mut seen = Vec::new();
        for _ in 0..2 * size {
            let vector: Vec<_> = (0..size).map(|_| symbol_of(bits, &mut stream)).collect();
            let before = span.rank();
            seen.push(vector.clone());
            let raises = naive_rank(&seen) > before;
            prop_assert_eq!(span.is_innovative(&vector, &mut meter), raises);
            prop_assert_eq!(span.insert(&vector, &mut meter), raises);
            prop_assert_eq!(decoder.push(&CodedPacket::new(&vector, &[Symbol::ONE]), &mut meter), raises);
        }
    }

    #[test]
    fn files_survive_recoding_within_the_promised_width(
        seed: u64, size in 1..10usize, symbols in 1..4usize, bits in 1..=65u32, hops in 0..5usize,
    ) {
        let (mut stream, mut meter) = (Stream::new(seed, "test", 0), Meter::new());
        let shape = Shape::new(size, symbols);
        let factors = if bits == 65 { Factors::Full } else { Factors::Narrow(bits) };
        let mut file = vec![0; size * shape.row_bytes()];
        stream.fill(&mut file);
        let mut held: Vec<_> =
            (0..size).map(|row| CodedPacket::row(shape, row, &file[row * shape.row_bytes()..])).collect();
        stream.shuffle(&mut held);
        for hop in 1..=hops {
            let (mut span, mut next) = (Span::new(size), Vec::new());
            while span.rank() < size {
                let inputs: Vec<_> = held.iter().collect();
                let packet = combine(&inputs, &factors.draw(size, &mut stream), &mut meter);
                prop_assert!(packet.coefficient_bits() <= factors.grown(0, size, hop));
                if span.insert(packet.coefficients(), &mut meter) {
                    next.push(packet);
                }
            }
            held = next;
        }
        let mut decoder = Decoder::new(shape);
        for packet in &held {
            prop_assert_eq!(decoder.clone().finish(&mut meter), None);
            prop_assert!(decoder.push(packet, &mut meter));
        }
        prop_assert_eq!(decoder.finish(&mut meter), Some(file));
    }
}

#[test]
fn the_order_and_above_are_refused() {
    let mut bytes = (-Symbol::ONE).to_bytes();
    assert!(Symbol::from_bytes(&bytes).is_some());
    bytes[0] += 1;
    assert_eq!(Symbol::from_bytes(&bytes), None);
    assert_eq!(Symbol::from_bytes(&[0xff; 32]), None);
    assert_eq!(Symbol::from_slice(&[0; 33]), None);
}

fn share_at_full_rank(factors: Factors, size: usize, trials: u32) -> f64 {
    let (mut stream, mut meter) = (Stream::new(7, "test", size as u64), Meter::new());
    let full = (0..trials).filter(|_| {
        meter.clear();
        let mut span = Span::new(size);
        (0..size).all(|_| span.insert(&factors.draw(size, &mut stream), &mut meter))
    });
    full.count() as f64 / f64::from(trials)
}

/// The chance of full rank is the product of the chances that each packet misses the span of the
/// earlier ones. Over s values a span of dimension k holds at most s^k vectors (Odlyzko 1988).
#[test]
fn the_chance_of_full_rank_follows_the_product_formula() {
    let trials = 20_000;
    let error = |chance: f64| 4.0 * (chance * (1.0 - chance) / f64::from(trials)).sqrt();
    for (bits, size) in [(2, 2), (2, 4), (4, 4), (8, 4)] {
        let values = f64::from((1 << bits) - 1);
        let bound: f64 = (1..size as i32).map(|k| 1.0 - values.powi(k - size as i32)).product();
        let measured = share_at_full_rank(Factors::Narrow(bits), size, trials);
        println!("{bits} bits, {size} packets: at least {bound:.4}, measured {measured:.4}");
        assert!(measured > bound - error(bound));
    }
    // Exactly: 15 of the 81 matrices over {1, 2, 3} are singular, and 174 of the 343 matrices of
    // non-zero rows over {0, 1} are not (OEIS A055165).
    for (bits, size, exact) in [(2, 2, 66.0 / 81.0), (1, 3, 174.0 / 343.0)] {
        let measured = share_at_full_rank(Factors::Narrow(bits), size, trials);
        assert!((measured - exact).abs() < error(exact), "{measured} against {exact}");
    }
    assert_eq!(share_at_full_rank(Factors::Full, 4, 1000), 1.0);
}

#[test]
fn streams_depend_on_seed_purpose_and_index() {
    let first = |seed, purpose, index| Stream::new(seed, purpose, index).word();
    assert_eq!(first(1, "a", 0), first(1, "a", 0));
    for other in [first(2, "a", 0), first(1, "b", 0), first(1, "a", 1)] {
        assert_ne!(first(1, "a", 0), other);
    }
    // The first keystream bytes of the all-zero key (RFC 8439, A.1).
    let expected = u64::from_le_bytes([0x76, 0xb8, 0xe0, 0xad, 0xa0, 0xf1, 0x3d, 0x90]);
    assert_eq!(Stream::from_key([0; 32]).word(), expected);
}

/// Mixes of mixes, some rows of padding, and now and then a polluted packet.
#[test]
fn implied_packets_equal_held_ones_and_are_charged_alike() {
    let mut polluted_decodings = 0;
    for seed in 0..200 {
        let mut stream = Stream::new(seed, "test", 0);
        let shape = Shape::new(1 + stream.below(9) as usize, 1 + stream.below(12) as usize);
        let live = 1 + stream.below(shape.generation_size as u64) as usize;
        let mut file = vec![0; live * shape.row_bytes()];
        stream.fill(&mut file);
        let rows = || file.chunks(shape.row_bytes());
        let held = rows().enumerate().map(|(row, bytes)| CodedPacket::row(shape, row, bytes));
        let mut pools: [Vec<_>; 2] =
            [held.collect(), CodedPacket::implied_rows(shape, 0, rows()).collect()];
        let mut meters = [Meter::new(), Meter::new()];
        for _ in 0..2 * live {
            let kind = [Factors::Narrow(1), Factors::Narrow(8), Factors::Full][seed as usize % 3];
            let factors = kind.draw(pools[0].len(), &mut stream);
            let pollutes = stream.chance(0.03);
            for (pool, meter) in pools.iter_mut().zip(&mut meters) {
                let mut mixed = combine(&Vec::from_iter(&*pool), &factors, meter);
                if pollutes {
                    mixed.payload_mut()[0] += Symbol::ONE;
                }
                pool.push(mixed);
            }
        }
        for (held, implied) in pools[0].iter().zip(&pools[1]) {
            let mut symbols = Vec::new();
            let cut = stream.below(shape.symbols as u64) as usize;
            implied.symbols(0..cut, |symbol| symbols.push(symbol));
            implied.symbols(cut..shape.symbols, |symbol| symbols.push(symbol));
            assert_eq!(
                (&symbols[..], implied.coefficient_bits()),
                (held.payload(), held.coefficient_bits())
            );
            assert_eq!(held, implied);
        }
        assert_eq!(meters[0], meters[1]);

        let (padding, mut counted) = (Vec::from_iter(live..shape.generation_size), Meter::new());
        let mut decoder = Decoder::new(shape);
        for &row in &padding {
            decoder.push(&CodedPacket::row(shape, row, &[]), &mut Meter::new());
        }
        pools[0].iter().rev().for_each(|packet| _ = decoder.push(packet, &mut counted));
        let expected = decoder.finish(&mut counted).unwrap();
        polluted_decodings += usize::from(!expected.starts_with(&file));
        let width = shape.row_bytes() - stream.below(31) as usize;
        let expected = Vec::from_iter(expected.chunks(shape.row_bytes()).map(|row| &row[..width]));
        for pool in &pools {
            let (packets, mut meter) = (Vec::from_iter(pool.iter().rev()), Meter::new());
            let solved = Decoder::solve((shape, width), &padding, &packets, &mut meter);
            assert_eq!((solved, &meter), (Some(expected.concat()), &counted), "seed {seed}");
        }
    }
    assert!((10..100).contains(&polluted_decodings), "{polluted_decodings}");
}
