//! A small network without links or time, on which schemes are checked and measured.
//!
//! Packets go from the sources through a combiner and a relay to a sink, as in
//! [`Transfer::example`], and cross each hop as bytes.

use morpho_coding::{CodedPacket, Factors, Meter, Shape, Stream, Symbol, combine};
use morpho_curve::Crypto;

use crate::{Agent, Body, Claim, Message, SchemeHandle, Signature, Transfer, Verdict};

/// What went wrong, in words.
pub(crate) type Failure = String;

/// A packet as a node holds it.
#[derive(Clone, Debug)]
pub(crate) struct Signed {
    pub(crate) generation: u32,
    pub(crate) slot: u16,
    pub(crate) packet: CodedPacket,
    pub(crate) signature: Signature,
}

impl Signed {
    pub(crate) fn message(&self) -> Message<'_> {
        Message { generation: self.generation, slot: self.slot, body: Body::Coded(&self.packet) }
    }
}

pub(crate) struct Rig {
    pub(crate) scheme: SchemeHandle,
    pub(crate) crypto: Crypto,
    pub(crate) transfer: Transfer,
    pub(crate) agents: Vec<Agent>,
    pub(crate) meter: Meter,
    pub(crate) stream: Stream,
    /// Every verdict so far.
    pub(crate) verdicts: Vec<Verdict>,
}

impl Rig {
    /// The example transfer; sources that the scheme cannot mix get a session each.
    pub(crate) fn transfer(scheme: &SchemeHandle, shape: Shape, sources: usize) -> Transfer {
        let mut transfer = Transfer::example(shape, sources);
        if !scheme.info().multi_source {
            let alone = |source| vec![(source, 0..shape.generation_size)];
            transfer.sessions = (0..sources).map(alone).collect();
        }
        transfer
    }

    pub(crate) fn new(
        scheme: &SchemeHandle,
        transfer: Transfer,
        crypto: Crypto,
    ) -> Result<Self, Failure> {
        let dealer = scheme.deal(&transfer, crypto).map_err(|e| e.to_string())?;
        let weights = |node| Stream::new(transfer.seed, "weights", node as u64);
        let nodes = 0..transfer.node_ids.len();
        Ok(Self {
            scheme: scheme.clone(),
            crypto,
            agents: nodes.map(|node| dealer.agent(node, weights(node))).collect(),
            meter: Meter::new(),
            stream: Stream::new(transfer.seed, "rig", 0),
            verdicts: Vec::new(),
            transfer,
        })
    }

    /// The combiner, the relay and the sink.
    pub(crate) fn route(&self) -> [usize; 3] {
        let sink = self.agents.len() - 1;
        [sink - 2, sink - 1, sink]
    }

    pub(crate) fn sources(&self, generation: u32) -> Vec<(usize, std::ops::Range<usize>)> {
        self.transfer.sessions[generation as usize % self.transfer.sessions.len()].clone()
    }

    /// The source that owns a row.
    pub(crate) fn owner(&self, generation: u32, row: usize) -> usize {
        let mut sources = self.sources(generation).into_iter();
        sources.find(|(_, rows)| rows.contains(&row)).map_or(0, |(node, _)| node)
    }

    /// A generation's rows of random file bytes, the same each time.
    pub(crate) fn rows(&self, generation: u32) -> Vec<CodedPacket> {
        let shape = self.transfer.shape;
        let mut file = Stream::new(0, "rig file", generation.into());
        let mut bytes = vec![0; shape.row_bytes()];
        let row = |row| {
            file.fill(&mut bytes);
            CodedPacket::row(shape, row, &bytes)
        };
        (0..shape.generation_size).map(row).collect()
    }

    /// Each source's material for a generation of these rows.
    pub(crate) fn announce(
        &mut self,
        generation: u32,
        rows: &[CodedPacket],
    ) -> Vec<Option<Vec<u8>>> {
        let sources = self.sources(generation).into_iter();
        let meter = &mut self.meter;
        (sources.map(|(node, own)| self.agents[node].announce(generation, &rows[own], meter)))
            .collect()
    }

    pub(crate) fn admit(
        &mut self,
        node: usize,
        generation: u32,
        materials: &[Option<Vec<u8>>],
    ) -> Result<(), Failure> {
        for (position, material) in materials.iter().enumerate() {
            if let Some(bytes) = material
                && !self.agents[node].admit(generation, position, bytes, &mut self.meter)
            {
                return Err("honest material was refused".into());
            }
        }
        Ok(())
    }

