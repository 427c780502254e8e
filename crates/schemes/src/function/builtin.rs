//! The schemes for functions that ship with Morpho.

use super::handle::Handle;
use super::{ara19, bcfl23, cft22, gvw15};

/// By year.
pub(crate) fn builtin() -> Vec<Handle> {
    vec![
        Handle::erase(gvw15::Gvw15),
        Handle::erase(ara19::Ara19),
        Handle::erase(cft22::Cft22),
        Handle::erase(bcfl23::Bcfl23),
    ]
}
