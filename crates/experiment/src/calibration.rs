//! Measures this machine's whole profile: the arithmetic, and the handling of packets and
//! signatures around it.

use std::{hint::black_box, sync::Arc};

use morpho_coding::{Op, Stream};
use morpho_curve::{Chore, Pace, Profile};
use morpho_engine::{Run, Simulation};
use morpho_node::{Cpu, Protocol, Setup};
use morpho_schemes::{Registry, bench::SignatureChore};
use morpho_topology::{Link, Network};
use tracing::subscriber::{NoSubscriber, with_default};

use crate::Error;

const FILE_BYTES: usize = 1_000_000;
/// Picoseconds that handling is charged while it is counted.
const TOKEN: u64 = 1_000_000;

/// What goes with a profile that was measured for one transfer.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Measurement {
    /// The pace for which its prices hold.
    pub(crate) pace: Pace,
    /// What a trial of the transfer multiplied them by.
    pub(crate) trial_factor: Option<f64>,
}

/// Times every metered operation on the calling thread, which takes some seconds. `progress` gets
/// the steps done and in all. It must not be called from an async task.
pub fn calibrate(progress: impl FnMut(usize, usize)) -> Result<Profile, Error> {
    Ok(calibrate_for(None, progress)?.0)
}

/// The same, and more quickly if it is `only_for` a transfer with these operations. It also
/// gives the pace for which the prices hold.
pub(crate) fn calibrate_for(
    only_for: Option<&[Op]>,
    progress: impl FnMut(usize, usize),
) -> Result<(Profile, Pace), Error> {
    // The log is for the user's transfer.
    with_default(NoSubscriber::new(), || {
        let (mut packets, mut signatures) =
            (PacketChore::new(&Profile::reference())).zip(SignatureChore::new()).ok_or_else(
                || Error::failed("cannot set up the transfer that measures this machine"),
            )?;
        Ok(morpho_curve::calibrate_with(only_for, &mut [&mut packets, &mut signatures], progress))
    })
}

/// An unsigned, coded transfer. The simulator's own work on each packet stays in, as a node on
/// sockets has a driver that does the same.
struct PacketChore(Simulation);

impl PacketChore {
    fn new(profile: &Profile) -> Option<Self> {
        // Mixed packets take more handling than rows do, so some links must carry them.
        let butterfly = [("s", "a"), ("s", "b"), ("a", "t"), ("b", "u"), ("a", "c"), ("b", "c")];
        let mixed_and_not =
            [("c", "d"), ("d", "t"), ("d", "u"), ("s", "e"), ("e", "t"), ("e", "u")];
        let (pairs, link) = ([butterfly, mixed_and_not].concat(), Link::default());
        let network = Network::from_pairs(&pairs, true, &link, &["s"], &["t", "u"]).ok()?;
        let mut file = vec![0; FILE_BYTES];
        Stream::new(0, "calibration", 0).fill(&mut file);
        let mut profile = profile.clone();
        profile.set_price(Op::PacketHandling, TOKEN);
        let (cpu, scheme) = (Cpu::new(profile.into()), Registry::builtin().get("none")?);
        let protocol = Protocol::new(Setup::new(network, vec![file.into()], &cpu, scheme)).ok()?;
        Some(Self(Simulation::new(Arc::new(protocol))))
    }

    fn transfer(&self) -> Option<Run> {
        self.0.run(&mut ()).ok()
    }
}

impl Chore for PacketChore {
    fn run(&mut self) {
        black_box(self.transfer());
    }

    /// Links are the limit, so under another profile the transfer does the same work.
    fn tally(&mut self, profile: &Profile) -> (Op, u64, u64) {
        let nodes = Self::new(profile).and_then(|it| it.transfer()).map(|run| run.nodes);
        let (mut count, mut priced) = (0, 0);
        for ((_, op), picos) in nodes.into_iter().flatten().flat_map(|node| node.cpu_picos) {
            match op {
                Op::PacketHandling => count += picos as u64 / TOKEN,
                _ => priced += picos as u64,
            }
        }
        (Op::PacketHandling, count, priced)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_timed_transfer_handles_each_packet_at_both_ends_of_its_link() {
        let mut chore = PacketChore::new(&Profile::reference()).unwrap();
        let nodes = chore.transfer().unwrap().nodes;
        let hops: u64 = nodes.iter().flat_map(|it| &it.links).map(|it| it.data.packets).sum();
        let (_, count, priced) = chore.tally(&Profile::portable());
        assert!(hops > 1000 && count.abs_diff(2 * hops) < hops / 20, "{count} for {hops}");
        assert!(priced > 0);
    }
}
