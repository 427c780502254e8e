//! The work that the benchmarks time: Morpho's at the default packet, and the textbook's.

mod textbook;

use morpho_coding::{CodedPacket, Factors, Meter, Shape, Stream, combine};
use morpho_schemes::{
    Agent, Claim, Crypto, Message, Registry, Sealed, Signature, Transfer, Verdict,
};
pub(crate) use textbook::releases as textbooks;

const ROWS: usize = 16;
const GENERATIONS: u32 = 16;

/// A source, and a node that receives 8-bit mixes of its rows.
pub(crate) struct Ours {
    source: Agent,
    receiver: Agent,
    meter: Meter,
    stream: Stream,
    rows: Vec<CodedPacket>,
    signatures: Vec<Signature>,
    /// Each packet's generation, contents and sealed signature.
    received: Vec<(u32, CodedPacket, Vec<u8>)>,
}

impl Ours {
    pub(crate) fn new(scheme: &str) -> Self {
        let shape = Shape::new(ROWS, 41);
        let scheme = Registry::builtin().get(scheme).expect("a built-in scheme");
        let dealer = scheme.deal(&Transfer::example(shape, 1), Crypto::Real).expect("keys");
        let agent = |node| dealer.agent(node, Stream::new(1, "weights", node as u64));
        let mut ours = Self {
            source: agent(0),
            receiver: agent(1),
            meter: Meter::new(),
            stream: Stream::new(1, "bench", 0),
            rows: Vec::new(),
            signatures: Vec::new(),
            received: Vec::new(),
        };
        (0..GENERATIONS).for_each(|generation| ours.send(shape, generation));
        ours.verify(1, true);
        ours
    }

    fn send(&mut self, shape: Shape, generation: u32) {
        let (meter, mut bytes) = (&mut self.meter, vec![0; shape.row_bytes()]);
        let row = |row| {
            self.stream.fill(&mut bytes);
            CodedPacket::row(shape, row, &bytes)
        };
        self.rows = (0..ROWS).map(row).collect();
        let sign = |row| self.source.sign(Message::coded(generation, row), meter);
        self.signatures = self.rows.iter().map(sign).collect();
        let draw = |_| Factors::Narrow(8).draw(ROWS, &mut self.stream);
        let factors: Vec<_> = (0..ROWS).map(draw).collect();
        let mixed = self.source.combine(&Vec::from_iter(&self.signatures), &factors, meter);
        for (factors, signature) in factors.iter().zip(mixed) {
            let packet = combine(&Vec::from_iter(&self.rows), factors, meter);
            let sealed =
                self.source.seal(Message::coded(generation, &packet), &signature, 1, meter);
            self.received.push((generation, packet, sealed.expect("a sealed signature")));
        }
    }

    /// Hashes a generation's 16 rows, signs them and encodes the signatures.
    pub(crate) fn sign(&mut self) -> Vec<Option<Vec<u8>>> {
        let (source, meter) = (&mut self.source, &mut self.meter);
        meter.clear();
        source.forget(GENERATIONS);
        let rows = Vec::from_iter(self.rows.iter().map(|row| Message::coded(GENERATIONS, row)));
        let signed = rows.iter().zip(source.sign_all(&rows, meter));
        signed.map(|(&row, signature)| source.seal(row, &signature, 1, meter)).collect()
    }

    /// Combines 16 signatures under fresh 8-bit coefficients and encodes the result.
    pub(crate) fn combine(&mut self) -> Option<Vec<u8>> {
        self.meter.clear();
        let factors = [Factors::Narrow(8).draw(ROWS, &mut self.stream)];
        let signatures = Vec::from_iter(&self.signatures);
        let mixed = self.receiver.combine(&signatures, &factors, &mut self.meter);
        let message = Message::coded(0, &self.rows[0]);
        self.receiver.seal(message, &mixed[0], 2, &mut self.meter)
    }

    /// Parses and verifies `count` packets in one batch, hashing their rows if `afresh`.
    pub(crate) fn verify(&mut self, count: usize, afresh: bool) {
        let (agent, meter) = (&mut self.receiver, &mut self.meter);
        meter.clear();
        if afresh {
            (0..GENERATIONS).for_each(|generation| agent.forget(generation));
        }
        // A lone packet is any of the first generation, so that no cache line stays warm for it.
        let first = if count == 1 { self.stream.below(ROWS as u64) as usize } else { 0 };
        let sealed: Vec<Sealed> = (self.received[first..first + count].iter())
            .map(|(generation, packet, bytes)| Sealed {
                message: Message::coded(*generation, packet),
                from: 0,
                bytes,
            })
            .collect();
        let opened: Result<Vec<Signature>, _> =
            agent.open_all(&sealed, meter).into_iter().collect();
        let opened = opened.expect("well-formed signatures");
        let claims: Vec<Claim> = (sealed.iter().zip(&opened))
            .map(|(sealed, signature)| Claim { message: sealed.message, signature, link: 0 })
            .collect();
        assert_eq!(agent.verify(&claims, meter), vec![Verdict::Valid; count]);
    }
}

/// The floor under any verifier: blst decompressing one point of G1 and checking its subgroup.
pub(crate) fn floor(bytes: &[u8; 48]) -> blstrs::G1Affine {
    blstrs::G1Affine::from_compressed(bytes).expect("a valid point")
}
