//! Moves one host along with the wall clock.

use std::collections::BTreeMap;
use std::io;
use std::time::{Duration, Instant};

use morpho_coding::Stream;
use morpho_node::{Header, Observer, SimDuration, SimTime};

use super::clock::{self, Clock};
use super::handshake::{Handshake, Status};
use super::socket::{Datagram, Wire};
use super::station::Station;
use super::stopwatch::Stopwatch;
use crate::host::{Host, Turn};
use crate::inbox::Delivery;
use crate::ledger::Ledger;
use crate::outage::Outages;
use crate::{Run, Stop};

/// The time between a node's status datagrams when it has no news.
const HEARTBEAT: Duration = Duration::from_millis(100);
/// How long a node stays after the end for a neighbour that may not have heard of it.
const LINGER: Duration = Duration::from_secs(1);
/// Added to the simulator's stall time, as a machine may pause a process.
const STALL_SLACK: Duration = Duration::from_secs(2);

pub(super) struct Driver<'a> {
    station: &'a Station,
    ports: BTreeMap<usize, Vec<usize>>,
    wire: Wire<'a>,
    host: Host,
    turn: Turn,
    handshake: Handshake,
    next_heartbeat: Instant,
    /// The oldest packet that the host has not had yet.
    pending: Option<Datagram>,
    packets_taken: u64,
    /// The host's time, which trails the clock.
    now: SimTime,
    stopwatch: Stopwatch,
}

impl<'a> Driver<'a> {
    pub(super) fn new(
        station: &'a Station,
        ports: BTreeMap<usize, Vec<usize>>,
        wire: Wire<'a>,
    ) -> io::Result<Self> {
        let Station { transfer, node, fingerprint, .. } = station;
        let mut key = [0; 32];
        getrandom::fill(&mut key).map_err(|error| {
            io::Error::other(format!("the system gave no randomness for batch weights: {error}"))
        })?;
        let (protocol, outages) = (&transfer.protocol, Outages::new(&transfer.changes).into());
        let weights = Stream::from_key(key);
        let mut host = Host::new(protocol, *node, weights, &outages, transfer.keep_decoded, false);
        host.observer.iter_mut().for_each(Observer::judge_arrivals);
        Ok(Self {
            station,
            ports,
            wire,
            host,
            turn: Turn::default(),
            handshake: Handshake::new(transfer, *node, *fingerprint),
            next_heartbeat: clock::now(),
            pending: None,
            packets_taken: 0,
            now: SimTime::ZERO,
            stopwatch: Stopwatch::new(protocol.cpu(*node).slowdown, station.pace)?,
        })
    }

    /// Gives the run, and the stopwatch that timed its jobs.
    pub(super) fn run(mut self, progress: &mut dyn FnMut(f64)) -> io::Result<(Run, Stopwatch)> {
        let _node = self.host.span.clone().entered();
        let clock = self.meet()?;
        progress(0.0);
        let stop = self.transfer(clock, progress)?;
        let ended_at = clock.now();
        if stop == Stop::Finished {
            self.linger()?;
        } else {
            self.host.node.log_backlog();
        }
        let protocol = &self.station.transfer.protocol;
        let blank = |node| Ledger::new(protocol.clone(), node, false).close().0;
        let mut nodes: Vec<_> = (0..protocol.network().nodes.len()).map(blank).collect();
        nodes[self.station.node] = self.host.ledger.close().0;
        Ok((Run { stop, ended_at, digest: [0; 32], nodes, timeline: None }, self.stopwatch))
    }

    /// Waits for all nodes, and then for the start.
    fn meet(&mut self) -> io::Result<Clock> {
        let began = clock::now();
        loop {
            self.speak();
            let start = self.handshake.start();
            match start {
                Some(start) if start <= clock::now() || self.pending.is_some() => {
                    std::thread::sleep(start.saturating_duration_since(clock::now()));
                    return Ok(Clock { start });
                }
                None if clock::now() - began > self.station.patience => return Err(self.alone()),
                // A node that joins late has no use for what was sent before it knew the time.
                _ => self.pending = None,
            }
            self.listen(start)?;
        }
    }

    fn alone(&self) -> io::Error {
        let describe =
            |peer: usize| format!("{} at {}", self.station.name(peer), self.station.peers[&peer]);
        let silent: Vec<String> = self.handshake.silent_neighbours().map(describe).collect();
        let waited = self.station.patience;
        let cause = match &silent[..] {
            [] => {
                format!("its neighbours are up, but some node beyond them is not after {waited:?}")
            }
            _ => format!("nothing came from {} in {waited:?}", silent.join(", ")),
        };
        io::Error::new(io::ErrorKind::TimedOut, cause)
    }

