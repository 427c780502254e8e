//! The signer's side of an exchange: the second and the fourth message.

use std::collections::BTreeMap;
use std::fmt;

use dashu_int::UBig;
use morpho_coding::Meter;

use crate::blend;
use crate::hash::hash;
use crate::kind::{Kind, Parameters, Purpose, RSA_SECRETS};
use crate::logarithm::small_quotient;
use crate::packing::{pack, unpack};
use crate::public::{Claim, Pair, PublicKey, Refusal};
use crate::secret::SecretKey;

/// A commitment to an answer, which waits for the verifier's seed.
pub struct Prover {
    purpose: Purpose,
    claims: Vec<Claim>,
    challenge_hash: [u8; 32],
    nonce: [u8; 16],
    commitment: [u8; 32],
}

impl SecretKey {
    /// Answers a challenge, in secret. Any bytes are safe to pass, and the same ones always get the
    /// same reply. `is_known` names the places of claims that the signer remembers making, which
    /// saves computing their tags again.
    pub fn commit(
        &self,
        purpose: Purpose,
        claims: &[Claim],
        challenge: &[u8],
        is_known: impl Fn(usize) -> bool,
        meter: &mut Meter,
    ) -> Result<Prover, Refusal> {
        let (u, w) = self.public.read(purpose, challenge).ok_or(Refusal::Malformed)?;
        let asserted = self.public.all_asserted(purpose, claims, meter)?;
        // Every image is computed, so that the time taken does not tell which symbol is wrong.
        let mut first_error = |(at, pairs): (usize, &Vec<Pair>)| {
            let pairs = pairs.iter().filter(|_| !is_known(at));
            let truths = pairs.map(|pair| (self.hom.of(&pair.point, meter), &pair.image));
            let errors = truths.enumerate().filter(|(_, (truth, image))| truth != *image);
            let errors = Vec::from_iter(errors.map(|(symbol, (truth, _))| (symbol, truth)));
            errors.into_iter().next().map(|error| (at, error))
        };
        let errors = Vec::from_iter(asserted.iter().enumerate().filter_map(&mut first_error));
        let answer = match (purpose, errors.first()) {
            (Purpose::Confirm, None) => {
                let images = Vec::from_iter(u.iter().map(|u| self.hom.of(u, meter)));
                pack(&images, self.public.parameters.image_bits())
            }
            (Purpose::Confirm, Some(_)) => {
                return Err(Refusal::False(errors.iter().map(|error| error.0).collect()));
            }
            (Purpose::Deny, None) => return Err(Refusal::True),
            (Purpose::Deny, Some((_, (symbol, truth)))) => {
                let blends = u.iter().zip(&w).skip(*symbol).step_by(asserted[0].len());
                let images = Vec::from_iter(blends.map(|(u, w)| (self.hom.of(u, meter), w)));
                let error = (truth, &asserted[0][*symbol].image);
                blend::answer_of(&self.public.secrets(error, &images, meter))
            }
        };
        let challenge_hash = hash("challenge", &[challenge], meter);
        let mut fields = vec![&self.nonce_key[..], &challenge_hash];
        fields.extend(claims.iter().flat_map(|claim| [&claim.digest[..], &claim.tag]));
        let mut nonce = [0; 16];
        nonce.copy_from_slice(&hash("nonce", &fields, meter)[..16]);
        let commitment = blend::commitment(purpose, &nonce, &answer, meter);
        Ok(Prover { purpose, claims: claims.to_vec(), challenge_hash, nonce, commitment })
    }
}

impl PublicKey {
    /// Each u of a challenge and, in a denial, each w.
    fn read(&self, purpose: Purpose, challenge: &[u8]) -> Option<(Vec<UBig>, Vec<UBig>)> {
        let Parameters { symbols, confirmations, denials, .. } = self.parameters;
        let (blends, images) = match purpose {
            Purpose::Confirm => (confirmations, 0),
            Purpose::Deny => (denials * symbols, denials * symbols),
        };
        let bytes = self.parameters.modulus_bytes();
        let (u, w) = challenge.split_at_checked(blends * bytes)?;
        let w = unpack(w, images, self.parameters.image_bits())?;
        let u = Vec::from_iter(u.chunks(bytes).map(UBig::from_le_bytes));
        (u.iter().all(|u| self.is_residue(u)) && w.iter().all(|w| self.is_image(w)))
            .then_some((u, w))
    }

    /// Each round's k. Where a symbol is wrong, w differs from Hom(u) by k times as much as that
    /// symbol does from the truth. A round that has no such k gets 0, so that the reply looks alike.
    pub(crate) fn secrets(
        &self,
        (truth, asserted): (&UBig, &UBig),
        rounds: &[(UBig, &UBig)],
        meter: &mut Meter,
    ) -> Vec<u32> {
        let (ring, Parameters { kind, order, .. }) = (&self.ring, self.parameters);
        if kind != Kind::Rsa {
            let excess = |truth: &UBig, asserted: &UBig| (asserted + order - truth) % order;
            let error = excess(truth, asserted);
            let secret = |(image, w): &(UBig, &UBig)| match kind {
                Kind::Dlog => small_quotient(excess(image, w), error, order),
                _ => u32::from(excess(image, w) == error),
            };
            return rounds.iter().map(secret).collect();
        }
        let ratio = |truth: &UBig, asserted: &UBig, meter: &mut Meter| {
            let inverse = ring.invert(&ring.enter(truth, meter), meter)?;
            let ratio = ring.mul(&ring.enter(asserted, meter), &inverse, meter);
            Some(ring.leave(&ratio, meter))
        };
        let error = ratio(truth, asserted, meter).unwrap_or_default();
        ring.count(RSA_SECRETS as usize, meter);
        let powers = std::iter::successors(Some(UBig::ONE), |it| Some(it * &error % &ring.modulus));
        let powers: BTreeMap<UBig, u32> = powers.zip(0..RSA_SECRETS).collect();
        let secret = |(image, w): &(UBig, &UBig)| {
            ratio(image, w, meter).and_then(|ratio| powers.get(&ratio).copied()).unwrap_or(0)
        };
        rounds.iter().map(secret).collect()
    }
}

impl Prover {
    /// The second message.
    pub fn commitment(&self) -> [u8; 32] {
        self.commitment
    }

    /// The fourth message, if the seed rebuilds the whole challenge. The verifier then knew the
    /// answer already, and learns no image that the claims did not assert.
    pub fn open(&self, key: &PublicKey, seed: &[u8; 32], meter: &mut Meter) -> Option<[u8; 16]> {
        let pairs = key.all_asserted(self.purpose, &self.claims, meter).ok()?.concat();
        let (challenge, _) = blend::challenge(key, (self.purpose, &pairs), seed, false, meter);
        (hash("challenge", &[&challenge], meter) == self.challenge_hash).then_some(self.nonce)
    }
}

impl fmt::Debug for Prover {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Prover").field("purpose", &self.purpose).finish_non_exhaustive()
    }
}
