//! The MOVA undeniable signature of Monnerat and Vaudenay (2004), with the homomorphisms of Oswald
//! (2005) and the protocols of Monnerat (2006).
//!
//! A *tag* is a secret homomorphism Hom of a few points that follow from a digest. Nobody can check
//! one alone: the signer confirms it, or denies it, in four messages. The protocols for
//! [`Kind::Rsa`] are a reconstruction, as Gennaro, Krawczyk and Rabin's paper was not consulted.
//!
//! Work is counted on a [`Meter`](morpho_coding::Meter). Nothing here takes constant time.
//!
//! ```
//! use morpho_coding::{Meter, Stream};
//! use morpho_mova::{Claim, Kind, Purpose, SecretKey, Strength};
//!
//! let (stream, meter) = (&mut Stream::new(1, "example", 0), &mut Meter::new());
//! let signer = SecretKey::generate(Kind::Dlog, Strength::new(40, 512)?, stream, &mut |_| ());
//! let claims = [Claim::new([7; 32], signer.tag(&[7; 32], meter))];
//! assert_eq!(claims[0].tag.len(), 5);
//!
//! let (mut verifier, challenge) = signer.public().challenge(Purpose::Confirm, &claims, stream, meter)?;
//! let prover = signer.commit(Purpose::Confirm, &claims, &challenge, |_| false, meter)?;
//! let seed = verifier.reveal(prover.commitment());
//! let nonce = prover.open(signer.public(), &seed, meter).ok_or("not the challenge's seed")?;
//! assert!(verifier.accepts(&nonce, meter));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod blend;
mod gaussian;
mod hash;
mod hom;
mod jacobi;
mod kind;
mod logarithm;
mod packing;
mod primes;
#[doc(hidden)]
pub mod probes;
mod prover;
mod public;
mod quartic;
mod ring;
mod secret;
#[doc(hidden)]
pub mod tables;
#[cfg(test)]
mod tests;
mod verifier;

pub use kind::{BadStrength, Kind, Purpose, Sizes, Strength};
pub use prover::Prover;
pub use public::{Claim, PublicKey, Refusal};
pub use secret::SecretKey;
pub use verifier::Verifier;
