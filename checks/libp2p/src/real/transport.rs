//! A libp2p transport over the graph's edges: yamux on a shaped socket, with no encryption.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::pin::Pin;
use std::task::{Context, Poll};

use futures::StreamExt;
use futures::channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use futures::future::{Ready, ok};
use libp2p_core::multiaddr::Protocol;
use libp2p_core::muxing::StreamMuxerBox;
use libp2p_core::transport::{DialOpts, ListenerId, TransportError, TransportEvent};
use libp2p_core::upgrade::{InboundConnectionUpgrade, OutboundConnectionUpgrade};
use libp2p_core::{Multiaddr, Transport};
use libp2p_identity::PeerId;
use libp2p_yamux::Config as Yamux;

use super::socket::Socket;
use super::uplink::Uplink;
use crate::graph::{Graph, NODES};

const YAMUX: &str = "/yamux/1.0.0";

type Connection = (PeerId, StreamMuxerBox);

/// An edge that has not been dialled yet.
struct Line {
    peer: PeerId,
    ends: [Socket; 2],
    callee: UnboundedSender<(PeerId, Socket)>,
}

pub struct Shaped {
    pub id: PeerId,
    lines: BTreeMap<Multiaddr, Line>,
    listener: ListenerId,
    calls: UnboundedReceiver<(PeerId, Socket)>,
}

impl Shaped {
    /// One for each node. They listen from the start.
    pub fn all(graph: &Graph) -> Vec<Self> {
        let uplinks: Vec<_> = (0..NODES).map(|_| Uplink::start(graph.uplink)).collect();
        let new = |_| {
            let ((callee, calls), listener) = (unbounded(), ListenerId::next());
            (Self { id: PeerId::random(), lines: BTreeMap::new(), listener, calls }, callee)
        };
        let (mut all, callees): (Vec<_>, Vec<_>) = (0..NODES).map(new).unzip();
        for edge in &graph.edges {
            let line = Line {
                peer: all[edge.listener].id,
                ends: Socket::pair([&uplinks[edge.dialler], &uplinks[edge.listener]], edge.delay),
                callee: callees[edge.listener].clone(),
            };
            all[edge.dialler].lines.insert(Protocol::Memory(edge.listener as u64).into(), line);
        }
        all
    }

    /// The addresses that this node is to dial.
    pub fn addresses(&self) -> Vec<Multiaddr> {
        self.lines.keys().cloned().collect()
    }
}

impl Transport for Shaped {
    type Output = Connection;
    type Error = Infallible;
    type ListenerUpgrade = Ready<Result<Connection, Infallible>>;
    type Dial = Self::ListenerUpgrade;

    fn listen_on(
        &mut self,
        _: ListenerId,
        at: Multiaddr,
    ) -> Result<(), TransportError<Infallible>> {
        Err(TransportError::MultiaddrNotSupported(at))
    }

    fn remove_listener(&mut self, _: ListenerId) -> bool {
        false
    }

    fn dial(
        &mut self,
        at: Multiaddr,
        _: DialOpts,
    ) -> Result<Self::Dial, TransportError<Infallible>> {
        let refusal = || TransportError::MultiaddrNotSupported(at.clone());
        let Line { peer, ends: [near, far], callee } =
            self.lines.remove(&at).ok_or_else(refusal)?;
        callee.unbounded_send((self.id, far)).map_err(|_| refusal())?;
        let muxer = Yamux::default().upgrade_outbound(near, YAMUX).into_inner();
        Ok(ok((peer, StreamMuxerBox::new(muxer.expect("yamux starts without I/O")))))
    }

    fn poll(
        mut self: Pin<&mut Self>,
        context: &mut Context,
    ) -> Poll<TransportEvent<Self::ListenerUpgrade, Infallible>> {
        let Poll::Ready(Some((peer, socket))) = self.calls.poll_next_unpin(context) else {
            return Poll::Pending;
        };
        let muxer = Yamux::default().upgrade_inbound(socket, YAMUX).into_inner();
        Poll::Ready(TransportEvent::Incoming {
            listener_id: self.listener,
            upgrade: ok((peer, StreamMuxerBox::new(muxer.expect("yamux starts without I/O")))),
            local_addr: Multiaddr::empty(),
            send_back_addr: Multiaddr::empty(),
        })
    }
}
