//! `bcfl23`: circuits up to depth 3, after Balbás, Catalano, Fiore and Lai (2023).
//!
//! **A reconstruction** from the outline in Carnemolla, Catalano, Di Raimondo and Savasta. Indices,
//! keys and groups may differ from the paper's, and its proof of security is not claimed. Known
//! departures: a level may have fewer outputs than there are readings, the keys that change a
//! commitment's basis are published as sums, and the last level's outputs go in the clear.
//!
//! Each level is quadratic in the layers before it; layer 0 is the readings. With secret vectors
//! a, b and c, and secrets ha, hb and hc, and writing `<x, a>` for the sum of x_i * a_i:
//!
//! ```text
//! X_p = <x^p, a> * P;  X'_p is the same in G2;  Xb_p and Xc_p are X_p under b and c
//! T_pq = <x^p, a> * <x^q, b> * P
//! F    = hc * Q times the sum of c_k / a_i, weighted by a level's linear coefficients
//! G_pq = hc * Q times the sum of c_k / (a_i * b_j), weighted by its quadratic ones
//! twin    e(X_p, Q) = e(P, X'_p)
//! beta    e(X_q, hb * sb * Q) = e(pb_q, Q) + e(Xb_q, hb * Q),   sb = sum_i b_i / a_i
//! tensor  e(T_pq, Q) = e(Xb_q, X'_p)
//! level   e(X_0, F) + sum_pq e(T_pq, G_pq) = e(pc_l, Q) + e(Xc_l - constants, hc * Q)
//! alpha   e(Xc_l, ha * sa * Q) = e(pa_l, Q) + e(X_l, ha * Q),   sa = sum_k a_k / c_k
//! ```
//!
//! pa, pb and pc are the cross terms. No key holds `hc * c_k * P`, with which anyone could change
//! a level's output k.

mod circuit;
mod function_key;
mod general_key;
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
use circuit::{Circuit, MAX_DEPTH};
use opening::Key;
use secrets::Secrets;

const NAME: &str = "bcfl23";

pub(super) struct Bcfl23;

impl Scheme for Bcfl23 {
    fn info(&self) -> Info {
        Info {
            summary: "circuits up to depth 3, so degree 8, with proofs that grow only with depth",
            citation: "Balbás, Catalano, Fiore and Lai 2023",
            assumption: "none claimed",
            security_model: "argued for generic groups",
            note: Some("rebuilt from an outline, so the paper's proof does not cover it"),
            caveat: Some("reconstruction"),
            ..Info::new(NAME, Family::Function)
        }
    }

    fn sizes(&self, task: &Task) -> Result<Sizes, Unsupported> {
        task.check_degree(NAME, 1 << MAX_DEPTH)?;
        let circuit = Circuit::new(&task.function);
        let (mut work, n) = (circuit.monomials(), circuit.inputs() as u128);
        let [mut evaluation, mut verification] = opening::key_points(&circuit);
        let [g1, g2] = if task.general_key {
            work = work.saturating_mul(n * n);
            general_key::points(&circuit)
        } else {
            function_key::points(&circuit)
        };
        evaluation[0] += g1;
        verification[1] += g2;
        let (readings, proof) = (task.function.readings(), opening::shape(&circuit));
        let sizes = certified::sizes(readings, 1, proof, evaluation, verification);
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
    let circuit = Circuit::new(&task.function);
    let secrets = Secrets::new(&circuit, |purpose| task.key_stream(NAME, purpose, 0), meter);
    let key = Key::new(circuit, &secrets, task.general_key, meter);
    Certified::new(NAME, task, &[&secrets.a], key, meter)
}
