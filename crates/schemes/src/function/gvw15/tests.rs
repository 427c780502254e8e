use std::sync::LazyLock;

use morpho_curve::Crypto;
use sha2::{Digest, Sha256};

use super::parameters::{UNIFORM, deviation};
use super::*;
use crate::function::tests::{product, readings, scheme, task};

const ID: DatasetId = [1; 32];
const VALUES: [i64; 2] = [7, -3];

/// Keys for x * y, and the two signatures.
static SIGNED: LazyLock<(Dealt, Vec<Vec<u8>>)> = LazyLock::new(|| {
    let meter = &mut Meter::new();
    let dealt = Dealt::new(&task(2, product(&[0, 1])), meter);
    let signatures = dealt.sign(0, &ID, 0, &VALUES, meter);
    (dealt, signatures)
});

fn honest_proof() -> Vec<u8> {
    let (dealt, signatures) = &*SIGNED;
    dealt.prove(&ID, &[], &readings(&VALUES, signatures), &[7, -3], &mut Meter::new()).unwrap()
}

#[test]
fn only_the_norm_check_stops_a_long_solution() {
    let (Dealt { public, .. }, _) = &*SIGNED;
    let (meter, stream) = (&mut Meter::new(), &mut Stream::new(1, "weights", 0));
    // With room for any residue, as a forger would want.
    let (bound, roomy) = (public.bounds[0], Bound(1 << 62));
    let mut u = bound.decode(&honest_proof());
    // Elimination on A gives a vector that it takes to (1, 0, .., 0), and so a proof of one less.
    let step = solve_for_unit(&public.matrix);
    u.iter_mut().zip(step).for_each(|(entry, step)| *entry += step);
    let mut forged = Vec::new();
    roomy.encode(&u, &mut forged);
    let lax = Public { bounds: vec![roomy], ..public.clone() };
    assert_eq!(lax.verify(&ID, &[-22], &forged, stream, meter), Ok(()));
    assert!(!bound.admits(&u, meter));

    // The sink itself applies the bound: an honest proof fails a shorter one.
    let strict = Public { bounds: vec![Bound(bound.0 / 4)], ..public.clone() };
    let mut proof = Vec::new();
    strict.bounds[0].encode(&bound.decode(&honest_proof()), &mut proof);
    assert_eq!(strict.bounds[0].decode(&proof), bound.decode(&honest_proof()));
    assert_eq!(strict.verify(&ID, &[-21], &proof, stream, meter), Err(Rejected::Invalid));
    assert_eq!(public.verify(&ID, &[-21], &honest_proof(), stream, meter), Ok(()));
}

/// Gauss-Jordan elimination modulo 2^64, with odd pivots.
fn solve_for_unit(matrix: &[i64]) -> Vec<i64> {
    let augmented = |(i, row): (usize, &[i64])| [row, &[i64::from(i == 0)]].concat();
    let mut rows = Vec::from_iter(matrix.chunks(COLUMNS).enumerate().map(augmented));
    let mut pivots = Vec::new();
    for i in 0..ROWS {
        let pivot = rows[i].iter().position(|entry| entry & 1 == 1).unwrap();
        let odd = rows[i][pivot];
        let newton = |x: i64, _| x.wrapping_mul(2i64.wrapping_sub(odd.wrapping_mul(x)));
        let inverse = (0..6).fold(odd, newton);
        let own = Vec::from_iter(rows[i].iter().map(|entry| entry.wrapping_mul(inverse)));
        for row in &mut rows {
            let times = row[pivot];
            row.iter_mut().zip(&own).for_each(|(a, b)| *a = a.wrapping_sub(times.wrapping_mul(*b)));
        }
        rows[i] = own;
        pivots.push(pivot);
    }
    let mut solution = vec![0; COLUMNS];
    pivots.into_iter().zip(rows).for_each(|(pivot, row)| solution[pivot] = reduce(row[COLUMNS]));
    solution
}

