//! The work from which a profile takes the price of handling a signature.

use std::hint::black_box;

use morpho_coding::{CodedPacket, Factors, Meter, Op, Shape, Stream, Symbol};
use morpho_curve::{Chore, Crypto, Profile};

use crate::{Agent, Claim, Message, Registry, Sealed, Transfer};

const ROWS: usize = 16;

/// A generation signed, opened, verified and combined, under the scheme and the shape whose
/// arithmetic hides the least.
pub struct SignatureChore {
    source: Agent,
    relay: Agent,
    rows: Vec<CodedPacket>,
    factors: Vec<Vec<Symbol>>,
    /// The operations of the last run.
    meter: Meter,
}

impl SignatureChore {
    /// Deals the keys, and fills the caches.
    pub fn new() -> Option<Self> {
        let (shape, mut stream) = (Shape::new(ROWS, 1), Stream::new(0, "calibration", 0));
        let scheme = Registry::builtin().get("homomorphic-mac")?;
        let dealer = scheme.deal(&Transfer::example(shape, 1), Crypto::Real).ok()?;
        let [source, relay] = [0, 1].map(|node| dealer.agent(node, stream.clone()));
        let rows = (0..ROWS).map(|row| CodedPacket::row(shape, row, &[7; 8])).collect();
        let factors = (0..ROWS).map(|_| Factors::Narrow(8).draw(2, &mut stream)).collect();
        let mut chore = Self { source, relay, rows, factors, meter: Meter::new() };
        chore.run();
        Some(chore)
    }
}

impl Chore for SignatureChore {
    fn run(&mut self) {
        let Self { source, relay, rows, factors, meter } = self;
        meter.clear();
        let messages = Vec::from_iter(rows.iter().map(|row| Message::coded(0, row)));
        let signed = messages.iter().zip(source.sign_all(&messages, meter));
        let seal = |(&message, signature)| source.seal(message, &signature, 1, meter);
        let encodings: Vec<_> = signed.filter_map(seal).collect();
        let sealed = messages.iter().zip(&encodings);
        let sealed = sealed.map(|(&message, bytes)| Sealed { message, from: 0, bytes });
        let opened = relay.open_all(&Vec::from_iter(sealed), meter);
        let opened = Vec::from_iter(opened.iter().flatten());
        let claims = messages.iter().zip(&opened);
        let claims = claims.map(|(&message, signature)| Claim { message, signature, link: 0 });
        black_box(relay.verify(&Vec::from_iter(claims), meter));
        black_box(opened.first_chunk::<2>().map(|pair| relay.combine(pair, factors, meter)));
    }

    fn tally(&mut self, profile: &Profile) -> (Op, u64, u64) {
        let op = Op::SignatureHandling;
        let rest = self.meter.usage().iter().filter(|usage| usage.op != op);
        (op, self.meter.count(op), rest.map(|usage| profile.price(usage)).sum())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_signature_goes_through_all_four_steps() {
        let mut chore = SignatureChore::new().unwrap();
        assert_eq!(chore.tally(&Profile::free()), (Op::SignatureHandling, 4 * ROWS as u64, 0));
    }
}
