//! What `cft22` and `bcfl23` share: a signature that ties commitments to a gateway's readings.
//!
//! Both commit to the readings as `C_l = sum_i x_i * u_li * P`, for secret `u_li`, and open the
//! commitments to a function's value. That part is an [`Opening`]. This part shows that the
//! commitments are to what the gateway signed:
//!
//! ```text
//! Keys      secrets K, k, t_i, s_l;  public k * Q,  B_i = t_i * P,  Y_l = s_l * Q
//! Dataset   z = H(K, id);  Z = z * Q;  cert = k * H(id, Z)
//! Sign      sig_i = (z * t_i + x_i * sum_l s_l * u_li) * P
//! Evaluate  sig = sum_i sig_i
//! cert      e(cert, Q) = e(H(id, Z), k * Q)
//! sig       e(sig, Q) = e(sum_i B_i, Z) + sum_l e(C_l, Y_l)
//! ```
//!
//! It is shorter than the signature that Carnemolla, Catalano, Di Raimondo and Savasta use here,
//! and has no proof beyond an argument for generic groups. `s_l * P` must stay secret, or anyone
//! could move `C_l`.

mod equations;
mod gateway;
mod proof;
mod sink;

pub(super) use equations::{Equations, Side};
pub(super) use gateway::Certified;
#[cfg(test)]
pub(super) use proof::Proof;
pub(super) use proof::{Opening, Points, sizes};
