//! The least that a packet costs the links and each node's CPU, for a bound on goodput.
//!
//! Rows are rehearsed unmixed, in the batches that suit them best, as no transfer can do with less.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use morpho_coding::{Meter, Stream};
use morpho_schemes::{Agent, Claim, Sealed, Verdict};
use morpho_topology::{CpuCost, Link, Multicast};

use super::Protocol;
use crate::codec::{Buffer, Piece};
use crate::{Cpu, Description, Header, Kind, Layout, Mode, Strategy, Task, Work};

const PICOS_PER_SECOND: f64 = 1e12;
/// Nodes further from the sources are charged as if they were this far.
const MOST_HOPS: usize = 8;

impl Protocol {
    /// The transfer as the bound sees it, and the size in bytes of its smallest data packet.
    #[doc(hidden)]
    pub fn multicast(&self) -> (Multicast<'_>, usize) {
        let (description, network) = (&*self.description, self.network());
        let layout = &description.layout;
        let depths = depths(description);
        let steps = Steps::rehearse(self, &routes(description, &depths));
        let smallest = Layout { signature_bytes: steps.signature_bytes, ..*layout };

        let mut multicast = Multicast::new(network);
        for (arc, share) in multicast.delivered.iter_mut().enumerate() {
            if !description.feedback && !network.is_complete() {
                *share = all_arrive(network.link(arc), smallest.fragments());
            }
        }
        // Parity can make up for different packets at different sinks, unless it keeps to trees.
        let is_lossy = || network.edges.iter().any(|edge| edge.link.loss > 0.0);
        multicast.codes = match self.settings.mode {
            Mode::Recode | Mode::ReedSolomon => true,
            Mode::Routing => false,
            Mode::SourceOnly => {
                self.settings.strategy != Strategy::Planned || !description.feedback && is_lossy()
            }
        };
        let mut priced: Vec<(&Cpu, Place, CpuCost)> = Vec::new();
        for (node, cpu) in description.cpus.iter().enumerate() {
            let mut inputs = self.ports(node).iter().filter(|&&arc| network.carries_data(arc ^ 1));
            let is_first =
                !network.is_complete() && inputs.all(|&arc| network.sources == [network.head(arc)]);
            let is_sink = self.sink_position(node).is_some();
            let place = Place { depth: depths[node], is_first, is_sink };
            let is_alike = |(other, there, _): &&(&Cpu, Place, CpuCost)| {
                Arc::ptr_eq(&cpu.profile, &other.profile)
                    && (cpu.cores, cpu.slowdown, place) == (other.cores, other.slowdown, *there)
            };
            let known = priced.iter().find(is_alike).map(|known| known.2);
            multicast.cpus[node] = known.unwrap_or_else(|| {
                let cost = steps.price(description, cpu, place, 8 * smallest.ip_bytes());
                priced.push((cpu, place, cost));
                cost
            });
        }
        (multicast, smallest.ip_bytes())
    }
}

/// The chance that a link loses none of so many packets in a row.
fn all_arrive(link: &Link, packets: usize) -> f64 {
    let after_delivery = match link.loss_burst {
        Some(burst) if link.loss < 1.0 => link.loss / (1.0 - link.loss) / burst.max(1.0),
        _ => link.loss,
    };
    (1.0 - link.loss) * libm::pow(1.0 - after_delivery.min(1.0), packets as f64 - 1.0)
}

/// Some operations, and the number of packets that share them.
#[derive(Default)]
struct Shared(Work, usize);

impl Shared {
    fn of(packets: usize, step: impl FnOnce(&mut Meter)) -> Self {
        let mut work = Work::default();
        step(work.meter(Task::Verify));
        Self(work, packets)
    }

    fn seconds(&self, cpu: &Cpu) -> f64 {
        let picos = self.0.usage().fold(0.0, |sum, (_, usage)| sum + cpu.price(usage) as f64);
        picos / PICOS_PER_SECOND / self.1.max(1) as f64
    }
}

fn least(ways: impl IntoIterator<Item = f64>) -> f64 {
    ways.into_iter().reduce(f64::min).unwrap_or(0.0)
}

/// What a node's costs depend on, beside its CPU.
#[derive(Clone, Copy, PartialEq)]
struct Place {
    depth: usize,
    /// Whether all that it gets comes straight from the only source.
    is_first: bool,
    is_sink: bool,
}

