//! Makes [`Keys`] of a user's [`Scheme`].

use std::sync::Arc;

use morpho_coding::{Meter, Stream, Symbol};
use morpho_curve::{Backend, Flaw, Model, Real};

use super::dealing::Plain;
use super::encoding::Wire;
use super::keys::{Keys, Signed};
use super::pairing::Anonymity;
use super::roster::{Members, Roster};
use super::scheme::{Scheme, Weighted};
use super::statement::Statement;
use crate::search::{batch_weight, find_valid};
use crate::{Malformed, SchemeHandle};

pub(crate) fn erase<S: Scheme<Real> + Scheme<Model>>(scheme: S) -> SchemeHandle {
    let real = Arc::new(scheme);
    let model = real.clone();
    SchemeHandle::erase(Plain {
        info: Scheme::<Real>::info(&*real),
        anonymity: Anonymity::None,
        once_per_period: false,
        key_bytes: (<S as Scheme<Real>>::PUBLIC_KEY_BYTES, <S as Scheme<Real>>::SECRET_KEY_BYTES),
        signature_bytes: |_| <S as Scheme<Real>>::Signature::BYTES,
        pairing_layout: None,
        real: Box::new(move |roster| deal::<Real, S>(&real, roster)),
        model: Box::new(move |roster| deal::<Model, S>(&model, roster)),
    })
}

fn deal<B: Backend, S: Scheme<B>>(scheme: &Arc<S>, roster: &Roster) -> Arc<dyn Keys<S::Signature>> {
    let maker = scheme.clone();
    let pairs = roster.keys(move |_, stream| maker.key_pair(stream));
    Arc::new(SchemeKeys::<B, S> { scheme: scheme.clone(), pairs })
}

struct SchemeKeys<B: Backend, S: Scheme<B>> {
    scheme: Arc<S>,
    pairs: Members<(S::SecretKey, S::PublicKey)>,
}

impl<B: Backend, S: Scheme<B>> SchemeKeys<B, S> {
    fn verify_one(&self, item: &Signed<S::Signature>, meter: &mut Meter) -> bool {
        let part = &item.statement.last;
        self.scheme.verify(&self.pairs[part.signer].1, &part.digest, item.signature, meter)
    }

    /// Whether all of the batch is valid, or `None` if the scheme will not say.
    fn verify_batch(
        &self,
        batch: &[&Signed<S::Signature>],
        weights: &mut Stream,
        meter: &mut Meter,
    ) -> Option<bool> {
        if let [item] = batch {
            return Some(self.verify_one(item, meter));
        }
        let batch: Vec<_> = (batch.iter())
            .map(|Signed { statement: Statement { last, .. }, signature, .. }| Weighted {
                weight: batch_weight(weights),
                signer: last.signer,
                key: &self.pairs[last.signer].1,
                digest: &last.digest,
                signature: *signature,
            })
            .collect();
        self.scheme.verify_batch(&batch, meter)
    }
}

impl<B: Backend, S: Scheme<B>> Keys<S::Signature> for SchemeKeys<B, S> {
    fn fingerprint(&self, signer: usize) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.scheme.fingerprint(&self.pairs[signer].1, &mut bytes);
        bytes
    }

    fn sign(
        &self,
        statement: &Statement,
        _: Option<&S::Signature>,
        nonces: &mut Stream,
        meter: &mut Meter,
    ) -> S::Signature {
        let part = &statement.last;
        self.scheme.sign(&self.pairs[part.signer].0, &part.digest, nonces, meter)
    }

    fn verify(
        &self,
        items: &[Option<Signed<S::Signature>>],
        weights: &mut Stream,
        meter: &mut Meter,
    ) -> Vec<bool> {
        let candidates: Vec<_> = items.iter().flatten().collect();
        let links: Vec<usize> = candidates.iter().map(|item| item.link).collect();
        // The verdicts of those that were verified alone, so that the search pays for none twice.
        let mut known = vec![None; candidates.len()];
        let found = find_valid(&links, |subset| {
            if subset.iter().any(|&index| known[index].is_none()) {
                let batch: Vec<_> = subset.iter().map(|&index| candidates[index]).collect();
                if let Some(holds) = self.verify_batch(&batch, weights, meter) {
                    return holds;
                }
                for (&index, item) in subset.iter().zip(batch) {
                    known[index] = Some(self.verify_one(item, meter));
                }
            }
            subset.iter().all(|&index| known[index] == Some(true))
        });
        let mut found = found.into_iter();
        items.iter().map(|item| item.is_some() && found.next() == Some(true)).collect()
    }

    fn signature_bytes(&self) -> usize {
        S::Signature::BYTES
    }

    fn encode(&self, signature: &S::Signature, meter: &mut Meter) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(S::Signature::BYTES);
        signature.write(&mut bytes, meter);
        bytes
    }

    fn decode_all(
        &self,
        encodings: &[&[u8]],
        meter: &mut Meter,
    ) -> Vec<Result<S::Signature, Malformed>> {
        let fits = |bytes: &&[u8]| bytes.len() == S::Signature::BYTES;
        let well_sized: Vec<_> = encodings.iter().copied().filter(fits).collect();
        let mut decoded = S::Signature::read_all(&well_sized, meter).into_iter();
        let next = |bytes| fits(bytes).then(|| decoded.next()?).flatten().ok_or(Malformed);
        encodings.iter().map(next).collect()
    }

    fn zero(&self) -> S::Signature {
        Wire::zero()
    }

    fn altered(
        &self,
        signature: &S::Signature,
        error: Symbol,
        meter: &mut Meter,
    ) -> Option<S::Signature> {
        let mut signature = signature.clone();
        signature.alter(error, meter);
        Some(signature)
    }

    fn malformed(&self, flaw: Flaw) -> Option<Vec<u8>> {
        S::Signature::malformed(flaw)
    }
}
