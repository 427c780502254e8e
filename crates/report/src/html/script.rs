//! The one script that a page may run.

use base64ct::{Base64, Encoding};
use sha2::{Digest, Sha256};

pub(super) struct Script {
    pub code: String,
    /// What names it, and nothing else, in a content security policy.
    pub source: String,
}

impl Script {
    pub(super) fn of_replay() -> Self {
        // A browser hashes a script with plain line ends, whatever the checkout had.
        let code = include_str!("replay.js").replace('\r', "");
        let mut text = [0; 44];
        let hash = Base64::encode(&Sha256::digest(&code), &mut text).unwrap_or_default();
        Self { source: format!("'sha256-{hash}'"), code }
    }
}
