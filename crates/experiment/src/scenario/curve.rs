//! Why a scenario cannot choose its curve.

use morpho_schemes::bench::Curve;

/// The cause and the help, if `name` is that of a curve on which no transfer runs.
pub fn curve_refusal(name: &str) -> Option<(String, &'static str)> {
    let curve = Curve::named(name).filter(|&curve| curve != Curve::Bls12_381)?.name();
    let cause = format!(
        "a transfer cannot run on {curve}: a signature is linear modulo its own group's order, so \
         packets would have to be coded over another field, for a curve that signs no faster"
    );
    Some((
        cause,
        "transfers use bls12-381; `morpho bench --curves bls12-381,bn-382` compares the two",
    ))
}