/// What one node does to send packets, and the next to take them in.
struct Hop {
    seal: Shared,
    open: Vec<Shared>,
    /// All the packets in one batch, as their generations are new and once they are known.
    cold: Shared,
    warm: Shared,
    /// Batches of several sizes.
    batches: Vec<Shared>,
    /// Whether the receiver's keys could check them, as a sink's must.
    is_checked: bool,
}

impl Hop {
    /// The receiver's time for each packet, if it verifies this share of them.
    fn seconds(&self, cpu: &Cpu, verified: f64) -> f64 {
        let best = |ways: &[Shared]| least(ways.iter().map(|way| way.seconds(cpu)));
        let per_generation = (self.cold.seconds(cpu) - self.warm.seconds(cpu)).max(0.0);
        best(&self.open) + verified * (per_generation + best(&self.batches))
    }
}

/// The operations of each step. Where a list gives several ways, a node pays for the cheapest.
#[derive(Default)]
struct Steps {
    sign: Vec<Shared>,
    read: Vec<Shared>,
    /// By its place on a route.
    hops: Vec<Vec<Hop>>,
    decode: Vec<Shared>,
    sender_sign: Shared,
    sender_verify: Vec<Shared>,
    signature_bytes: usize,
}

/// Signed rows with their generations, and material with its generation and position.
#[derive(Default)]
struct Packets {
    rows: Vec<(u32, Piece)>,
    material: Vec<(u32, usize, Vec<u8>)>,
}

impl Steps {
    fn rehearse(protocol: &Protocol, routes: &[Vec<usize>]) -> Self {
        let description = &*protocol.description;
        let signature_bytes = description.layout.signature_bytes;
        let mut steps = Self { signature_bytes, ..Self::default() };
        // A batch from few sources takes fewer keys, and one from many takes fewer generations.
        let mut sources = description.session(0).len();
        while sources > 0 {
            for route in routes {
                let mut packets = steps.sign(protocol, sources);
                steps.store(protocol, &packets);
                for (at, ends) in route.windows(2).enumerate() {
                    let hop = steps.pass(protocol, &mut packets, [ends[0], ends[1]], at == 0);
                    let Some(hop) = hop else { break };
                    steps.hops.resize_with(steps.hops.len().max(at + 1), Vec::new);
                    steps.hops[at].push(hop);
                }
            }
            sources /= 2;
        }
        if let Some(hop_keys) = &protocol.model.1 {
            let mut signer = hop_keys.signer(0, stream());
            let message = vec![0; description.layout.plain_bytes()];
            let signature = signer.sign(&message, steps.sender_sign.0.meter(Task::Accountability));
            let rows = description.generations as usize * description.generation_size();
            for size in batch_sizes(description.defence.batch.min(rows), 1) {
                let batch = vec![(0, &message[..], &signature[..]); size];
                steps
                    .sender_verify
                    .push(Shared::of(size, |meter| drop(signer.verify(&batch, meter))));
            }
        }
        steps
    }

    /// Enough rows for a full batch, from the first so many `sources` of the first session.
    fn sign(&mut self, protocol: &Protocol, sources: usize) -> Packets {
        let description = &*protocol.description;
        let mut packets = Packets::default();
        for generation in (0..description.generations).step_by(description.sessions.len()) {
            for (position, part) in description.parts(generation).take(sources).enumerate() {
                let source = description.network.sources[part.source];
                let mut agent = protocol.model.0.agent(source, stream());
                let bytes = protocol.files[part.source].slice(part.bytes);
                let (mut work, rows) = (Work::default(), description.live(generation));
                let signed = description.codec.encode(
                    generation,
                    part.rows,
                    (&bytes, true),
                    &mut agent,
                    &mut work,
                );
                self.sign.push(Shared(work, rows));
                packets
                    .rows
                    .extend(signed.pieces.into_iter().take(rows).map(|it| (generation, it)));
                packets.material.extend(signed.material.map(|it| (generation, position, it)));
            }
            if packets.rows.len() >= description.defence.batch {
                break;
            }
        }
        packets
    }

