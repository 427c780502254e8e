//! What a node sees of a scheme: one type, whatever the scheme and the backend.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use morpho_coding::{CodedPacket, Meter, Stream, Symbol};
use morpho_curve::Flaw;

use crate::Tagger;

/// What a signature covers.
#[derive(Clone, Copy, Debug)]
pub struct Message<'a> {
    /// The generation's number.
    pub generation: u32,
    /// Tells apart the packets that a source sends in a generation. Homomorphic schemes ignore it.
    pub slot: u16,
    /// The packet.
    pub body: Body<'a>,
}

/// The contents of a packet.
#[derive(Clone, Copy, Debug)]
pub enum Body<'a> {
    /// Coefficients and payload.
    Coded(&'a CodedPacket),
    /// Raw bytes, which homomorphic schemes cannot sign.
    Bytes(&'a [u8]),
}

impl<'a> Message<'a> {
    /// A coded packet in slot 0.
    pub fn coded(generation: u32, packet: &'a CodedPacket) -> Self {
        Self { generation, slot: 0, body: Body::Coded(packet) }
    }
}

/// A decoded signature, cheap to clone. It means something only to agents of the same
/// [`Dealer`](crate::Dealer). The default is the empty signature of unsigned packets.
#[derive(Clone, Default)]
pub struct Signature(Option<Arc<dyn Any + Send + Sync>>);

impl Signature {
    pub(crate) fn new<T: Any + Send + Sync>(contents: T) -> Self {
        Self(Some(Arc::new(contents)))
    }

    pub(crate) fn get<T: Any>(&self) -> Option<&T> {
        self.0.as_deref()?.downcast_ref()
    }
}

impl fmt::Debug for Signature {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Signature(..)")
    }
}

/// A signature as it arrived.
#[derive(Clone, Copy, Debug)]
pub struct Sealed<'a> {
    /// What it is said to cover.
    pub message: Message<'a>,
    /// The node that sent it.
    pub from: usize,
    /// Its encoding.
    pub bytes: &'a [u8],
}

/// A packet to be verified.
#[derive(Clone, Copy, Debug)]
pub struct Claim<'a> {
    /// What it says.
    pub message: Message<'a>,
    /// What it came with.
    pub signature: &'a Signature,
    /// The link that it came over, by any numbering. A failed batch is split by link first.
    pub link: usize,
}

/// What verifying a packet found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// It is authentic.
    Valid,
    /// It is not.
    Invalid,
    /// It can be checked once the generation's material has been admitted.
    NeedsMaterial,
    /// This node has no key that checks it.
    CannotCheck,
}

/// Bytes that are not a signature: the wrong length, a point that is invalid or outside the
/// subgroup, a scalar that is not canonical, or a form that this node cannot open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the signature is malformed")]
pub struct Malformed;

/// One family's implementation of [`Agent`], where the methods are described.
pub(crate) trait Role: Send {
    fn can_verify(&self) -> bool {
        true
    }
    fn signs_generations(&self) -> bool {
        false
    }
    fn tagger(&mut self) -> Option<&mut Tagger> {
        None
    }
    fn announce(&mut self, _: u32, _: &[CodedPacket], _: &mut Meter) -> Option<Vec<u8>> {
        None
    }
    fn admit(&mut self, _: u32, _: usize, _: &[u8], _: &mut Meter) -> bool {
        false
    }
    fn sign(&mut self, message: Message, meter: &mut Meter) -> Signature;
    fn sign_all(&mut self, messages: &[Message], meter: &mut Meter) -> Vec<Signature> {
        messages.iter().map(|&message| self.sign(message, meter)).collect()
    }
    fn open_all(
        &mut self,
        sealed: &[Sealed],
        meter: &mut Meter,
    ) -> Vec<Result<Signature, Malformed>>;
    fn seal(
        &mut self,
        message: Message,
        signature: &Signature,
        to: usize,
        meter: &mut Meter,
    ) -> Option<Vec<u8>>;
    fn verify(&mut self, claims: &[Claim], meter: &mut Meter) -> Vec<Verdict>;
    fn confirm(&mut self, _: &Claim, _: &[Message], _: &mut Meter) -> bool {
        false
    }
    fn combine(
        &mut self,
        _: &[&Signature],
        factors: &[Vec<Symbol>],
        _: &mut Meter,
    ) -> Vec<Signature> {
        vec![Signature::default(); factors.len()]
    }
    fn forget(&mut self, _: u32) {}

    fn alter(&mut self, _: &Signature, _: Symbol, _: &mut Meter) -> Option<Signature> {
        None
    }
    fn malformed(&mut self, _: Message, _: Flaw) -> Option<Vec<u8>> {
        None
    }
    fn zero_signature(&self) -> Signature {
        Signature::default()
    }
    /// Whether errors in two payloads cancel when a batch is summed; if not, errors in two
    /// signatures do.
    fn is_linear_in_payload(&self) -> bool;
    fn can_forge(&self) -> bool {
        false
    }
    fn forge(
        &mut self,
        _: Message,
        _: &Signature,
        _: &mut Stream,
        _: &mut Meter,
    ) -> Option<(CodedPacket, Signature)> {
        None
    }
}

