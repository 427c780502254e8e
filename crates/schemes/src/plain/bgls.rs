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
use morpho_curve::{Backend, G1, Label, Prepared};

use super::bls::Signers;
use super::roster::fingerprint;
use super::{Part, Roster, Scheme, Statement, Weighted};
use crate::{Family, Info, Layout, Slots};

/// J_i.
pub(super) fn message<B: Backend>(
    scheme: &'static str,
    signers: &Signers<B>,
    part: &Part,
    meter: &mut Meter,
) -> G1<B> {
    let label = Label::new(scheme, "message").element(&signers.keys[part.signer].public, meter);
    G1::<B>::hash(&label.bytes(&part.digest), meter)
}

/// The right side of the batch equation, given each signature's J_i.
pub(super) fn pairings<'a, B: Backend, H>(
    signers: &'a Signers<B>,
    batch: &[Weighted<B, H>],
    messages: impl Fn(&H) -> &[G1<B>],
    meter: &mut Meter,
) -> Vec<(G1<B>, &'a Prepared<B>)> {
    let terms = batch.iter().flat_map(|item| {
        let parts = item.statement.parts().zip(messages(item.hashed));
        parts.map(|(part, message)| (part.signer, (*message, item.weight)))
    });
    signers.pairings(terms, meter)
}

pub(super) struct Bgls<B: Backend>(Signers<B>);

impl<B: Backend> Scheme<B> for Bgls<B> {
    const INFO: Info = Info {
        summary: "one short aggregate of the signatures of every node on the path",
        citation: "Boneh, Gentry, Lynn and Shacham 2003",
        assumption: "co-CDH",
        security_model: "random oracle",
        ..Info::new("bgls", Family::Path)
    };
    const KEY_BYTES: (usize, usize) = (96, 32);
    type Hashed = Vec<G1<B>>;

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
        let message = message("bgls", &self.0, &statement.last, meter);
        Slots::new([message.times_secret(&self.0.keys[statement.last.signer].secret, meter)], [])
    }

    fn hash(&self, statement: &Statement, _: &Slots<B>, meter: &mut Meter) -> Option<Vec<G1<B>>> {
        Some(statement.parts().map(|part| message("bgls", &self.0, part, meter)).collect())
    }

    fn check(&self, batch: &[Weighted<B, Vec<G1<B>>>], meter: &mut Meter) -> bool {
        self.0.balances(batch, pairings(&self.0, batch, Vec::as_slice, meter), meter)
    }
}
