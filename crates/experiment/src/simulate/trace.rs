//! `--trace`: one line of JSON for each event.

use std::io::{self, Write};

use morpho_engine::{Happening, LinkDrop, Record};
use morpho_node::{Confirmation, Event, IP_UDP_BYTES, Kind, Protocol};
use serde::Serialize;

pub(super) struct Trace<'a> {
    protocol: &'a Protocol,
    file: &'a mut dyn Write,
}

#[derive(Default, Serialize)]
struct Line<'a> {
    time_ns: u64,
    node: &'a str,
    event: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    peer: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    kind: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    generation: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sequence: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bytes: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    polluted: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    injected: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    arrival_ns: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rank: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
}

impl<'a> Trace<'a> {
    pub(super) fn new(protocol: &'a Protocol, file: &'a mut dyn Write) -> Self {
        Self { protocol, file }
    }

    pub(super) fn write(&mut self, record: &Record) -> io::Result<()> {
        let network = self.protocol.network();
        let id = |node: usize| network.nodes[node].id.as_str();
        let peer = |port: usize| Some(id(record.peer(self.protocol, port)));
        let base = Line { time_ns: record.at.as_nanos(), node: id(record.node), ..Line::default() };
        let line = match record.what {
            Happening::Sent { ref transmit, arrival } => {
                let header = transmit.packet.header();
                Line {
                    event: "send",
                    peer: peer(transmit.port),
                    kind: Some(transmit.kind.name()),
                    generation: header
                        .filter(|_| matches!(transmit.kind, Kind::Data | Kind::Material))
                        .map(|header| header.generation),
                    sequence: header.map(|header| header.sequence),
                    bytes: Some(IP_UDP_BYTES + transmit.packet.len()),
                    polluted: Some(transmit.mark.is_polluted()),
                    injected: Some(transmit.mark.is_injected()),
                    arrival_ns: arrival.ok().map(|at| at.as_nanos()),
                    reason: arrival.err().map(LinkDrop::name),
                    ..base
                }
            }
            Happening::DownlinkFull { port } => Line {
                event: "drop",
                peer: peer(port),
                reason: Some(LinkDrop::QueueFull.name()),
                ..base
            },
            Happening::Event(Event::Accepted {
                port, generation, sequence, rank, mark, ..
            }) => Line {
                event: "accept",
                peer: peer(port),
                generation: Some(generation),
                sequence: Some(sequence),
                polluted: Some(mark.is_polluted()),
                rank: Some(rank),
                ..base
            },
            Happening::Event(Event::Dropped { port, message, reason, mark, .. }) => Line {
                event: "drop",
                peer: peer(port),
                generation: message.map(|(generation, _)| generation),
                sequence: message.map(|(_, sequence)| sequence),
                polluted: Some(mark.is_polluted()),
                reason: Some(reason.name()),
                ..base
            },
            Happening::Event(Event::Decoded { generation, .. }) => {
                Line { event: "decode", generation: Some(generation), ..base }
            }
            Happening::Event(Event::Suspicion { port, suspect, .. }) => {
                Line { event: if suspect { "suspect" } else { "trust" }, peer: peer(port), ..base }
            }
            Happening::Event(Event::Urgent { generation, .. }) => {
                Line { event: "urgent", generation: Some(generation), ..base }
            }
            Happening::Event(Event::Replanned { first, .. }) => {
                Line { event: "replan", generation: Some(first), ..base }
            }
            Happening::Event(Event::Convicted { polluter, .. }) => {
                Line { event: "convict", peer: Some(id(polluter)), ..base }
            }
            Happening::Event(Event::Confirmation(step)) => {
                let (event, generation) = match step {
                    Confirmation::Confirmed { generation, .. } => ("confirm", Some(generation)),
                    Confirmation::Denied { generation, .. } => ("deny", Some(generation)),
                    Confirmation::Fetched { generation, .. } => ("fetch", Some(generation)),
                    Confirmation::PathFailed => ("path_failed", None),
                    _ => return Ok(()),
                };
                Line { event, generation, ..base }
            }
            _ => return Ok(()),
        };
        serde_json::to_writer(&mut self.file, &line)?;
        self.file.write_all(b"\n")
    }
}
