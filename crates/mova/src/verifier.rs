//! The verifier's side of an exchange: the first and the third message.

use std::fmt;

use morpho_coding::{Meter, Stream};

use crate::blend;
use crate::kind::Purpose;
use crate::public::{Claim, Pair, PublicKey, Refusal};

/// One exchange, from its challenge to its verdict. Another attempt needs another of these.
pub struct Verifier {
    purpose: Purpose,
    seed: [u8; 32],
    answer: Vec<u8>,
    commitment: Option<[u8; 32]>,
}

impl PublicKey {
    /// Starts an exchange, and gives the challenge to send with the claims. A denial takes one
    /// claim. Nobody else may know `secret`, from which the seed is drawn.
    pub fn challenge(
        &self,
        purpose: Purpose,
        claims: &[Claim],
        secret: &mut Stream,
        meter: &mut Meter,
    ) -> Result<(Verifier, Vec<u8>), Refusal> {
        let pairs = self.all_asserted(purpose, claims, meter)?.concat();
        let mut seed = [0; 32];
        secret.fill(&mut seed);
        let (challenge, answer) = blend::challenge(self, (purpose, &pairs), &seed, true, meter);
        Ok((Verifier { purpose, seed, answer, commitment: None }, challenge))
    }

    pub(crate) fn all_asserted(
        &self,
        purpose: Purpose,
        claims: &[Claim],
        meter: &mut Meter,
    ) -> Result<Vec<Vec<Pair>>, Refusal> {
        let most = if purpose == Purpose::Confirm { Self::MOST_CLAIMS } else { 1 };
        if !(1..=most).contains(&claims.len()) {
            return Err(Refusal::Malformed);
        }
        claims.iter().map(|claim| self.asserted(claim, meter)).collect()
    }
}

impl Verifier {
    /// Takes the signer's commitment, and gives the seed to send. Only the first commitment
    /// counts, as whoever has seen the seed knows the answer.
    pub fn reveal(&mut self, commitment: [u8; 32]) -> [u8; 32] {
        self.commitment.get_or_insert(commitment);
        self.seed
    }

    /// Whether the signer's nonce opens the commitment to the right answer, so that the claims are
    /// confirmed, or the claim is denied. False proves nothing.
    pub fn accepts(&self, nonce: &[u8; 16], meter: &mut Meter) -> bool {
        self.commitment == Some(blend::commitment(self.purpose, nonce, &self.answer, meter))
    }
}

impl fmt::Debug for Verifier {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Verifier").field("purpose", &self.purpose).finish_non_exhaustive()
    }
}
