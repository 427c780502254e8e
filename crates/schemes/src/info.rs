//! What a scheme says about itself.

use serde::Serialize;

/// What a scheme's signatures cover, and what they survive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Family {
    /// Nothing is authenticated.
    Unsigned,
    /// Coded packets, whose signatures relays combine when they recode.
    Homomorphic,
    /// A packet as its source sent it; relays can only forward.
    PlainBytes,
    /// The same, and each relay adds itself to the signature.
    Path,
    /// Readings, from which anyone can prove the value of a function. These serve no transfer.
    Function,
    /// A whole generation, under one tag that only sinks check. Relays can recode.
    Generation,
}

/// A scheme's name, features and known weaknesses.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Info {
    /// The name in scenarios, which also keeps the scheme's hashes and keys apart from others.
    pub name: &'static str,
    /// What its signatures cover.
    pub family: Family,
    /// What it is, in a few words.
    pub summary: &'static str,
    /// Its authors and year.
    pub citation: &'static str,
    /// The hardness assumptions of its security proof.
    pub assumption: &'static str,
    /// The model of that proof.
    pub security_model: &'static str,
    /// Whether packets of several sources can be mixed in one generation.
    pub multi_source: bool,
    /// Whether a combined signature hides the inputs that it was made from.
    pub context_hiding: bool,
    /// Whether public keys are derived from identities.
    pub identity_based: bool,
    /// Whether only designated nodes can combine or verify.
    pub designated: bool,
    /// Whether a source signs as one of a group or ring, whose size a transfer may set.
    pub has_group: bool,
    /// Whether a tag can be checked only with its signer's help.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub undeniable: bool,
    /// Who can forge what, if any forgery is known.
    pub known_forgery: Option<&'static str>,
    /// Anything else that a user should know before choosing it.
    pub note: Option<&'static str>,
    /// A few words that must stand beside its name wherever it is listed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub caveat: Option<&'static str>,
}

impl Info {
    /// A scheme with no special feature, no proof and no known forgery. Set the other fields after.
    pub const fn new(name: &'static str, family: Family) -> Self {
        Self {
            name,
            family,
            summary: "",
            citation: "",
            assumption: "none",
            security_model: "none",
            multi_source: false,
            context_hiding: false,
            identity_based: false,
            designated: false,
            has_group: false,
            undeniable: false,
            known_forgery: None,
            note: None,
            caveat: None,
        }
    }

    /// The name, with any caveat in brackets.
    pub fn label(&self) -> String {
        self.caveat.map_or(self.name.into(), |caveat| format!("{} ({caveat})", self.name))
    }
}

/// The bytes that a scheme takes in one transfer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Sizes {
    /// In each packet, in the largest form that travels.
    pub signature: usize,
    /// Sent once for each generation and source; the largest, if sources differ.
    pub material: usize,
    /// One source's public key, as it is handed out before the transfer.
    pub public_key: usize,
    /// One source's secret key.
    pub secret_key: usize,
}

impl Sizes {
    /// The sizes of a scheme without per-generation material.
    pub const fn new(signature: usize, public_key: usize, secret_key: usize) -> Self {
        Self { signature, material: 0, public_key, secret_key }
    }

    /// The same with per-generation material.
    #[must_use]
    pub const fn with_material(self, material: usize) -> Self {
        Self { material, ..self }
    }
}

/// A scheme cannot do what a transfer asks.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{reason}; {remedy}")]
#[non_exhaustive]
pub struct Unsupported {
    /// Why not.
    pub reason: String,
    /// What to change.
    pub remedy: String,
}

impl Unsupported {
    /// Says why, and what to do.
    pub fn new(reason: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { reason: reason.into(), remedy: remedy.into() }
    }
}
