//! The schemes for functions that ship with Morpho.

use super::ara19;
use super::handle::Handle;

/// By year.
pub(crate) fn builtin() -> Vec<Handle> {
    vec![Handle::erase(ara19::Ara19)]
}
