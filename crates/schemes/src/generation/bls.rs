//! `bls-generation`: one signature of Boneh, Lynn and Shacham (2001) on each generation's digest.

use morpho_coding::Meter;
use morpho_curve::Crypto;
use morpho_mova::Claim;

use super::role::{Deal, Scheme};
use crate::tagger::Keys;
use crate::{Family, HopSigner, Info, Sizes, Transfer, Unsupported, plain};

pub(super) struct Bls;

impl Scheme for Bls {
    fn info(&self) -> Info {
        Info {
            name: "bls-generation",
            family: Family::Generation,
            summary: "one ordinary signature on each generation, which only sinks check",
            note: Some("relays check nothing, so pollution spreads until it reaches a sink"),
            ..plain::bls_scheme().info().clone()
        }
    }

    fn sizes(&self, transfer: &Transfer) -> Sizes {
        let sizes = plain::bls_scheme().sizes(transfer);
        Sizes { signature: 0, material: sizes.signature, ..sizes }
    }

    fn deal(
        &self,
        transfer: &Transfer,
        crypto: Crypto,
    ) -> Result<(Deal, Vec<Vec<u8>>), Unsupported> {
        let keys = plain::bls_scheme().hop_keys(transfer, crypto)?;
        let public = transfer.signers().map(|node| keys.fingerprint(node)).collect();
        Ok((Box::new(move |node, weights| Box::new(keys.signer(node, weights))), public))
    }
}

impl Keys for HopSigner {
    fn tag(&mut self, digest: &[u8; 32], meter: &mut Meter) -> Vec<u8> {
        self.sign(digest, meter)
    }

    fn alter(&mut self, _: &[u8]) -> Vec<u8> {
        self.sign(b"no digest", &mut Meter::new())
    }

    fn check(&mut self, source: usize, claims: &[Claim], meter: &mut Meter) -> Vec<bool> {
        let claims = claims.iter().map(|claim| (source, &claim.digest[..], &claim.tag[..]));
        self.verify(&Vec::from_iter(claims), meter)
    }
}
