//! Makes [`Keys`] of a [`PairingScheme`].

use std::sync::Arc;

use morpho_coding::{Meter, Stream, Symbol};
use morpho_curve::{Backend, Flaw, Hashed, Model, Real};

use super::dealing::Plain;
use super::keys::{Keys, Signed};
use super::pairing::{Anonymity, PairingScheme, Weighted};
use super::roster::Roster;
use super::statement::Statement;
use crate::search::{batch_weight, find_valid};
use crate::{Info, Layout, Malformed, SchemeHandle, Slots};

pub(super) fn erase<R: PairingScheme<Real>, M: PairingScheme<Model>>() -> SchemeHandle {
    SchemeHandle::erase(Plain {
        info: Info { has_group: R::ANONYMITY != Anonymity::None, ..R::INFO },
        anonymity: R::ANONYMITY,
        once_per_period: R::ONCE_PER_PERIOD,
        key_bytes: R::KEY_BYTES,
        signature_bytes: |members| R::layout(members).bytes(),
        pairing_layout: Some(R::layout(1)),
        real: Box::new(deal::<Real, R>),
        model: Box::new(deal::<Model, M>),
    })
}

pub(super) fn deal<B: Backend, S: PairingScheme<B>>(roster: &Roster) -> Arc<dyn Keys<Slots<B>>> {
    Arc::new(PairingKeys { scheme: S::deal(roster), layout: S::layout(roster.members) })
}

struct PairingKeys<S> {
    scheme: S,
    layout: Layout,
}

impl<B: Backend, S: PairingScheme<B>> Keys<Slots<B>> for PairingKeys<S> {
    fn fingerprint(&self, signer: usize) -> Vec<u8> {
        self.scheme.fingerprint(signer)
    }

    fn sign(
        &self,
        statement: &Statement,
        earlier: Option<&Slots<B>>,
        nonces: &mut Stream,
        meter: &mut Meter,
    ) -> Slots<B> {
        match earlier {
            Some(earlier) => self.scheme.extend(statement, earlier, nonces, meter),
            None => self.scheme.sign(statement, nonces, meter),
        }
    }

    fn sign_all(
        &self,
        statements: &[Statement],
        nonces: &mut Stream,
        meter: &mut Meter,
    ) -> Vec<Slots<B>> {
        self.scheme.sign_all(statements, nonces, meter)
    }

    fn verify(
        &self,
        items: &[Option<Signed<Slots<B>>>],
        weights: &mut Stream,
        meter: &mut Meter,
    ) -> Vec<bool> {
        let (mut candidates, mut labels) = (Vec::with_capacity(items.len()), Vec::new());
        for (index, item) in items.iter().enumerate() {
            if let Some(item) = item
                && let Some(hashed) = self.scheme.hash(&item.statement, item.signature, meter)
            {
                let first = labels.len();
                labels.extend(self.scheme.labels(&item.statement, meter));
                candidates.push((index, item, hashed, first..labels.len()));
            }
        }
        let points = Hashed::all(&labels, meter);
        let links: Vec<usize> = candidates.iter().map(|(_, item, ..)| item.link).collect();
        let found = find_valid(&links, |subset| {
            let weigh = |&candidate: &usize| {
                let (_, Signed { statement, signature, .. }, hashed, own) = &candidates[candidate];
                let weight = if subset.len() == 1 { Symbol::ONE } else { batch_weight(weights) };
                Weighted { weight, statement, signature, hashed, points: &points[own.clone()] }
            };
            self.scheme.check(&subset.iter().map(weigh).collect::<Vec<_>>(), meter)
        });
        let mut valid = vec![false; items.len()];
        for ((index, ..), found) in candidates.iter().zip(found) {
            valid[*index] = found;
        }
        valid
    }

    fn signature_bytes(&self) -> usize {
        self.layout.bytes()
    }

    fn fits(&self, signature: &Slots<B>) -> bool {
        signature.layout() == self.layout
    }

    fn encode(&self, signature: &Slots<B>, meter: &mut Meter) -> Vec<u8> {
        signature.encode(meter)
    }

    fn decode_all(
        &self,
        encodings: &[&[u8]],
        meter: &mut Meter,
    ) -> Vec<Result<Slots<B>, Malformed>> {
        let encodings: Vec<_> = encodings.iter().map(|&bytes| (self.layout, bytes)).collect();
        Slots::decode_all(&encodings, meter)
    }

    fn zero(&self) -> Slots<B> {
        Slots::zero(self.layout)
    }

    fn altered(&self, signature: &Slots<B>, error: Symbol, meter: &mut Meter) -> Option<Slots<B>> {
        signature.altered(error, meter)
    }

    fn malformed(&self, flaw: Flaw) -> Option<Vec<u8>> {
        Slots::<B>::malformed(self.layout, flaw)
    }

    fn trace(&self, statement: &Statement, slots: &Slots<B>, meter: &mut Meter) -> Option<usize> {
        self.scheme.trace(statement, slots, meter)
    }

    fn without(&self, member: usize) -> Option<Arc<dyn Keys<Slots<B>>>> {
        Some(Arc::new(Self { scheme: self.scheme.without(member)?, layout: self.layout }))
    }
}
