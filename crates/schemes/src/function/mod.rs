//! Signatures on functions of readings: gateways sign, an untrusted node evaluates, sinks verify.
//!
//! [`Registry::function_scheme`](crate::Registry::function_scheme) finds a [`Handle`] by name.
//! These schemes have a list of their own, so [`Registry::iter`](crate::Registry::iter) holds only
//! what can serve a transfer, and
//! [`Registry::not_for_transfers`](crate::Registry::not_for_transfers) words the refusal for a
//! transfer that names one. Show a scheme by its [`Info::label`](crate::Info::label), which carries
//! its caveat.
//!
//! | Step | Who | Call |
//! |---|---|---|
//! | Refuse, or give the sizes, at once | anyone | [`Handle::check`] |
//! | Make keys for a [`Task`] | set-up | [`Handle::deal`] |
//! | Open a dataset, and sign its readings | each gateway | [`Keys::signer`], [`Signer::sign`] |
//! | Compute the outputs and their proof | the untrusted node | [`Keys::evaluate`] |
//! | Get ready, once for all datasets | each sink | [`Keys::prepare`] |
//! | Accept or reject | each sink | [`Verifier::verify`] |
//!
//! A [`Function`] has integer outputs, so a mean or a variance is finished by dividing them. A
//! gateway sends its [`header`](Signer::header) once, and a value and a signature for each reading;
//! the node sends the outputs and the proof. [`Sizes`] leaves out values and outputs.
//!
//! `cft22`, `bcfl23` and `gvw15` have one signer. `ara19` serves linear functions over several:
//! set [`Task::gateways`], and give [`Keys::evaluate`] one header for each, though its are empty.
//!
//! ```
//! use morpho_coding::{Meter, Stream};
//! use morpho_schemes::function::{Function, Reading, Task};
//! use morpho_schemes::{Crypto, Registry};
//!
//! let scheme = Registry::builtin().function_scheme("cft22").ok_or("no such scheme")?;
//! let task = Task::new(Function::weighted_sum(&[2, -1, 10])?, -50..=50, 1);
//! let (values, dataset, meter) = ([7, -3, 4], 0, &mut Meter::new());
//! let keys = scheme.deal(&task, Crypto::Real, meter)?;
//!
//! let mut gateway = keys.signer(0, dataset, meter)?;
//! let signatures = gateway.sign(0, &values, meter)?;
//! let readings = [0, 1, 2].map(|i| Reading { index: i, value: values[i], signature: &signatures[i] });
//! let result = keys.evaluate(dataset, &[gateway.header()], &readings, meter)?;
//! assert_eq!(result.outputs, [57]);
//!
//! let (sink, weights) = (keys.prepare(meter), &mut Stream::new(1, "weights", 0));
//! assert!(sink.verify(dataset, &[57], &result.proof, weights, meter).is_ok());
//! assert!(sink.verify(dataset, &[58], &result.proof, weights, meter).is_err());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! To add a scheme, implement [`Scheme`] and pass it to
//! [`Registry::register_function`](crate::Registry::register_function).
//! [`check_function`](crate::conformance::check_function) is the suite that it must pass.

mod ara19;
mod bcfl23;
mod builtin;
mod certified;
mod cft22;
mod expansion;
mod gvw15;
mod handle;
mod keys;
mod outputs;
mod points;
mod polynomial;
mod scheme;
mod task;
#[cfg(test)]
mod tests;

pub(crate) use builtin::builtin;
pub use handle::Handle;
pub use keys::{Evaluation, Keys, Signer, Verifier};
pub use outputs::Function;
pub use polynomial::{Form, Polynomial};
pub use scheme::{DatasetId, Instance, Prepared, Reading, Rejected, Scheme, Sizes};
pub use task::Task;
