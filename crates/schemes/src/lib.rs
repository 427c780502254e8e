//! Signature schemes for coded and forwarded packets, with batch verification.
