//! `none`: no authentication. Everything is free, and everything is valid.

use morpho_coding::Meter;
use morpho_curve::Crypto;

use crate::agent::Role;
use crate::handle::AnyScheme;
use crate::{
    Claim, Dealer, Family, Info, Malformed, Message, Sealed, Signature, Sizes, Transfer,
    Unsupported, Verdict,
};

pub(crate) struct Unsigned;

impl AnyScheme for Unsigned {
    fn info(&self) -> Info {
        Info {
            summary: "no authentication",
            multi_source: true,
            known_forgery: Some("anyone can alter any packet: nothing is checked"),
            ..Info::new("none", Family::Unsigned)
        }
    }

    fn sizes(&self, _: &Transfer) -> Sizes {
        Sizes::default()
    }

    fn deal(&self, _: &Transfer, _: Crypto) -> Result<Dealer, Unsupported> {
        Ok(Dealer::new(|_, _| Unsigned))
    }
}

impl Role for Unsigned {
    fn sign(&mut self, _: Message, _: &mut Meter) -> Signature {
        Signature::default()
    }

    fn open_all(&mut self, sealed: &[Sealed], _: &mut Meter) -> Vec<Result<Signature, Malformed>> {
        let open = |sealed: &Sealed| sealed.bytes.is_empty().then(Signature::default);
        sealed.iter().map(|sealed| open(sealed).ok_or(Malformed)).collect()
    }

    fn seal(&mut self, _: Message, _: &Signature, _: usize, _: &mut Meter) -> Option<Vec<u8>> {
        Some(Vec::new())
    }

    fn verify(&mut self, claims: &[Claim], _: &mut Meter) -> Vec<Verdict> {
        vec![Verdict::Valid; claims.len()]
    }

    fn is_linear_in_payload(&self) -> bool {
        true
    }
}
