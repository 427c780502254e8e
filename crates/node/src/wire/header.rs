//! The start of every packet.

/// Bytes of IPv4 and UDP headers, which count against the MTU and take time on the wire.
pub const IP_UDP_BYTES: usize = 28;
/// Bytes of Morpho's own header.
pub const HEADER_BYTES: usize = 16;
const VERSION: u8 = 1;

/// What a packet carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// Part of a file.
    Data = 0,
    /// A certificate, manifest or other per-generation material.
    Material = 1,
    /// A control message of the strategy.
    Feedback = 2,
    /// Proof that a node signed a polluted packet.
    Proof = 3,
    /// What has come over a link, and how much more may.
    Ack = 4,
    /// Part of a message between a sink and a source, which relays pass along a path.
    Exchange = 5,
    /// Part of a generation that a sink has asked for along such a path.
    Fetched = 6,
}

impl Kind {
    /// The kind's name in traces.
    pub fn name(self) -> &'static str {
        match self {
            Self::Data => "data",
            Self::Material => "material",
            Self::Feedback => "feedback",
            Self::Proof => "proof",
            Self::Ack => "ack",
            Self::Exchange => "exchange",
            Self::Fetched => "fetched",
        }
    }

    /// Whether it is part of a letter, which follows a path.
    pub(crate) fn is_routed(self) -> bool {
        matches!(self, Self::Exchange | Self::Fetched)
    }

    /// Whether it is part of a file, or of what comes with that.
    pub(crate) fn is_bulk(self) -> bool {
        matches!(self, Self::Data | Self::Material | Self::Fetched)
    }
}

/// The start of every packet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Header {
    /// What the packet carries.
    pub kind: Kind,
    /// Which of several parallel links between two nodes it crosses.
    pub parallel: u8,
    /// The packet's number on its link, from 1, which it keeps if it is sent again; 0 in an ack.
    pub sequence: u32,
    /// The generation; 0 in feedback.
    pub generation: u32,
    /// Which of the source's packets this is if relays do not recode, or whose material.
    pub slot: u16,
    /// Which fragment of the message this is, from 0.
    pub fragment: u16,
    /// How many fragments the message has.
    pub fragments: u16,
}

impl Header {
    pub(crate) fn new(kind: Kind, generation: u32, slot: u16) -> Self {
        Self { kind, parallel: 0, sequence: 0, generation, slot, fragment: 0, fragments: 1 }
    }

    /// Reads the header at the start of a packet, if there is a well-formed one.
    #[inline]
    pub fn decode(packet: &[u8]) -> Option<Self> {
        let bits = u128::from_le_bytes(*packet.first_chunk()?);
        let kind = match (bits as u8 >> 4, bits & 0xf) {
            (VERSION, 0) => Kind::Data,
            (VERSION, 1) => Kind::Material,
            (VERSION, 2) => Kind::Feedback,
            (VERSION, 3) => Kind::Proof,
            (VERSION, 4) => Kind::Ack,
            (VERSION, 5) => Kind::Exchange,
            (VERSION, 6) => Kind::Fetched,
            _ => return None,
        };
        let header = Self {
            kind,
            parallel: (bits >> 8) as u8,
            sequence: (bits >> 16) as u32,
            generation: (bits >> 48) as u32,
            slot: (bits >> 80) as u16,
            fragment: (bits >> 96) as u16,
            fragments: (bits >> 112) as u16,
        };
        (header.fragment < header.fragments).then_some(header)
    }

    #[inline]
    pub(crate) fn encode(&self) -> [u8; HEADER_BYTES] {
        let bits = u128::from(VERSION << 4 | self.kind as u8)
            | u128::from(self.parallel) << 8
            | u128::from(self.sequence) << 16
            | u128::from(self.generation) << 48
            | u128::from(self.slot) << 80
            | u128::from(self.fragment) << 96
            | u128::from(self.fragments) << 112;
        bits.to_le_bytes()
    }

    /// Overwrites the header of `message`, if it is long enough to have one.
    pub(crate) fn stamp(&self, message: &mut [u8]) {
        if let Some(start) = message.first_chunk_mut() {
            *start = self.encode();
        }
    }
}