    /// Reads, keeps and decodes the first generation.
    fn store(&mut self, protocol: &Protocol, packets: &Packets) {
        let description = &*protocol.description;
        let first = || packets.rows.iter().filter(|row| row.0 == 0).map(|row| &row.1);
        let (layout, mut buffer) =
            (&description.layout, Buffer::new(&*description.codec, description.padding(0)));
        let padding = vec![0; layout.signature_bytes + layout.accountability_bytes];
        self.read.push(Shared::of(first().count(), |meter| {
            for piece in first() {
                let header = Header::new(Kind::Data, 0, 0);
                let message =
                    layout.write(header, &piece.content, padding.clone(), &mut Meter::new());
                description.read(0, 0, &message, meter);
                buffer.insert(piece.clone(), None, meter).ok();
            }
        }));
        if buffer.is_full() {
            let mut agent = protocol.model.0.agent(description.network.sinks[0], stream());
            self.decode.push(Shared::of(buffer.gained(), |meter| {
                buffer.decode(&*description.codec, 0, &mut agent, meter);
            }));
        }
    }

    /// Sends the packets from one node to another, which verifies them. `None` if it cannot.
    fn pass(
        &mut self,
        protocol: &Protocol,
        packets: &mut Packets,
        [from, to]: [usize; 2],
        is_first: bool,
    ) -> Option<Hop> {
        let description = &*protocol.description;
        let owner = |generation: u32, at: usize| {
            let session = description.session(generation);
            let own = packets.rows[..at].iter().rev().take_while(|row| row.0 == generation).count();
            session.get(own / description.live(generation)).map_or(from, |source| source.0)
        };
        let sender =
            |(at, row): (usize, &(u32, Piece))| if is_first { owner(row.0, at) } else { from };
        let senders: Vec<usize> = packets.rows.iter().enumerate().map(sender).collect();
        let mut agents = BTreeMap::new();
        let mut seal = |meter: &mut Meter| -> Option<Vec<Vec<u8>>> {
            let one = |((generation, piece), &from): (&(u32, Piece), &usize)| {
                let agent =
                    agents.entry(from).or_insert_with(|| protocol.model.0.agent(from, stream()));
                agent.seal(
                    piece.content.message(*generation, piece.slot),
                    &piece.signature,
                    to,
                    meter,
                )
            };
            packets.rows.iter().zip(&senders).map(one).collect()
        };
        // Every step is done once unmetered, which leaves out what a node works out only once.
        let encodings = seal(&mut Meter::new())?;
        let seal = Shared::of(encodings.len(), |meter| drop(seal(meter)));
        self.signature_bytes =
            encodings.iter().map(Vec::len).fold(self.signature_bytes, usize::min);

        let mut agent = protocol.model.0.agent(to, stream());
        let sealed = packets.rows.iter().zip(senders).zip(&encodings);
        let sealed = Vec::from_iter(sealed.map(|(((generation, piece), from), bytes)| Sealed {
            message: piece.content.message(*generation, piece.slot),
            from,
            bytes,
        }));
        let opened: Result<Vec<_>, _> =
            agent.open_all(&sealed, &mut Meter::new()).into_iter().collect();
        let most = sealed.len().min(description.defence.batch);
        let sizes = batch_sizes(most, packets.rows.iter().filter(|row| row.0 == 0).count());
        let open =
            |&size: &usize| Shared::of(size, |meter| drop(agent.open_all(&sealed[..size], meter)));
        let open = sizes.iter().map(open).collect();
        packets.rows.iter_mut().zip(opened.ok()?).for_each(|(row, it)| row.1.signature = it);
        Some(verify(&mut agent, packets, &sizes, seal, open))
    }

    /// What a node's CPU spends on each bit, with packets of so many `bits`.
    fn price(&self, description: &Description, cpu: &Cpu, place: Place, bits: usize) -> CpuCost {
        let best = |ways: &[Shared]| least(ways.iter().map(|way| way.seconds(cpu)));
        // A signature can grow on its way, and no packet gets here in fewer hops than the depth.
        // The last hop alone will not do for a relay, as it may take a sink's keys.
        let last = self.hops.len().saturating_sub(if place.is_sink { 1 } else { 2 });
        let choices = if place.is_first { 1 } else { usize::MAX };
        let hops = self.hops.iter().skip(place.depth.saturating_sub(1).min(last));
        let verified = if place.is_sink { 1.0 } else { description.defence.verify_probability };
        let intakes = hops.take(choices).flatten().filter(|hop| hop.is_checked || !place.is_sink);
        let verify = least(intakes.map(|hop| hop.seconds(cpu, verified)));
        let decode = if place.is_sink { best(&self.decode) } else { 0.0 };
        let seal_from = |depth: usize, most: usize| {
            let hops = self.hops.iter().skip(depth.min(self.hops.len().saturating_sub(1)));
            least(hops.take(most).flatten().map(|hop| hop.seal.seconds(cpu)))
        };
        // A source pays for sealing on every link only as far as a relay does too.
        let seal = seal_from(place.depth, if place.depth == 0 { usize::MAX } else { choices });
        let first_seal = seal_from(0, 1);
        let handling = Shared::of(1, |meter| description.count_handling(1, meter)).seconds(cpu);
        let per_bit = 1.0 / (bits * cpu.cores) as f64;
        let mut cost = CpuCost::default();
        cost.originate = per_bit * (best(&self.sign) + (first_seal - seal).max(0.0));
        let intake = best(&self.read) + verify + best(&self.sender_verify) + decode;
        cost.receive = per_bit * (intake + handling);
        cost.send = per_bit * (seal + self.sender_sign.seconds(cpu) + handling);
        cost
    }
}

