//! The plain schemes that ship with Morpho.

use morpho_curve::{Model, Real};

use super::{
    bbs, bgls, bls, boyen, bs, chch, chp, cyh, ed25519, hess, lossw, merkle, pairing_keys,
    scheme_keys, sh, waters,
};
use crate::SchemeHandle;

pub(crate) fn builtin() -> Vec<SchemeHandle> {
    let deployed = vec![scheme_keys::erase(ed25519::Ed25519), SchemeHandle::erase(merkle::Merkle)];
    [with_pairings(), deployed].concat()
}

pub(crate) fn bls_scheme() -> SchemeHandle {
    pairing_keys::erase::<bls::Bls<Real>, bls::Bls<Model>>()
}

/// Public-key, identity-based, group, ring and aggregate signatures.
fn with_pairings() -> Vec<SchemeHandle> {
    macro_rules! schemes {
        ($($file:ident::$keys:ident),+ $(,)?) => {
            vec![$(pairing_keys::erase::<$file::$keys<Real>, $file::$keys<Model>>()),+]
        };
    }
    schemes![
        bls::Bls,
        chp::Chp,
        chch::ChCh,
        hess::Hess,
        waters::Waters,
        bbs::Bbs,
        bs::Bs,
        cyh::Cyh,
        boyen::Boyen,
        bgls::Bgls,
        sh::Sh,
        lossw::Lossw,
    ]
}
