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

use super::bgls::message;
use super::bls::{Signers, by_signer};
use super::pairing::{PairingScheme, Weighted};
use super::roster::{KeyPair, Roster, fingerprint};
use super::statement::Statement;
use crate::{Family, Info, Layout, Slots};

pub(super) struct Sh<B: Backend> {
    signers: Signers<B>,
    aggregators: Signers<B>,
}

impl<B: Backend> Sh<B> {
    /// What J_0 is the hash of, for the statement's first `parts` parts.
    fn list(
        &self,
        aggregator: usize,
        statement: &Statement,
        parts: usize,
        meter: &mut Meter,
    ) -> Label {
        let key = &self.aggregators.keys[aggregator].public;
        let mut label = Label::new("sh", "list").element(key, meter);
        for part in statement.parts().take(parts) {
            label =
                label.element(&self.signers.keys[part.signer].public, meter).bytes(&part.digest);
        }
        label
    }
}

impl<B: Backend> PairingScheme<B> for Sh<B> {
    const INFO: Info = Info {
        summary: "a short aggregate over the path, closed by the node before the sink",
        citation: "Shao 2005",
        assumption: "co-CDH",
        security_model: "random oracle",
        note: Some("the aggregator should verify what it closes, so verify at every hop"),
        ..Info::new("sh", Family::Path)
    };
    const KEY_BYTES: (usize, usize) = (2 * 96, 2 * 32);
    type Hashed = ();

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
        let message = G1::<B>::hash(&message("sh", &self.signers, &statement.last, meter), meter);
        let mut signature = message.times_secret(&self.signers.keys[signer].secret, meter);
        if statement.last.delivers {
            let list = self.list(signer, statement, statement.earlier.len() + 1, meter);
            let closing = G1::<B>::hash(&list, meter)
                .times_secret(&self.aggregators.keys[signer].secret, meter);
            signature = signature.plus(&closing, meter);
        }
        Slots::new([signature], [])
    }

    /// Each J_i, and then each J_0.
    fn labels(&self, statement: &Statement, meter: &mut Meter) -> Vec<Label> {
        let mut labels: Vec<Label> =
            statement.parts().map(|part| message("sh", &self.signers, part, meter)).collect();
        let closing = (1..).zip(statement.parts()).filter(|(_, part)| part.delivers);
        labels.extend(closing.map(|(parts, last)| self.list(last.signer, statement, parts, meter)));
        labels
    }

    fn hash(&self, _: &Statement, _: &Slots<B>, _: &mut Meter) -> Option<()> {
        Some(())
    }

    fn check(&self, batch: &[Weighted<B, ()>], meter: &mut Meter) -> bool {
        let mut terms = self.signers.pairings(by_signer(batch), meter);
        let lists = batch.iter().flat_map(|item| {
            let closing = item.statement.parts().filter(|part| part.delivers);
            let lists = &item.points[item.statement.parts().count()..];
            closing.zip(lists).map(|(part, list)| (part.signer, (*list, item.weight)))
        });
        terms.extend(self.aggregators.pairings(lists, meter));
        self.signers.balances(batch, terms, meter)
    }
}
