//! What a strategy is: a factory that sees the network, and a state machine for each node.

use morpho_coding::{Stream, Symbol};
use morpho_schemes::SchemeHandle;
use morpho_topology::{Network, Session};

use super::context::Context;
use crate::event::Arrival;
use crate::pick::{Name, Order};
use crate::{
    Description, DropReason, Header, Refusal, SimDuration, SimTime, Subject, Transport, Tuning,
};

/// What is known of a transfer before its packets are sized.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Outline<'a> {
    /// The graph.
    pub network: &'a Network,
    /// Packets in a generation.
    pub generation_size: usize,
    /// The sources of each generation, in turn, with the rows that each owns.
    pub sessions: &'a [Session],
    /// Whether relays may mix packets.
    pub recodes: bool,
    /// Whether receivers may report back.
    pub feedback: bool,
    /// Without feedback, how many times as much to send.
    pub redundancy: f64,
    /// How many neighbours to send each packet to, if the user has said.
    pub fanout: Option<usize>,
    /// The chance that a relay verifies a packet.
    pub verify_probability: f64,
    /// The strategy's own settings.
    pub tuning: &'a Tuning,
    /// The scheme with which sources sign.
    pub scheme: &'a SchemeHandle,
    pub(crate) factors: morpho_coding::Factors,
}

impl Outline<'_> {
    pub(super) fn gossip_fanout(&self) -> usize {
        self.fanout.unwrap_or(4)
    }

    /// Refuses a network on which all are peers, as that lists no links to plan with.
    pub(super) fn needs_stored_links(&self, strategy: &str) -> Result<(), Refusal> {
        let cause = || {
            format!(
                "`{strategy}` keeps state for every link, and here all {} nodes are peers",
                self.network.nodes.len()
            )
        };
        let fix = "give each node a number of peers, such as 35, or use `turbine` or `rotor`";
        self.require(!self.network.is_complete(), cause, fix)
    }

    /// Refuses what a strategy that passes the source's packets on as they are cannot do.
    pub(super) fn needs_checked_slots(&self, strategy: &str, mode: &str) -> Result<(), Refusal> {
        let cause = || format!("`{strategy}` forwards packets unchanged, so relays cannot recode");
        let fix = format!("use the mode `{mode}`, or the strategy `gossip` or `potuz` to recode");
        self.require(!self.recodes, cause, &fix)?;
        self.needs_every_check(strategy)
    }

    /// Refuses unverified forwarding for a strategy that has no way to take a packet back.
    pub(super) fn needs_every_check(&self, strategy: &str) -> Result<(), Refusal> {
        let cause = || format!("under `{strategy}` a node verifies everything before it forwards");
        let fix = "verify at every hop with probability 1, or use the strategy `gossip`";
        self.require(self.verify_probability >= 1.0, cause, fix)
    }

    pub(super) fn require(
        &self,
        holds: bool,
        cause: impl FnOnce() -> String,
        fix: &str,
    ) -> Result<(), Refusal> {
        if holds { Ok(()) } else { Err(Refusal::new(Subject::Strategy, cause(), fix)) }
    }

    /// The packets of a generation if its source adds as many as the redundancy asks for.
    pub(super) fn with_parity(&self) -> usize {
        (self.generation_size as f64 * self.redundancy).round() as usize
    }
}

/// A strategy for one transfer. It gives each node its [`Forwarder`].
pub trait ForwarderFactory: Send + Sync {
    /// The state machine of one node.
    fn build(&self, node: usize) -> Box<dyn Forwarder>;

    /// Called once packets are sized, before any node is built. If the methods below then ask for
    /// more than they did, packets are sized again and so is this called.
    fn prepare(&mut self, _description: &Description) -> Result<(), Refusal> {
        Ok(())
    }

    /// What it runs over unless streams are asked for. Its datagrams are sent once. With `None`,
    /// links repair their losses if there is feedback, and keep no order.
    fn transport(&self) -> Option<Transport> {
        None
    }

    /// The most bits that a coefficient needs, where relays recode.
    fn coefficient_bits(&self, _outline: &Outline) -> u32 {
        Symbol::BITS
    }

    /// How many distinct packets a source should make of a generation, if it alone codes.
    fn slots(&self, outline: &Outline) -> usize {
        outline.generation_size
    }

    /// The most links that a packet crosses.
    fn most_hops(&self, outline: &Outline) -> usize {
        outline.network.nodes.len()
    }

