//! Carries an aggregate's messages over a node's links, with their repair and their fragments.

use std::sync::Arc;

use super::message::{Label, Message};
use super::plan::Plan;
use crate::links::{Departure, Links, Queued};
use crate::pick::{Class, Order, Pick};
use crate::{HEADER_BYTES, Header, Kind, Mark, Packet, SimTime, Transmit};

pub(super) struct Carrier {
    plan: Arc<Plan>,
    node: usize,
    links: Links,
    queued: u64,
}

impl Carrier {
    pub(super) fn new(plan: &Arc<Plan>, node: usize) -> Self {
        Self { plan: plan.clone(), node, links: Links::new(&plan.description, node), queued: 0 }
    }

    /// Takes a packet, and gives the messages that it completes. `None` if it is malformed.
    pub(super) fn receive(
        &mut self,
        now: SimTime,
        port: usize,
        packet: Packet,
        mark: Mark,
    ) -> Option<Vec<Message>> {
        let mut messages = Vec::new();
        if self.plan.description.arc(self.node, port).is_none() {
            return Some(messages);
        }
        self.links.heard(now, port);
        let header = packet.header()?;
        if header.kind == Kind::Ack {
            self.links.acked(now, port, &postcard::from_bytes(packet.body()).ok()?);
            return Some(messages);
        } else if !self.links.arrived(now, port, header) {
            return Some(messages);
        }
        let mut next = Some((header, packet, mark));
        if self.links.is_stream() {
            next = self.links.in_order(port, next);
        }
        while let Some((header, packet, mark)) = next {
            messages.extend(self.reassemble(port, header, packet, mark));
            next = self.links.in_order(port, None);
        }
        Some(messages)
    }

    fn reassemble(
        &mut self,
        port: usize,
        header: Header,
        packet: Packet,
        mark: Mark,
    ) -> Option<Message> {
        let label = Label::of(header)?;
        let most = self.plan.packing.length(label)?;
        let body = self.links.reassemble(port, (header, packet), most)?.shared_body();
        let sequence = header.sequence.wrapping_sub(header.fragment.into());
        Some(Message { label, body, mark, came: Some((port, sequence)) })
    }

    pub(super) fn send(&mut self, port: usize, message: &Message) {
        let header = message.label.header();
        let pick = if header.kind == Kind::Data { Pick::Any } else { Pick::Material(header.slot) };
        self.queued += 1;
        self.links.enqueue(Queued {
            order: Order { port, pick, class: Class::Pushed },
            header,
            number: self.queued,
            message: Packet::new(header, message.body.clone()),
            mark: message.mark.crossing(|| true),
            piece: None,
        });
    }

    pub(super) fn poll_transmit(&mut self, now: SimTime) -> Option<Transmit> {
        let links = &mut self.links;
        let mut transmit = loop {
            match links.poll(now, SimTime::NEVER)? {
                (port, Departure::Numbered) => break links.send_numbered(now, port)?,
                (port, Departure::Ack) => {
                    let ack = links.ack(now, port, false);
                    return Some(links.send_ack(now, port, &ack));
                }
                (port, Departure::Turn) => {
                    if let Some(Queued { header, message, mark, .. }) = links.take(now, port) {
                        break links.launch(now, port, header.kind, (message, mark), true)?;
                    }
                }
            }
        };
        // Links go by the layout of a full message, and a shorter one's signatures start sooner.
        // A lie may have them anywhere.
        let header = transmit.packet.header()?;
        let label = Label::of(header).filter(|_| !transmit.mark.is_polluted());
        let plain = label.map_or(0, |label| self.plan.packing.plain_bytes(label));
        let before = usize::from(header.fragment) * self.plan.description.layout.room();
        transmit.plain_bytes =
            (HEADER_BYTES + plain.saturating_sub(before)).min(transmit.packet.len());
        Some(transmit)
    }

    pub(super) fn next_departure(&self) -> SimTime {
        self.links.next_departure(SimTime::NEVER)
    }

    pub(super) fn packets_held(&self) -> usize {
        self.links.ports.iter().map(|port| port.outbox.len()).sum()
    }
}
