//! The plain schemes that ship with Morpho.

use morpho_curve::{Model, Real};

use super::pairing_keys::erase;
use super::{bbs, bgls, bls, boyen, bs, chch, chp, cyh, hess, lossw, sh, waters};
use crate::SchemeHandle;

/// Public-key, identity-based, group, ring and aggregate signatures.
pub(crate) fn builtin() -> Vec<SchemeHandle> {
    macro_rules! schemes {
        ($($file:ident::$keys:ident),+ $(,)?) => {
            vec![$(erase::<$file::$keys<Real>, $file::$keys<Model>>()),+]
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
