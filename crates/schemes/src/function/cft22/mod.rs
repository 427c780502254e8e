//! `cft22`: polynomials up to degree 3, after Catalano, Fiore and Tucker (2022).
//!
//! **A reconstruction** from the outline in Carnemolla, Catalano, Di Raimondo and Savasta. Indices,
//! keys and groups may differ from the paper's, and its proof of security is not claimed.
//!
//! With x_0 = 1 and w = n + 1, a polynomial of degree d is linear in the d-th tensor power v of the
//! readings, whose N = w^d entries sit at the powers of a secret a. Output k has the coefficient
//! F_kJ at position J, and its own secret b_k.
//!
//! ```text
//! C_l     = sum_i x_i * a^(i * w^l) * P, for l < d;  C'_l is the same in G2, for l > 0
//! T_l     = the tensor power l + 1 at a, times P;  T_0 = P + C_0
//! F       = sum_kJ F_kJ * b_k * a^(N - J) * Q
//! pi      = the terms of the product of T_(d-1) and F, but for those at a^N, which are the outputs
//! twin    e(C_l, Q) = e(P, C'_l)
//! tensor  e(T_l - T_(l-1), Q) = e(T_(l-1), C'_l)
//! open    e(T_(d-1), F) = e(pi, Q) + sum_k e(y_k * P, b_k * a^N * Q)
//! ```
//!
//! No key holds `b_k * a^N * P`, with which anyone could change y_k.

mod function_key;
mod general_key;
mod monomials;
mod opening;
mod secrets;
#[cfg(test)]
mod tests;

use morpho_coding::Meter;
use morpho_curve::Backend;

use super::certified::{self, Certified};
use super::expansion;
use super::scheme::{Instance, Scheme, Sizes};
use super::task::Task;
use crate::{Family, Info, Unsupported};
use monomials::{MAX_DEGREE, Monomials};
use opening::Key;
use secrets::Secrets;

const NAME: &str = "cft22";

pub(super) struct Cft22;

impl Scheme for Cft22 {
    fn info(&self) -> Info {
        Info {
            summary: "polynomials up to degree 3, with proofs of constant size",
            citation: "Catalano, Fiore and Tucker 2022",
            assumption: "none claimed",
            security_model: "argued for generic groups",
            note: Some("rebuilt from an outline, so the paper's proof does not cover it"),
            caveat: Some("reconstruction"),
            ..Info::new(NAME, Family::Function)
        }
    }

    fn sizes(&self, task: &Task) -> Result<Sizes, Unsupported> {
        task.check_degree(NAME, MAX_DEGREE)?;
        let (monomials, outputs) = (Monomials::of(&task.function), task.function.outputs());
        let (n, d, m) = (monomials.readings as u128, monomials.degree, outputs.len() as u128);
        let terms = outputs.iter().flat_map(|output| output.terms());
        let mut work = terms.map(|(_, factors)| expansion::count(&factors)).sum::<u128>();
        let (commitments, twins) = (d as u128 * n, (d as u128 - 1) * n);
        let (g1, function) = if task.general_key {
            let positions = monomials.positions();
            work = work.max(work.min(m * monomials.count()).saturating_mul(positions));
            (positions + m * (2 * positions - 2), m * positions)
        } else {
            let tensors = (2..=d).map(|degree| monomials.with_degree(degree).count());
            (commitments + tensors.sum::<u128>() + monomials.count(), m + 1)
        };
        let sizes = certified::sizes(n as usize, d, opening::shape(d), [g1, twins], [0, function]);
        // A key past the limit is the plainer cause, and the caller names it.
        if sizes.evaluation_key <= Task::MAX_KEY_BYTES {
            expansion::check_work(NAME, work)?;
        }
        Ok(sizes)
    }

    fn deal<B: Backend>(&self, task: &Task, meter: &mut Meter) -> Box<dyn Instance> {
        Box::new(deal::<B>(task, meter))
    }
}

fn deal<B: Backend>(task: &Task, meter: &mut Meter) -> Certified<B, Key<B>> {
    let secrets = Secrets::new(&task.function, task.key_stream(NAME, "opening", 0), meter);
    let bases = Vec::from_iter(secrets.steps.iter().map(|steps| &steps[1..]));
    let key = Key::new(task, &secrets, meter);
    Certified::new(NAME, task, &bases, key, meter)
}
