//! The traits that a homomorphic scheme implements.

use morpho_coding::{CodedPacket, Meter, Stream, Symbol};
use morpho_curve::Backend;

use super::Batch;
use crate::{Generation, Info, Layout, Sizes, Slots, Transfer, Unsupported, Verdict};

/// A scheme whose signatures are combined, slot by slot, with the same factors as the packets.
pub trait Scheme: Send + Sync + 'static {
    /// Its name, features and known weaknesses.
    fn info(&self) -> Info;

    /// The slots of a signature, as a node holds it.
    fn layout(&self, transfer: &Transfer) -> Layout;

    /// The bytes of its signatures, material and keys.
    fn sizes(&self, transfer: &Transfer) -> Sizes;

    /// Makes the keys, drawing them from [`Transfer::key_stream`]. The transfer is consistent, and
    /// mixes sources only if [`Info::multi_source`] allows.
    fn deal<B: Backend>(&self, transfer: &Transfer) -> Result<Keys<B>, Unsupported>;
}

/// The keys of one transfer.
pub struct Keys<B: Backend> {
    pub(super) public_keys: Vec<Vec<u8>>,
    pub(super) party: Box<dyn Fn(usize) -> Box<dyn Party<B>> + Send + Sync>,
}

impl<B: Backend> Keys<B> {
    /// `public_keys` has one entry for each of [`Transfer::signers`], made with
    /// [`Element::fingerprint`](morpho_curve::Element::fingerprint), and enters the generation ids.
    /// `party` gives a node its own secrets and no other's. It should be cheap.
    pub fn new<P: Party<B> + 'static>(
        public_keys: Vec<Vec<u8>>,
        party: impl Fn(usize) -> P + Send + Sync + 'static,
    ) -> Self {
        Self { public_keys, party: Box::new(move |node| Box::new(party(node))) }
    }
}

/// One node's keys and caches. Packets given to it have the transfer's shape, and signatures have
/// the scheme's layout.
pub trait Party<B: Backend>: Send {
    /// One signature for each packet, which is a combination of this node's rows; or `None` if this
    /// node lacks the key.
    fn sign(
        &mut self,
        generation: &Generation,
        packets: &[&CodedPacket],
        stream: &mut Stream,
        meter: &mut Meter,
    ) -> Option<Vec<Slots<B>>>;

    /// Whether the weighted sum of the batch's equations holds. A scheme with several equations per
    /// packet draws further weights from `stream`.
    fn verify(&mut self, batch: Batch<B>, stream: &mut Stream, meter: &mut Meter) -> bool;

    /// Whether this node can verify at all.
    fn can_verify(&self) -> bool {
        true
    }

    /// Why this packet cannot join a batch, if it cannot.
    fn obstacle(
        &self,
        _generation: &Generation,
        _packet: &CodedPacket,
        _signature: &Slots<B>,
    ) -> Option<Verdict> {
        None
    }

    /// The material of the source at `position`, which is this node, given all its rows.
    fn announce(
        &mut self,
        _generation: &Generation,
        _position: usize,
        _rows: &[CodedPacket],
        _meter: &mut Meter,
    ) -> Option<Vec<u8>> {
        None
    }

    /// Checks and keeps the material of the source at `position`, which exists.
    fn admit(
        &mut self,
        _generation: &Generation,
        _position: usize,
        _bytes: &[u8],
        _meter: &mut Meter,
    ) -> bool {
        false
    }

    /// Frees what is cached for a generation.
    fn forget(&mut self, _generation: u32) {}

    /// How signatures change on a hop, if they do not simply travel as they are held.
    fn designation(&mut self) -> Option<&mut dyn Designation<B>> {
        None
    }

    /// Whether [`forge`](Self::forge) can succeed with this node's keys.
    fn can_forge(&self) -> bool {
        false
    }

    /// Turns a valid packet into a polluted one that verifies. It is called only if
    /// [`can_forge`](Self::can_forge) says so.
    ///
    /// By default this is the insider's forgery: sign a payload under zero coefficients, and add
    /// that to the packet.
    fn forge(
        &mut self,
        generation: &Generation,
        packet: &CodedPacket,
        signature: &Slots<B>,
        stream: &mut Stream,
        meter: &mut Meter,
    ) -> Option<(CodedPacket, Slots<B>)> {
        let mut error = CodedPacket::zero(packet.shape());
        error.payload_mut().fill_with(|| Symbol::random(stream));
        let signed_error = self.sign(generation, &[&error], stream, meter)?.pop()?;
        let ones = [vec![Symbol::ONE; 2]];
        let forged = Slots::combine(signature.layout(), &[signature, &signed_error], &ones, meter);
        let packet = morpho_coding::combine(&[packet, &error], &ones[0], meter);
        Some((packet, forged.into_iter().next()?))
    }
}

/// The forms in which a designated scheme's signatures travel.
pub trait Designation<B: Backend> {
    /// The slots on the wire when `sender` sends a packet of this generation.
    fn wire_layout(&self, generation: &Generation, sender: usize) -> Layout;

    /// Turns a held signature into what travels to node `to`, or refuses to send it there.
    fn send(
        &mut self,
        generation: &Generation,
        packet: &CodedPacket,
        signature: &Slots<B>,
        to: usize,
        meter: &mut Meter,
    ) -> Option<Slots<B>>;

    /// Turns what node `from` sent into a held signature, unless it is not for this node.
    fn receive(
        &mut self,
        generation: &Generation,
        packet: &CodedPacket,
        wire: &Slots<B>,
        from: usize,
        meter: &mut Meter,
    ) -> Option<Slots<B>>;
}
