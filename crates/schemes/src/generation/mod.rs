//! Schemes that put one tag on each generation. Packets carry nothing, and only sinks check.

mod bls;
mod mova;
mod role;

pub(crate) use self::mova::kind as mova_kind;
use crate::SchemeHandle;

pub(crate) fn builtin() -> Vec<SchemeHandle> {
    mova::ALL.map(role::erase).into_iter().chain([role::erase(bls::Bls)]).collect()
}
