//! What an attack is, what it sees, and what it can do.

use morpho_coding::{Meter, Stream};
use morpho_schemes::{Agent, Signature};

use super::meddling::Meddling;
use crate::codec::Piece;
use crate::wire::Content;
use crate::{Description, Header};

/// One way to misbehave. It sees each data message of its node as that is about to leave.
pub trait Attack: Send {
    /// Acts on a message, or returns `None` if it cannot yet and the message goes as it is. The
    /// stream is the attack's own.
    fn tamper(&mut self, scene: &mut Scene, stream: &mut Stream) -> Option<Action>;

    /// Sees a message that it has left alone.
    fn watch(&mut self, _scene: &Scene) {}

    /// Whether it must have the next message on a port, to finish what it began.
    fn insists(&self, _port: usize) -> bool {
        false
    }

    /// Whether it sends whenever a link is free, rather than in place of honest messages.
    fn adds_packets(&self) -> bool {
        false
    }

    /// Whether its node lies in its control messages.
    #[doc(hidden)]
    fn lies(&self) -> bool {
        false
    }

    /// What it does where generations have tags. One that alters packets spoils fetched rows too.
    #[doc(hidden)]
    fn meddling(&self) -> Meddling {
        Meddling { rows: !self.adds_packets(), ..Meddling::default() }
    }

    /// Whether it is for aggregates rather than transfers.
    #[doc(hidden)]
    fn is_on_aggregates(&self) -> bool {
        false
    }

    /// How it falls short of its name in a transfer, as the end of a sentence that names it.
    fn caveat(&self, _description: &Description, _agent: &Agent) -> Option<&'static str> {
        None
    }
}

/// An honest message about to leave, and all that its node knows: not the seed, nor the file.
pub struct Scene<'a> {
    pub(super) description: &'a Description,
    pub(super) agent: &'a mut Agent,
    pub(super) port: usize,
    pub(super) to: usize,
    pub(super) header: Header,
    pub(super) piece: &'a Piece,
    pub(super) message: &'a [u8],
}

impl Scene<'_> {
    /// What all nodes know.
    pub fn description(&self) -> &Description {
        self.description
    }

    /// The node's own keys.
    pub fn agent(&mut self) -> &mut Agent {
        self.agent
    }

    /// The port that the message leaves by.
    pub fn port(&self) -> usize {
        self.port
    }

    /// Its header.
    pub fn header(&self) -> Header {
        self.header
    }

    /// Its bytes, from the header to the scheme's signature. [`Layout`](crate::Layout) says what
    /// is where. Empty for an attack that adds packets.
    pub fn message(&self) -> &[u8] {
        self.message
    }

    /// A message with this packet's header, unless the scheme refuses to seal it.
    pub(super) fn encode(&mut self, content: &Content, signature: &Signature) -> Option<Vec<u8>> {
        let (meter, header) = (&mut Meter::new(), self.header);
        let message = content.message(header.generation, header.slot);
        let sealed = self.agent.seal(message, signature, self.to, meter)?;
        Some(self.description.layout.write(header, content, sealed, meter).to_vec())
    }

    /// An earlier message again, numbered on its link as this one is.
    pub fn renumbered(&self, mut message: Vec<u8>) -> Option<Vec<u8>> {
        let Header { generation, slot, .. } = Header::decode(&message)?;
        Header { generation, slot, ..self.header }.stamp(&mut message);
        Some(message)
    }
}

/// What happens in place of an honest message.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Action {
    /// Nothing is sent.
    Withhold,
    /// These bytes are sent, and their signature no longer holds. The observer counts them as
    /// polluted even if their contents agree with the file.
    Invalid(Vec<u8>),
    /// These bytes are sent, and the observer judges them by their contents alone.
    Valid(Vec<u8>),
}
