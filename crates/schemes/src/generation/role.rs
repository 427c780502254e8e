//! Fits a scheme for generations to the interface of schemes for packets.

use std::sync::Arc;

use morpho_coding::{Meter, Stream};
use morpho_curve::Crypto;

use crate::agent::Role;
use crate::handle::AnyScheme;
use crate::tagger::{Keys, Tagger};
use crate::transfer::Descriptor;
use crate::unsigned::Unsigned;
use crate::{
    Claim, Dealer, Info, Malformed, Message, SchemeHandle, Sealed, Signature, Sizes, Transfer,
    Unsupported, Verdict,
};

/// Gives a node its keys, and takes a stream that is the node's secret.
pub(super) type Deal = Box<dyn Fn(usize, Stream) -> Box<dyn Keys> + Send + Sync>;

pub(super) trait Scheme: Send + Sync + 'static {
    fn info(&self) -> Info;

    /// The tag counts as material.
    fn sizes(&self, transfer: &Transfer) -> Sizes;

    /// Does the slow part of dealing ahead of time.
    fn make_keys(&self, _: &Transfer, _progress: &mut dyn FnMut(f64)) {}

    /// With each source's public key, in an encoding that is the same under both backends.
    fn deal(&self, _: &Transfer, _: Crypto) -> Result<(Deal, Vec<Vec<u8>>), Unsupported>;
}

struct Erased<S>(S);

pub(super) fn erase(scheme: impl Scheme) -> SchemeHandle {
    SchemeHandle::erase(Erased(scheme))
}

impl<S: Scheme> AnyScheme for Erased<S> {
    fn info(&self) -> Info {
        self.0.info()
    }

    fn sizes(&self, transfer: &Transfer) -> Sizes {
        self.0.sizes(transfer)
    }

    fn make_keys(&self, transfer: &Transfer, progress: &mut dyn FnMut(f64)) {
        self.0.make_keys(transfer, progress);
    }

    fn deal(&self, transfer: &Transfer, crypto: Crypto) -> Result<Dealer, Unsupported> {
        let (keys, public_keys) = self.0.deal(transfer, crypto)?;
        let descriptor = Arc::new(Descriptor::new(self.0.info().name, transfer, &public_keys));
        let shared = descriptor.clone();
        let dealer = Dealer::new(move |node, mut secret| {
            let keys = keys(node, Stream::new(secret.word(), "tag keys", secret.word()));
            Tagger::new(shared.clone(), keys, secret)
        });
        Ok(dealer.described_by(descriptor))
    }
}

impl Role for Tagger {
    fn can_verify(&self) -> bool {
        false
    }

    fn tagger(&mut self) -> Option<&mut Tagger> {
        Some(self)
    }

    fn sign(&mut self, message: Message, meter: &mut Meter) -> Signature {
        Unsigned.sign(message, meter)
    }

    fn open_all(
        &mut self,
        sealed: &[Sealed],
        meter: &mut Meter,
    ) -> Vec<Result<Signature, Malformed>> {
        Unsigned.open_all(sealed, meter)
    }

    fn seal(&mut self, _: Message, _: &Signature, _: usize, _: &mut Meter) -> Option<Vec<u8>> {
        Some(Vec::new())
    }

    fn verify(&mut self, claims: &[Claim], _: &mut Meter) -> Vec<Verdict> {
        vec![Verdict::CannotCheck; claims.len()]
    }

    fn is_linear_in_payload(&self) -> bool {
        true
    }
}