/// One node's keys and caches, and everything that it can do with them.
///
/// A source calls [`announce`](Self::announce) and [`sign`](Self::sign). A receiver calls
/// [`open`](Self::open), then [`verify`](Self::verify); a relay may [`combine`](Self::combine).
/// Whoever sends calls [`seal`](Self::seal). No input from the network can make any of them panic.
pub struct Agent(Box<dyn Role>);

impl Agent {
    pub(crate) fn new(role: Box<dyn Role>) -> Self {
        Self(role)
    }

    /// Whether this node can check any packet at all. One that can may still meet a form that it
    /// cannot: see [`Verdict::CannotCheck`].
    pub fn can_verify(&self) -> bool {
        self.0.can_verify()
    }

    /// Whether one signature covers a whole generation. Its source should then give all of its
    /// packets, rows and parity, to one call of [`sign_all`](Self::sign_all).
    pub fn signs_generations(&self) -> bool {
        self.0.signs_generations()
    }

    /// Its keys for the tags of generations, if the scheme has those.
    #[doc(hidden)]
    pub fn tagger(&mut self) -> Option<&mut Tagger> {
        self.0.tagger()
    }

    /// A source's material for a generation, given all the rows that it owns there, in order.
    /// `None` if the scheme has no material, or this node is not a source of the generation.
    pub fn announce(
        &mut self,
        generation: u32,
        own_rows: &[CodedPacket],
        meter: &mut Meter,
    ) -> Option<Vec<u8>> {
        self.0.announce(generation, own_rows, meter)
    }

    /// Checks and keeps the material of the source at `position` in the generation's session.
    /// The first valid copy stays: the same bytes again are accepted for free, and others refused.
    pub fn admit(
        &mut self,
        generation: u32,
        position: usize,
        bytes: &[u8],
        meter: &mut Meter,
    ) -> bool {
        self.0.admit(generation, position, bytes, meter)
    }

    /// Signs one of this source's rows, or a combination of them. A node without the key gets a
    /// signature that does not verify.
    pub fn sign(&mut self, message: Message, meter: &mut Meter) -> Signature {
        self.0.sign(message, meter)
    }

    /// Signs several, which for the rows of one generation is faster than one at a time.
    pub fn sign_all(&mut self, messages: &[Message], meter: &mut Meter) -> Vec<Signature> {
        self.0.sign_all(messages, meter)
    }

    /// Decodes a signature that node `from` sent, checks its subgroups and removes any mask.
    /// Its form, and so its length, follows from the sender's role.
    pub fn open(
        &mut self,
        message: Message,
        from: usize,
        bytes: &[u8],
        meter: &mut Meter,
    ) -> Result<Signature, Malformed> {
        self.open_all(&[Sealed { message, from, bytes }], meter).remove(0)
    }

    /// Opens several, which can be faster than one at a time.
    pub fn open_all(
        &mut self,
        sealed: &[Sealed],
        meter: &mut Meter,
    ) -> Vec<Result<Signature, Malformed>> {
        self.0.open_all(sealed, meter)
    }

    /// Encodes a signature for node `to`, first masking it, designating it or adding this node to
    /// its path, as the scheme demands. `None` means that the packet must not be sent there.
    pub fn seal(
        &mut self,
        message: Message,
        signature: &Signature,
        to: usize,
        meter: &mut Meter,
    ) -> Option<Vec<u8>> {
        self.0.seal(message, signature, to, meter)
    }

    /// One verdict for each claim, from one batch over any mix of generations. If the batch fails
    /// it is split by link, and then halved.
    pub fn verify(&mut self, claims: &[Claim], meter: &mut Meter) -> Vec<Verdict> {
        self.0.verify(claims, meter)
    }

    /// Whether `messages` are exactly the packets that were signed together with a `valid` one.
    /// False unless the scheme [signs generations](Self::signs_generations).
    pub fn confirm(&mut self, valid: &Claim, messages: &[Message], meter: &mut Meter) -> bool {
        self.0.confirm(valid, messages, meter)
    }

    /// For each row of factors, the signature of that combination of one generation's packets.
    /// Under a scheme that does not survive recoding, the results do not verify.
    ///
    /// # Panics
    /// If a row's length is not the number of signatures.
    pub fn combine(
        &mut self,
        signatures: &[&Signature],
        factors: &[Vec<Symbol>],
        meter: &mut Meter,
    ) -> Vec<Signature> {
        assert!(
            factors.iter().all(|row| row.len() == signatures.len()),
            "each row needs one factor per signature"
        );
        self.0.combine(signatures, factors, meter)
    }

