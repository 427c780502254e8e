//! Which release this is.

/// The version of Morpho, as saved in every result.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