    /// A time without progress at any node after which none can be expected. By default, what a
    /// hundred generations and their round trips take on the slowest link, and ten seconds.
    fn stall_time(&self, description: &Description) -> SimDuration {
        description.longest_stall()
    }

    /// Whether a relay does nothing until a packet reaches it.
    #[doc(hidden)]
    fn leaves_out(&self, _node: usize) -> bool {
        false
    }
}

/// A packet that a node has accepted, or signed itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Gain {
    /// Its generation.
    pub generation: u32,
    /// Which of the generation's packets it is, to pass to [`Context::send`].
    pub slot: u16,
    /// The port that it came by; `None` if it is the node's own.
    pub from: Option<usize>,
    pub(crate) name: Name,
    /// Its number on that link.
    pub(crate) sequence: u32,
}

/// What has become of a message.
#[derive(Clone, Copy)]
pub(crate) enum Progress {
    /// Something has come from a peer that was missed.
    Heard,
    /// Data or material has come and not been kept. Its name is given if it could be read.
    Dropped {
        header: Header,
        reason: DropReason,
        name: Option<Name>,
    },
    /// Something invalid or malformed has come, of whatever kind.
    Blamed,
    /// The link is closed for good, as its other end is a proven polluter.
    CutOff,
    /// An order could not be made, as what it needs has been disowned.
    Void {
        generation: u32,
        order: Order,
    },
    Sent {
        generation: u32,
        order: Order,
    },
}

/// News of the node's links that only the built-in strategies follow.
#[doc(hidden)]
pub struct LinkNews(pub(crate) usize, pub(crate) Progress);

/// A data message that has not been looked at yet.
#[doc(hidden)]
pub struct Unread<'a>(pub(crate) &'a Arrival);

/// One node's part in a strategy: whom to send what and when, and what to ask for.
///
/// The node receives, verifies, stores and decodes. It tells its forwarder what has happened, and
/// the forwarder acts through the [`Context`].
pub trait Forwarder: Send {
    /// Called at time zero, and whenever the time from [`poll_timeout`](Self::poll_timeout) comes.
    fn handle_timeout(&mut self, context: &mut Context);

    /// When to call [`handle_timeout`](Self::handle_timeout) next, if at all.
    fn poll_timeout(&self) -> Option<SimTime> {
        None
    }

    /// The node holds one more packet.
    fn handle_gain(&mut self, context: &mut Context, gain: Gain);

    /// A neighbour's control message has come. An attacker may have written it. Says whether it
    /// was well formed.
    fn handle_control(&mut self, _context: &mut Context, _port: usize, _message: &[u8]) -> bool {
        false
    }

    /// The node, a sink, has decoded a generation.
    fn handle_decoded(&mut self, _context: &mut Context, _generation: u32) {}

    /// Whether to take packets of a generation that the node holds nothing of. Refusing those that
    /// are done or far ahead bounds its memory.
    fn admit(&mut self, _context: &mut Context, _generation: u32) -> bool {
        true
    }

    /// A generation has changed, in one way or several. Says whether its waiting packets should be
    /// verified now, rather than held for a larger batch.
    fn refresh(&mut self, _context: &mut Context, _generation: u32) -> bool {
        true
    }

    /// Whether the node, which is no sink, knows of nobody who needs more.
    fn is_finished(&self) -> bool {
        false
    }

    /// Called once, when the node is made.
    #[doc(hidden)]
    fn attach(&mut self, _context: &mut Context) {}

    /// Drops a message before it meets the CPU, or says how long it is held until then.
    #[doc(hidden)]
    fn screen(
        &mut self,
        _context: &mut Context,
        _message: Unread,
    ) -> Result<SimDuration, DropReason> {
        Ok(SimDuration::ZERO)
    }

    #[doc(hidden)]
    fn handle_link(&mut self, _context: &mut Context, _news: LinkNews) {}

    /// Tells one lie in the strategy's own terms, for an attacker. Says whether it had any to tell.
    #[doc(hidden)]
    fn lie(&mut self, _context: &mut Context, _stream: &mut Stream) -> bool {
        false
    }
}

/// What a factory builds if it has not been prepared: a node that does nothing.
pub(super) fn unprepared() -> Box<dyn Forwarder> {
    struct Idle;

    impl Forwarder for Idle {
        fn handle_timeout(&mut self, _: &mut Context) {}

        fn handle_gain(&mut self, _: &mut Context, _: Gain) {}
    }

    Box::new(Idle)
}
