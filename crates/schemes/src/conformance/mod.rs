//! The checks that every scheme must pass, a user's own included.
//!
//! ```
//! use morpho_schemes::{Registry, conformance};
//!
//! let scheme = Registry::builtin().get("homomorphic-mac").ok_or("no such scheme")?;
//! for check in conformance::check(&scheme) {
//!     assert_eq!(check.failure, None, "{}", check.name);
//! }
//! # Ok::<(), &str>(())
//! ```

mod case;
mod function;
mod generation;
mod homomorphic;
mod plain;

use std::panic::{AssertUnwindSafe, catch_unwind};

use morpho_coding::Shape;
use morpho_curve::Crypto;
use serde::Serialize;

use crate::function::Handle;
use crate::rig::{Failure, Rig};
use crate::{Family, SchemeHandle};
use case::Case;

/// The outcome of one check.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Check {
    /// What should hold.
    pub name: &'static str,
    /// How it does not, if it does not.
    pub failure: Option<String>,
}

/// Runs every check for the scheme's family, with one source and with two, on both backends.
/// This takes a second or so. A panic in the scheme fails the check that caused it.
pub fn check(scheme: &SchemeHandle) -> Vec<Check> {
    let cases: Vec<Case> = match scheme.info().family {
        Family::Unsigned => homomorphic::CASES[..homomorphic::WITHOUT_SECURITY].to_vec(),
        Family::Homomorphic => homomorphic::CASES.to_vec(),
        Family::PlainBytes | Family::Path => plain::cases(scheme),
        Family::Generation => generation::CASES.to_vec(),
        Family::Function => {
            let failure = Some("it is registered for transfers, with `Family::Function`".into());
            return vec![Check { name: "its family is that of a transfer", failure }];
        }
    };
    let mut disagreement = None;
    let mut checks = Vec::new();
    for (name, case) in cases {
        let failure = (1..=2).find_map(|sources| {
            let outcomes = [Crypto::Real, Crypto::Model].map(|c| run(scheme, case, sources, c));
            match outcomes {
                [Err(failure), _] | [_, Err(failure)] => return Some(failure),
                [Ok(real), Ok(model)] if real.verdicts != model.verdicts => {
                    disagreement = Some(format!("verdicts differ in \"{name}\""));
                }
                [Ok(real), Ok(model)] if real.meter != model.meter => {
                    disagreement = Some(format!("operation counts differ in \"{name}\""));
                }
                _ => {}
            }
            None
        });
        checks.push(Check { name, failure });
    }
    checks.push(Check {
        name: "real and model agree in verdicts and operation counts",
        failure: disagreement,
    });
    checks
}

/// Runs every check of a scheme for functions, on both backends: on a quadratic function if it
/// takes one, and with two gateways if it takes several. A panic fails the check that caused it.
pub fn check_function(scheme: &Handle) -> Vec<Check> {
    function::outcomes(scheme).into_iter().map(|(name, failure)| Check { name, failure }).collect()
}

fn run(
    scheme: &SchemeHandle,
    case: fn(&mut Rig) -> Result<(), Failure>,
    sources: usize,
    crypto: Crypto,
) -> Result<Rig, Failure> {
    let attempt = || {
        let mut transfer = Rig::transfer(scheme, Shape::new(3, 2), sources);
        // Primes of the usual size take seconds to find.
        transfer.modulus_bits = Some(256);
        let mut rig = Rig::new(scheme, transfer, crypto)?;
        case(&mut rig).map(|()| rig)
    };
    catch_unwind(AssertUnwindSafe(attempt))
        .unwrap_or_else(|_| Err("the scheme panicked".into()))
        .map_err(|failure| format!("{failure} (under {crypto}, sources: {sources})"))
}