fn verify(
    agent: &mut Agent,
    packets: &Packets,
    sizes: &BTreeSet<usize>,
    seal: Shared,
    open: Vec<Shared>,
) -> Hop {
    let claims = Vec::from_iter(packets.rows.iter().map(|(at, piece)| piece.claim(*at, 0)));
    let check = |agent: &mut Agent, claims: &[Claim], meter: &mut Meter| {
        for (generation, position, bytes) in &packets.material {
            agent.admit(*generation, *position, bytes, meter);
        }
        agent.verify(claims, meter)
    };
    let verdicts = check(agent, &claims, &mut Meter::new());
    packets.rows.iter().for_each(|row| agent.forget(row.0));
    let [cold, warm] =
        [(); 2].map(|()| Shared::of(claims.len(), |meter| drop(check(agent, &claims, meter))));
    let batch =
        |&size: &usize| Shared::of(size, |meter| drop(agent.verify(&claims[..size], meter)));
    let is_checked = verdicts.iter().all(|&verdict| verdict == Verdict::Valid);
    Hop { seal, open, cold, warm, batches: sizes.iter().map(batch).collect(), is_checked }
}

/// One packet, and the largest batches with and without a broken generation.
fn batch_sizes(most: usize, generation: usize) -> BTreeSet<usize> {
    let whole = most - most % generation.max(1);
    [1, generation, whole, most].into_iter().filter(|size| (1..=most).contains(size)).collect()
}

/// By node, the fewest links between a source and it, up to [`MOST_HOPS`].
fn depths(description: &Description) -> Vec<usize> {
    let network = &description.network;
    let mut depths = vec![if network.is_complete() { 1 } else { MOST_HOPS }; network.nodes.len()];
    network.sources.iter().for_each(|&source| depths[source] = 0);
    for depth in 1..MOST_HOPS {
        for arc in network.data_arcs() {
            if depths[network.tail(arc)] == depth - 1 {
                depths[network.head(arc)] = depths[network.head(arc)].min(depth);
            }
        }
    }
    depths
}

/// Routes from the first source over each kind of node whose keys or signatures can differ: a
/// source's neighbour, nodes further out, another source, and a sink. Keys do not ask for links.
fn routes(description: &Description, depths: &[usize]) -> Vec<Vec<usize>> {
    let (network, nodes) = (&description.network, 0..depths.len());
    let is_sink = |node: usize| description.sink_position(node).is_some();
    let next = nodes.clone().filter(|&node| depths[node] == 1).min_by_key(|&node| is_sink(node));
    let sink = network.sinks.iter().copied().rfind(|&sink| Some(sink) != next);
    let is_free = |&node: &usize| depths[node] > 0 && ![next, sink].contains(&Some(node));
    let mut beyond = Vec::from_iter(nodes.filter(is_free));
    beyond.sort_by_key(|&node| (is_sink(node), depths[node] == 1));
    beyond.truncate(depths.iter().copied().max().unwrap_or(0));
    let source = network.sources[0];
    let outwards = [source].into_iter().chain(next).chain(beyond).chain(sink).collect();

    let is_between_sources = |&arc: &usize| {
        let (tail, head) = (network.tail(arc), network.head(arc));
        depths[tail] == 0 && depths[head] == 0 && head != source
    };
    let other = network.data_arcs().find(is_between_sources).map(|arc| network.head(arc));
    let across = other.map(|other| vec![source, other, network.sinks[0]]);
    [outwards].into_iter().chain(across).collect()
}

fn stream() -> Stream {
    Stream::new(0, "rehearsal", 0)
}
