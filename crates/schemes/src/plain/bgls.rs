//! `bgls`: the aggregate signature of Boneh, Gentry, Lynn and Shacham (2003), over a packet's
//! path. Secure under co-CDH in the random oracle model.
//!
//! ```text
//! J_i     = H1(X~_i, m_i)
//! Sign    s = s + x_i * J_i
//! Verify  e(s, Q) = sum_i e(J_i, X~_i)
//! Batch   e(S[s], Q) = sum over signers of e(S[J_i], X~_i)
//! ```
//!
//! Ferrara et al. hash the message alone, which lets a rogue key forge unless all messages differ.

use morpho_coding::{Meter, Stream};
use morpho_curve::{Backend, G1, Label};

use super::bls::{Signers, by_signer};
use super::pairing::{PairingScheme, Weighted};
use super::roster::{Roster, fingerprint};
use super::statement::{Part, Statement};
use crate::{Family, Info, Layout, Slots};

/// What J_i is the hash of.
pub(super) fn message<B: Backend>(
    scheme: &'static str,
    signers: &Signers<B>,
    part: &Part,
    meter: &mut Meter,
) -> Label {
    let key = &signers.keys[part.signer].public;
    Label::new(scheme, "message").element(key, meter).bytes(&part.digest)
}

pub(super) struct Bgls<B: Backend>(Signers<B>);

impl<B: Backend> PairingScheme<B> for Bgls<B> {
    const INFO: Info = Info {
        summary: "one short aggregate of the signatures of every node on the path",
        citation: "Boneh, Gentry, Lynn and Shacham 2003",
        assumption: "co-CDH",
        security_model: "random oracle",
        ..Info::new("bgls", Family::Path)
    };
    const KEY_BYTES: (usize, usize) = (96, 32);
    type Hashed = ();

    fn layout(_: usize) -> Layout {
        Layout::new(1, 0)
    }

    fn deal(roster: &Roster) -> Self {
        Self(Signers::new(roster))
    }

    fn fingerprint(&self, signer: usize) -> Vec<u8> {
        fingerprint(&self.0.keys[signer].public)
    }

    fn sign(&self, statement: &Statement, _: &mut Stream, meter: &mut Meter) -> Slots<B> {
        let message = G1::<B>::hash(&message("bgls", &self.0, &statement.last, meter), meter);
        Slots::new([message.times_secret(&self.0.keys[statement.last.signer].secret, meter)], [])
    }

    fn labels(&self, statement: &Statement, meter: &mut Meter) -> Vec<Label> {
        statement.parts().map(|part| message("bgls", &self.0, part, meter)).collect()
    }

    fn hash(&self, _: &Statement, _: &Slots<B>, _: &mut Meter) -> Option<()> {
        Some(())
    }

    fn check(&self, batch: &[Weighted<B, ()>], meter: &mut Meter) -> bool {
        self.0.balances(batch, self.0.pairings(by_signer(batch), meter), meter)
    }
}