#[test]
fn only_the_range_check_stops_an_output_plus_the_modulus() {
    let (meter, stream) = (&mut Meter::new(), &mut Stream::new(1, "weights", 0));
    let (wrapped, proof) = ([-21 + (1 << MODULUS_BITS)], honest_proof());
    assert_eq!(SIGNED.0.public.verify(&ID, &wrapped, &proof, stream, meter), Ok(()));
    let keys = scheme(NAME).deal(&task(2, product(&[0, 1])), Crypto::Real, meter).unwrap();
    let verdict = keys.prepare(meter).verify(0, &wrapped, &proof, stream, meter);
    assert_eq!(verdict, Err(Rejected::OutOfRange));
}

/// The correlation between R and what the signatures' columns suggest that it is. Without the
/// right perturbation, entries i and UNIFORM + j have a covariance in proportion to R's entry.
fn leak(trapdoor: &Trapdoor) -> f64 {
    let (stream, meter) = (&mut Stream::new(1, "leak", 0), &mut Meter::new());
    let target = |_| std::array::from_fn(|_| stream.word().cast_signed());
    let targets = Vec::from_iter((0..WIDTH).map(target));
    let columns = trapdoor.preimages(&targets, stream, meter);
    let entries = |i: usize| Vec::from_iter(columns.iter().map(|column| column[i] as f64));
    let entries = Vec::from_iter((0..COLUMNS).map(entries));
    let (mut along, mut squares, mut weight) = (0.0, 0.0, 0.0);
    for (top, row) in entries[..UNIFORM].iter().zip(&trapdoor.rows) {
        for (bottom, secret) in entries[UNIFORM..].iter().zip(row) {
            let covariance = lattice::dot_real(top, bottom, meter);
            along += covariance * secret;
            squares += covariance * covariance;
            weight += secret * secret;
        }
    }
    along / (squares * weight).sqrt()
}

#[test]
fn the_perturbation_hides_the_trapdoor() {
    let mut trapdoor = Trapdoor::new(&mut Stream::new(1, "trapdoor", 0), &mut Meter::new());
    // Chance gives a correlation of about 0.003.
    let hidden = leak(&trapdoor);
    assert!(hidden.abs() < 0.01, "{hidden}");
    trapdoor.factor.iter_mut().for_each(|row| row.fill(0.0));
    let bare = leak(&trapdoor);
    assert!(bare > 0.5, "{bare}");
}

#[test]
fn the_perturbation_and_the_trapdoor_together_are_a_sphere() {
    let (Dealt { trapdoor, .. }, signatures) = &*SIGNED;
    let meter = &mut Meter::new();
    let stretch = parameters::gadget_deviation().powi(2);
    for (i, j) in (0..COLUMNS).step_by(37).flat_map(|i| (0..=i).map(move |j| (i, j))) {
        let covariance = lattice::dot_real(&trapdoor.factor[i], &trapdoor.factor[j], meter)
            + stretch * lattice::dot_real(&trapdoor.rows[i], &trapdoor.rows[j], meter);
        let sphere = f64::from(i == j) * (deviation().powi(2) - parameters::ROUNDING.powi(2));
        assert!((covariance - sphere).abs() < 1e-3, "{i}, {j}: {covariance}");
    }
    let entries =
        signatures[0].as_chunks().0.iter().map(|bytes| f64::from(i16::from_le_bytes(*bytes)));
    let entries: Vec<f64> = entries.collect();
    for part in [&entries[..UNIFORM * WIDTH], &entries[UNIFORM * WIDTH..]] {
        let spread = (lattice::dot_real(part, part, meter) / part.len() as f64).sqrt();
        assert!((spread / deviation() - 1.0).abs() < 0.02, "{spread}");
    }
}

/// Sampling uses floating point, and must still give these bytes on every machine.
#[test]
fn signatures_are_the_same_everywhere() {
    let digest = Sha256::digest(SIGNED.1.concat());
    assert_eq!(digest[..8], [145, 133, 53, 252, 126, 16, 203, 13]);
}
