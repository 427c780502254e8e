//! `--pcap`: every packet put on a link, as raw IPv4 and UDP, stamped with simulated time.

use std::io::{self, Write};
use std::net::Ipv4Addr;
use std::time::Duration;

use etherparse::PacketBuilder;
use morpho_engine::{Happening, LinkDrop, Record};
use morpho_node::Protocol;
use morpho_topology::Network;
use pcap_file::pcap::{PcapHeader, PcapPacket, PcapTsResolution, PcapWriter};
use pcap_file::{DataLink, Endianness};

use crate::files::text_field;

/// In the dynamic range, so that no dissector claims it.
const UDP_PORT: u16 = 49_700;

pub(super) struct Capture<'a> {
    protocol: &'a Protocol,
    writer: PcapWriter<&'a mut dyn Write>,
}

/// Nodes count up from 10.0.0.1. These addresses appear only in the file.
fn address(node: usize) -> Ipv4Addr {
    Ipv4Addr::from_bits((10 << 24) + 1 + node as u32)
}

pub(super) fn addresses(network: &Network, file: &mut dyn Write) -> io::Result<()> {
    let mut table = csv::Writer::from_writer(file);
    table.write_record(["address", "node"])?;
    for (at, node) in network.nodes.iter().enumerate() {
        table.write_record([&address(at).to_string(), &text_field(&node.id)])?;
    }
    table.flush()
}

impl<'a> Capture<'a> {
    pub(super) fn new(protocol: &'a Protocol, file: &'a mut dyn Write) -> io::Result<Self> {
        let header = PcapHeader {
            datalink: DataLink::IPV4,
            ts_resolution: PcapTsResolution::NanoSecond,
            endianness: Endianness::Little,
            ..PcapHeader::default()
        };
        Ok(Self {
            protocol,
            writer: PcapWriter::with_header(file, header).map_err(io::Error::other)?,
        })
    }

    pub(super) fn write(&mut self, record: &Record) -> io::Result<()> {
        let Happening::Sent { transmit, arrival } = &record.what else { return Ok(()) };
        if *arrival == Err(LinkDrop::QueueFull) {
            return Ok(());
        }
        let to = record.peer(self.protocol, transmit.port);
        let builder = PacketBuilder::ipv4(address(record.node).octets(), address(to).octets(), 64)
            .udp(UDP_PORT, UDP_PORT);
        let mut bytes = Vec::with_capacity(builder.size(transmit.packet.len()));
        builder.write(&mut bytes, &transmit.packet.to_vec()).map_err(io::Error::other)?;
        let packet =
            PcapPacket::new(Duration::from_nanos(record.at.as_nanos()), bytes.len() as u32, &bytes);
        self.writer
            .write_packet(&packet.map_err(io::Error::other)?)
            .map(drop)
            .map_err(io::Error::other)
    }
}
