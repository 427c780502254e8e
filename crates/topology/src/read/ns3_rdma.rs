//! The `topology.txt` of ns3-rdma and its descendants, such as HPCC: `nodes switches links`, the
//! switches' ids, and a `from to rate delay error_rate` for each link. Nodes count from 0.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::attributes::Attributes;
use super::draft::Draft;
use super::format::{Format, Sign, Source};
use super::lines::{self, Line, miscount, whole};
use super::quantity::measured_by;
use crate::Error;
use crate::limits::check_size;
use crate::units::split_number;

pub(super) const FORMAT: Format = Format {
    name: "ns3-rdma",
    summary: "ns3-rdma's counts, switches and links",
    extensions: &[],
    sign: Sign::Shape(recognises),
    read,
};

const LAYOUT: &str = "ns3-rdma has `nodes switches links`, then the switches' ids, then links such as \
                      `0 1 100Gbps 1us 0`";

struct Header {
    line: usize,
    nodes: usize,
    switches: BTreeSet<usize>,
    links: usize,
}

impl Header {
    fn read<'a>(rows: &mut impl Iterator<Item = Line<'a>>) -> Result<Self, Error> {
        let first = rows.next().ok_or_else(|| lines::lacks("its counts"))?;
        let (nodes, count, links) = match Vec::from_iter(first.fields().take(7).map_while(whole))[..]
        {
            [nodes, switches, links] => (nodes, switches, links),
            // PowerTCP's also counts the switches at the top of racks, and may add two rates.
            [nodes, switches, _, links] | [nodes, switches, _, links, _, _] => {
                (nodes, switches, links)
            }
            // SimAI's counts the GPUs of a server, and two kinds of switch.
            [nodes, _, inner, outer, links] => (nodes, inner.saturating_add(outer), links),
            _ => return Err(first.is_not("a count of nodes, switches and links", LAYOUT)),
        };
        let mut switches = Vec::new();
        while switches.len() < count {
            let row = rows.next().ok_or_else(|| lines::lacks("the last of its switches"))?;
            for field in row.fields() {
                let id = whole(field).filter(|&id| id < nodes && switches.len() < count);
                switches.push(
                    id.ok_or_else(|| row.is_not(&format!("the ids of {count} switches"), LAYOUT))?,
                );
                check_size(switches.len(), 0)?;
            }
        }
        Ok(Self { line: first.number, nodes, switches: switches.into_iter().collect(), links })
    }
}

fn is_link(row: Line) -> bool {
    let delay = row.fields().nth(3).map(|delay| split_number(delay).1);
    row.pair().is_some() && delay.and_then(measured_by) == Some("delay")
}

fn recognises(text: &str) -> bool {
    let mut rows = lines::data(text);
    rows.clone().next().is_some_and(|first| !is_link(first))
        && Header::read(&mut rows).is_ok_and(|header| header.nodes > 1)
        && rows.next().is_some_and(is_link)
}

fn read(source: &Source) -> Result<Draft, Error> {
    let mut rows = lines::data(source.text);
    let Header { line, nodes, switches, links } = Header::read(&mut rows)?;
    check_size(nodes, links).map_err(|error| error.at(line))?;
    // The files end with a description of their format.
    let listed = rows.clone().take_while(|row| row.pair().is_some()).count();
    if listed < links {
        return Err(miscount(line, "links", links, listed));
    }
    let mut draft = Draft::default();
    draft.number_nodes(0, nodes, line)?;
    let mut degrees = vec![0; nodes];
    for row in rows.take(links) {
        let ends = row.pair().filter(|ends| ends.iter().all(|&end| end < nodes));
        let link = ends.zip(attributes(row));
        let (ends, attributes) =
            link.ok_or_else(|| row.is_not(&format!("a link among {nodes} nodes"), LAYOUT))?;
        ends.iter().for_each(|&end| degrees[end] += 1);
        draft.join(ends, false, Rc::new(attributes), row.number)?;
    }
    if listed > links {
        draft.note(format!(
            "line {line} announces {links} links, so the other {} were left out, as in ns3-rdma",
            listed - links
        ));
    }
    let relays = (0..nodes).filter(|node| degrees[*node] > 1 && !switches.contains(node)).count();
    if relays > 0 {
        draft
            .note(format!("hosts with several links ({relays}) forward here, but not in ns3-rdma"));
    }
    Ok(draft)
}

/// The error rate is the share of packets lost, and the first release has none.
fn attributes(row: Line) -> Option<Attributes> {
    let (rate, delay, loss) = match Vec::from_iter(row.fields().skip(2).take(4))[..] {
        [rate, delay] => (rate, delay, ""),
        [rate, delay, loss] => (rate, delay, loss),
        _ => return None,
    };
    let mut attributes = Attributes::default();
    // In ns-3, `MBps` counts bytes, and bare numbers are in bit/s and seconds.
    attributes.set("rate (bit/s)", &rate.replace("Bps", "B/s").replace("BPS", "bps"), row.number);
    attributes.set("delay (s)", delay, row.number);
    attributes.set("packet loss", loss, row.number);
    Some(attributes)
}