    /// A generation's rows, each signed by its owner.
    pub(crate) fn sign(&mut self, generation: u32, rows: Vec<CodedPacket>) -> Vec<Signed> {
        let unsigned = |(row, packet): (usize, CodedPacket)| Signed {
            generation,
            slot: row as u16,
            packet,
            signature: Signature::default(),
        };
        let mut rows: Vec<Signed> = rows.into_iter().enumerate().map(unsigned).collect();
        for (source, own) in self.sources(generation) {
            let end = own.end.min(rows.len());
            self.sign_as(source, &mut rows[own.start.min(end)..end]);
        }
        rows
    }

    pub(crate) fn sign_as(&mut self, node: usize, packets: &mut [Signed]) {
        let messages: Vec<Message> = packets.iter().map(Signed::message).collect();
        let signatures = self.agents[node].sign_all(&messages, &mut self.meter);
        packets.iter_mut().zip(signatures).for_each(|(packet, signed)| packet.signature = signed);
    }

    pub(crate) fn seal(
        &mut self,
        signed: &Signed,
        from: usize,
        to: usize,
    ) -> Result<Vec<u8>, Failure> {
        self.agents[from]
            .seal(signed.message(), &signed.signature, to, &mut self.meter)
            .ok_or_else(|| "a packet could not be sealed".into())
    }

    pub(crate) fn open(
        &mut self,
        sent: &Signed,
        bytes: &[u8],
        from: usize,
        to: usize,
    ) -> Option<Signed> {
        let signature = self.agents[to].open(sent.message(), from, bytes, &mut self.meter);
        Some(Signed { signature: signature.ok()?, ..sent.clone() })
    }

    pub(crate) fn hop(
        &mut self,
        packets: &[Signed],
        from: usize,
        to: usize,
    ) -> Result<Vec<Signed>, Failure> {
        let cross = |signed| {
            let bytes = self.seal(signed, from, to)?;
            let opened = self.open(signed, &bytes, from, to);
            opened.ok_or_else(|| "an honest signature could not be opened".into())
        };
        packets.iter().map(cross).collect()
    }

    /// A generation's signed rows as the combiner holds them, with its material admitted along
    /// the whole route.
    pub(crate) fn at_combiner(
        &mut self,
        generation: u32,
        rows: Vec<CodedPacket>,
    ) -> Result<Vec<Signed>, Failure> {
        let materials = self.announce(generation, &rows);
        for node in self.route() {
            self.admit(node, generation, &materials)?;
        }
        let mut arrived = Vec::new();
        for (row, signed) in self.sign(generation, rows).into_iter().enumerate() {
            arrived.extend(self.hop(&[signed], self.owner(generation, row), self.route()[0])?);
        }
        Ok(arrived)
    }

    /// Fresh combinations of one generation's packets.
    pub(crate) fn recode(
        &mut self,
        node: usize,
        inputs: &[Signed],
        outputs: usize,
        factors: Factors,
    ) -> Vec<Signed> {
        let draw = |_| factors.draw(inputs.len(), &mut self.stream);
        let rows: Vec<Vec<Symbol>> = (0..outputs).map(draw).collect();
        self.mix(node, inputs, &rows)
    }

    /// The plain sum of one generation's packets.
    pub(crate) fn sum(&mut self, node: usize, inputs: &[Signed]) -> Signed {
        self.mix(node, inputs, &[vec![Symbol::ONE; inputs.len()]]).remove(0)
    }

    fn mix(&mut self, node: usize, inputs: &[Signed], rows: &[Vec<Symbol>]) -> Vec<Signed> {
        let signatures: Vec<_> = inputs.iter().map(|input| &input.signature).collect();
        let packets: Vec<_> = inputs.iter().map(|input| &input.packet).collect();
        let signatures = self.agents[node].combine(&signatures, rows, &mut self.meter);
        let output = |(row, signature): (&Vec<Symbol>, Signature)| Signed {
            generation: inputs[0].generation,
            slot: 0,
            packet: combine(&packets, row, &mut self.meter),
            signature,
        };
        rows.iter().zip(signatures).map(output).collect()
    }

    /// Verifies one batch, as if its packets had come over `links` links in turn.
    pub(crate) fn verify(&mut self, node: usize, packets: &[Signed], links: usize) -> Vec<Verdict> {
        let claims: Vec<Claim> = (packets.iter().enumerate())
            .map(|(index, signed)| Claim {
                message: signed.message(),
                signature: &signed.signature,
                link: index % links,
            })
            .collect();
        let verdicts = self.agents[node].verify(&claims, &mut self.meter);
        self.verdicts.extend(&verdicts);
        verdicts
    }
}