    fn transfer(&mut self, clock: Clock, progress: &mut dyn FnMut(f64)) -> io::Result<Stop> {
        let transfer = &self.station.transfer;
        let protocol = &transfer.protocol;
        let slack = STALL_SLACK + HEARTBEAT * self.handshake.reach.into();
        let patience = protocol.stall_time() + SimDuration::from_nanos(clock::nanos(slack));
        let returns = transfer.changes.iter().filter(|change| change.up);
        // Idle nodes speak ever more rarely, so after a long outage they need longer to notice.
        returns
            .for_each(|change| self.handshake.progressed(change.at + (change.at - SimTime::ZERO)));
        let full_rank =
            f64::from(protocol.generations()) * protocol.settings().generation_size as f64;
        let mut rank = 0;
        loop {
            self.speak();
            if self.handshake.is_over() {
                return Ok(Stop::Finished);
            } else if clock.now() >= transfer.time_limit {
                return Ok(Stop::TimeLimit);
            } else if clock.now() > self.handshake.last_progress() + patience {
                return Ok(Stop::Stalled);
            }
            let due = self.host.next_event();
            if self.pending.is_none() {
                self.listen(clock.instant_of(due.min(transfer.time_limit)))?;
            }
            let arrival = self.pending.as_ref().map(|packet| clock.time_of(packet.at));
            let next = arrival.map_or(due, |arrival| arrival.min(due)).max(self.now);
            if next > clock.now() || next >= transfer.time_limit {
                continue;
            }
            self.advance(clock, next);
            self.handshake.progressed(self.host.ledger.last_progress);
            let Some(receipt) = &self.host.ledger.tally.receipt else { continue };
            if receipt.finished_at.is_some() {
                self.handshake.finished(self.station.node);
            }
            if receipt.rank > rank {
                rank = receipt.rank;
                progress(rank as f64 / full_rank);
            }
        }
    }

    /// Lets the host handle one instant, which may lie in the past, and do the jobs that it starts.
    fn advance(&mut self, clock: Clock, now: SimTime) {
        self.now = now;
        if let Some(packet) = self.pending.take_if(|packet| clock.time_of(packet.at) <= now) {
            // What has no readable header is put down to the first link from its sender.
            let ports = &self.ports[&packet.from];
            let parallel = Header::decode(&packet.bytes).map_or(0, |header| header.parallel);
            let port = *ports.get(usize::from(parallel)).unwrap_or(&ports[0]);
            let (number, node) = (self.packets_taken, self.station.node);
            self.turn.mail.push(Delivery::real(now, number, node, port, packet.bytes));
            self.packets_taken += 1;
        }
        self.host.step(now, &mut self.turn);
        self.post(clock);

        let mut is_working = true;
        while is_working {
            let lap = self.stopwatch.start();
            let ends = || self.stopwatch.stop(lap, now, clock.now());
            is_working = self.host.work(&mut self.turn, ends);
            self.post(clock);
        }
    }

    fn post(&mut self, clock: Clock) {
        for Delivery { at, to, packet, .. } in self.turn.mail.drain(..) {
            if let Some(due) = clock.instant_of(at) {
                self.wire.send_at(due, self.station.peers[&(to as usize)], packet.to_vec());
            }
        }
    }

    fn linger(&mut self) -> io::Result<()> {
        let until = clock::now() + LINGER;
        while !self.handshake.neighbours_know_it_is_over() && clock::now() < until {
            self.listen(Some(until))?;
            self.speak();
        }
        Ok(())
    }

    /// Takes in statuses until a packet comes, there is something to say or `deadline` passes.
    fn listen(&mut self, deadline: Option<Instant>) -> io::Result<()> {
        let deadline = deadline.map_or(self.next_heartbeat, |at| at.min(self.next_heartbeat));
        while let Some(datagram) = self.wire.receive(deadline)? {
            match Status::decode(&datagram.bytes) {
                None => {
                    self.pending = Some(datagram);
                    break;
                }
                Some(status) if status.fingerprint == self.station.fingerprint => {
                    self.handshake.hear(datagram.at, datagram.from, status);
                }
                Some(_) if self.handshake.start().is_some() => {}
                Some(_) => {
                    // So that the neighbour, too, stops with the cause.
                    self.handshake.has_news = true;
                    self.speak();
                    let name = self.station.name(datagram.from);
                    let cause = format!("{name} runs another scenario, input file or version");
                    return Err(io::Error::new(io::ErrorKind::InvalidData, cause));
                }
            }
            if self.handshake.has_news || clock::now() >= self.next_heartbeat {
                break;
            }
        }
        Ok(())
    }

    fn speak(&mut self) {
        if std::mem::take(&mut self.handshake.has_news) || clock::now() >= self.next_heartbeat {
            for peer in self.ports.keys() {
                let status = self.handshake.status(clock::now());
                self.wire.send_now(self.station.peers[peer], &status.encode());
            }
            self.next_heartbeat = clock::now() + HEARTBEAT;
        }
    }
}
