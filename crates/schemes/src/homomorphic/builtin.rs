//! The homomorphic schemes that ship with Morpho.

use super::{
    Homomorphic, Scheme, ara19, ara19_vector, bon09, cat12, hash, li18, li20, lin17, lin21, mac,
    sch17, sch18, sch19, zha18,
};
use crate::SchemeHandle;

/// The signatures by year, then the references.
pub(crate) fn builtin() -> Vec<SchemeHandle> {
    vec![
        erase(bon09::Bon09),
        erase(cat12::Cat12),
        erase(lin17::Lin17),
        erase(sch17::Sch17),
        erase(li18::Li18),
        erase(zha18::Zha18),
        erase(sch18::Schabhueser(sch18::Sch18)),
        erase(ara19::Ara19),
        erase(sch18::Schabhueser(sch19::Sch19)),
        erase(li20::Li20),
        erase(lin21::Lin21),
        erase(ara19_vector::Ara19Vector),
        erase(hash::HomomorphicHash),
        erase(mac::HomomorphicMac),
    ]
}

fn erase(scheme: impl Scheme) -> SchemeHandle {
    SchemeHandle::erase(Homomorphic(scheme))
}
