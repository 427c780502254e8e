//! BLS12-381 behind a meter, with a fast stand-in and CPU profiles.
//!
//! Schemes reach the curve only through this crate, which counts what they do on a
//! [`Meter`](morpho_coding::Meter). A [`Profile`] turns the counts into time, so no clock enters a
//! simulation and a new scheme is priced without a formula. Code that is generic over [`Backend`]
//! runs on the [`Real`] curve and on the [`Model`], with the same verdicts and the same counts.
//!
//! ```
//! use morpho_coding::{Meter, Stream};
//! use morpho_curve::{Backend, G1, G2, Label, Model, Prepared, Profile, Real, Secret, pairing};
//!
//! /// Signs and verifies as in Boneh, Lynn and Shacham (2001).
//! fn sign_and_verify<B: Backend>(meter: &mut Meter) -> bool {
//!     let secret = Secret::random(&mut Stream::new(1, "key", 0));
//!     let public = Prepared::<B>::new(&G2::<B>::from_secret(&secret, meter), meter);
//!     let hash = G1::<B>::hash(&Label::new("example", "message").bytes(b"hello"), meter);
//!     let signature = hash.times_secret(&secret, meter);
//!     pairing(&[(signature, &Prepared::generator()), (-hash, &public)], meter).is_identity()
//! }
//!
//! let (mut real, mut model) = (Meter::new(), Meter::new());
//! assert!(sign_and_verify::<Real>(&mut real) && sign_and_verify::<Model>(&mut model));
//! assert_eq!(real, model);
//! println!("{} microseconds", Profile::reference().total(&model) / 1_000_000);
//! ```

mod backend;
mod bases;
mod calibrate;
mod clock;
pub mod ed25519;
mod element;
mod hashed;
mod label;
pub mod lattice;
mod model;
mod pace;
mod pairing;
mod price;
mod profile;
mod real;
mod secret;
#[cfg(test)]
mod tests;

pub use backend::{Backend, Crypto, Flaw};
#[doc(hidden)]
pub use backend::{Raw, RawPoint};
pub use bases::FixedBases;
#[doc(hidden)]
pub use calibrate::{Chore, calibrate_with};
pub use calibrate::{calibrate, hardware};
#[doc(hidden)]
pub use clock::Clock;
pub use element::{BadEncoding, Element, G1, G2, Gt};
pub use hashed::Hashed;
pub use label::Label;
pub use model::Model;
#[doc(hidden)]
pub use pace::Pace;
pub use pairing::{Prepared, pairing};
pub use profile::{CpuKind, Profile, ProfileError};
pub use real::Real;
pub use secret::Secret;