    /// Frees a generation's hashes and material. It may come back, but needs its material again.
    /// Without this call, caches drop their least recently used generation when they are full.
    pub fn forget(&mut self, generation: u32) {
        self.0.forget(generation);
    }
}

/// What an attacker can do with its node's keys, alike under both backends.
impl Agent {
    /// The signature with `error` times a generator added: it still decodes, and is invalid unless
    /// `error` is zero. `None` if packets carry no signature.
    pub fn alter(
        &mut self,
        signature: &Signature,
        error: Symbol,
        meter: &mut Meter,
    ) -> Option<Signature> {
        self.0.alter(signature, error, meter)
    }

    /// Bytes to send in place of a sealed signature, of the right length, which no receiver can
    /// open. `None` if packets carry no signature.
    pub fn malformed(&mut self, message: Message, flaw: Flaw) -> Option<Vec<u8>> {
        self.0.malformed(message, flaw)
    }

    /// The signature of the all-zero packet, which satisfies every homomorphic equation.
    pub fn zero_signature(&self) -> Signature {
        self.0.zero_signature()
    }

    /// Spoils two valid packets of one generation with opposite errors, so that each is invalid
    /// but a batch without weights accepts them together. The two may be the same packet.
    pub fn cancelling_pair(
        &mut self,
        pair: [(&CodedPacket, &Signature); 2],
        stream: &mut Stream,
        meter: &mut Meter,
    ) -> [(CodedPacket, Signature); 2] {
        let mut error = Symbol::random(stream);
        pair.map(|(packet, signature)| {
            let (mut packet, mut signature) = (packet.clone(), signature.clone());
            error = -error;
            if !self.0.is_linear_in_payload() {
                signature = self.alter(&signature, error, meter).unwrap_or(signature);
            } else if let Some(symbol) = packet.payload_mut().first_mut() {
                *symbol += error;
            }
            (packet, signature)
        })
    }

    /// Whether a forgery is known that this node's keys allow. A source that signs other contents
    /// for its own rows is lying, not forging, and does not count.
    pub fn can_forge(&self) -> bool {
        self.0.can_forge()
    }

    /// Turns a valid packet into a polluted one that still verifies, by the best known forgery.
    pub fn forge(
        &mut self,
        message: Message,
        signature: &Signature,
        stream: &mut Stream,
        meter: &mut Meter,
    ) -> Option<(CodedPacket, Signature)> {
        self.0.forge(message, signature, stream, meter)
    }
}

impl fmt::Debug for Agent {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Agent").finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use morpho_coding::Shape;

    use super::*;
    use crate::{Crypto, Family, Registry, Transfer};

    #[test]
    fn a_bad_signature_opened_among_good_ones_spoils_none_of_them() {
        let (shape, meter) = (Shape::new(4, 2), &mut Meter::new());
        let rows = [0, 1, 2, 3].map(|row| CodedPacket::row(shape, row, &[row as u8; 9]));
        let messages = [0, 1, 2, 3]
            .map(|slot| Message { slot, ..Message::coded(0, &rows[usize::from(slot)]) });
        for scheme in Registry::builtin().iter().filter(|it| it.info().family != Family::Generation)
        {
            let dealer = scheme.deal(&Transfer::example(shape, 1), Crypto::Real).unwrap();
            let [mut source, mut relay] =
                [0, 1].map(|node| dealer.agent(node, Stream::new(1, "test", 0)));
            if let Some(material) = source.announce(0, &rows, meter) {
                assert!(relay.admit(0, 0, &material, meter));
            }
            let mut arrivals = Vec::new();
            for (message, signature) in messages.into_iter().zip(source.sign_all(&messages, meter))
            {
                let good = source.seal(message, &signature, 1, meter).unwrap();
                let flaw = [Flaw::Invalid, Flaw::OffSubgroup][usize::from(message.slot % 2)];
                arrivals.extend(source.malformed(message, flaw).map(|bad| (message, bad, false)));
                arrivals.push((message, vec![0; 7], false));
                arrivals.push((message, good, true));
            }
            let sealed: Vec<Sealed> = (arrivals.iter())
                .map(|(message, bytes, _)| Sealed { message: *message, from: 0, bytes })
                .collect();
            let opened = relay.open_all(&sealed, meter);
            assert_eq!(opened.len(), arrivals.len());
            for ((message, _, is_good), opened) in arrivals.iter().zip(opened) {
                let check = |signature| {
                    relay.verify(
                        &[Claim { message: *message, signature: &signature, link: 0 }],
                        meter,
                    )
                };
                let expected = is_good.then(|| vec![Verdict::Valid]);
                assert_eq!(opened.ok().map(check), expected, "{}", scheme.info().name);
            }
        }
    }
}
