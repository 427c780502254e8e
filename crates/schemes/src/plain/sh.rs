//! `sh`: Shao's (2005) aggregate signature, over a packet's path. It is `bgls` with an aggregator,
//! who signs the whole list of keys and messages under a second key G~ = g * Q.
//!
//! ```text
//! J_0     = H1(G~, X~_1, m_1, ..., X~_l, m_l)
//! Close   s = s + g * J_0
//! Verify  e(s, Q) = e(J_0, G~) + sum_i e(J_i, X~_i)
//! Batch   e(S[s], Q) = sum over aggregators of e(S[J_0], G~) + sum over signers of e(S[J_i], X~_i)
//! ```
//!
//! The aggregator is the node that sends the packet to a sink; before that, relays see a `bgls`
//! aggregate. Nobody else can take its term out again, so a packet that a sink forwards carries one
//! for each sink on its way. The batch equation in Ferrara et al. leaves the J_i without weights.

use morpho_coding::{Meter, Stream};
use morpho_curve::{Backend, G1, Label, Secret};

use super::bgls::{message, pairings};
use super::bls::Signers;
use super::roster::{KeyPair, fingerprint};
use super::{Roster, Scheme, Statement, Weighted};
use crate::{Family, Info, Layout, Slots};

pub(super) struct Sh<B: Backend> {
    signers: Signers<B>,
    aggregators: Signers<B>,
}

pub(super) struct Hashed<B: Backend> {
    messages: Vec<G1<B>>,
    /// Each aggregator, with its J_0.
    lists: Vec<(usize, G1<B>)>,
}

impl<B: Backend> Sh<B> {
    /// J_0 over the statement's first `parts` parts.
    fn list(
        &self,
        aggregator: usize,
        statement: &Statement,
        parts: usize,
        meter: &mut Meter,
    ) -> G1<B> {
        let key = &self.aggregators.keys[aggregator].public;
        let mut label = Label::new("sh", "list").element(key, meter);
        for part in statement.parts().take(parts) {
            label =
                label.element(&self.signers.keys[part.signer].public, meter).bytes(&part.digest);
        }
        G1::<B>::hash(&label, meter)
    }
}

impl<B: Backend> Scheme<B> for Sh<B> {
    const INFO: Info = Info {
        summary: "a short aggregate over the path, closed by the node before the sink",
        citation: "Shao 2005",
        assumption: "co-CDH",
        security_model: "random oracle",
        note: Some("the aggregator should verify what it closes, so verify at every hop"),
        ..Info::new("sh", Family::Path)
    };
    const KEY_BYTES: (usize, usize) = (2 * 96, 2 * 32);
    type Hashed = Hashed<B>;

    fn layout(_: usize) -> Layout {
        Layout::new(1, 0)
    }

    fn deal(roster: &Roster) -> Self {
        let signers = Signers::new(roster);
        let keys = roster.keys(|_, stream| {
            // The stream's first secret is the member's signing key.
            Secret::random(stream);
            KeyPair::random(stream)
        });
        Self { aggregators: Signers { generator: signers.generator.clone(), keys }, signers }
    }

    fn fingerprint(&self, signer: usize) -> Vec<u8> {
        fingerprint(&self.signers.keys[signer].public)
    }

    fn sign(&self, statement: &Statement, _: &mut Stream, meter: &mut Meter) -> Slots<B> {
        let signer = statement.last.signer;
        let message = message("sh", &self.signers, &statement.last, meter);
        let mut signature = message.times_secret(&self.signers.keys[signer].secret, meter);
        if statement.last.delivers {
            let list = self.list(signer, statement, statement.earlier.len() + 1, meter);
            let closing = list.times_secret(&self.aggregators.keys[signer].secret, meter);
            signature = signature.plus(&closing, meter);
        }
        Slots::new([signature], [])
    }

    fn hash(&self, statement: &Statement, _: &Slots<B>, meter: &mut Meter) -> Option<Hashed<B>> {
        let mut hashed = Hashed { messages: Vec::new(), lists: Vec::new() };
        for (index, part) in statement.parts().enumerate() {
            hashed.messages.push(message("sh", &self.signers, part, meter));
            if part.delivers {
                hashed
                    .lists
                    .push((part.signer, self.list(part.signer, statement, index + 1, meter)));
            }
        }
        Some(hashed)
    }

    fn check(&self, batch: &[Weighted<B, Hashed<B>>], meter: &mut Meter) -> bool {
        let mut terms = pairings(&self.signers, batch, |hashed| &hashed.messages, meter);
        let lists = batch.iter().flat_map(|item| {
            item.hashed.lists.iter().map(|(aggregator, list)| (*aggregator, (*list, item.weight)))
        });
        terms.extend(self.aggregators.pairings(lists, meter));
        self.signers.balances(batch, terms, meter)
    }
}
