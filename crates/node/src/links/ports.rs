//! A node's ports, and which of them may have anything to send.

use std::collections::BTreeMap;
use std::ops::{ControlFlow, Deref, Index, IndexMut};
use std::sync::Arc;

use super::port::Port;
use crate::{Description, SimTime};

/// Stands for a time that must be worked out again.
const STALE: SimTime = SimTime::ZERO;

/// On a complete network a port exists from its first use, until it has nothing to remember.
struct OnDemand {
    description: Arc<Description>,
    node: usize,
    /// By port, its place among those that exist.
    places: BTreeMap<usize, usize>,
    free: Vec<usize>,
    /// Where numbering goes on, so that no number is used twice for one peer.
    last_sent: u32,
    /// What a port that does not exist looks like, but for its peer.
    unused: Port,
}

/// Sixty-four ports.
#[derive(Clone, Copy, Default)]
struct Group {
    /// A bit for each, set when it may have been changed and cleared when it is found idle.
    awake: u64,
    /// When the first can next send.
    earliest: SimTime,
}

/// Indexed by port. As a slice, it has the ports that exist.
pub(crate) struct Ports {
    existing: Vec<Port>,
    groups: Vec<Group>,
    /// When each can next send, so that finding the first need not read them all.
    ready: Vec<SimTime>,
    /// The same for them all.
    earliest: SimTime,
    on_demand: Option<Box<OnDemand>>,
}

impl Ports {
    pub(super) fn new(description: &Arc<Description>, node: usize) -> Self {
        let mut parallels = BTreeMap::new();
        let port = |(port, &arc): (usize, &usize)| {
            let earlier =
                parallels.entry(description.network.head(arc)).and_modify(|count| *count += 1);
            Port::new(description, port, arc, *earlier.or_insert(0usize) as u8)
        };
        let existing: Vec<Port> = description.ports(node).iter().enumerate().map(port).collect();
        let on_demand = description.network.is_complete().then(|| {
            let peer = usize::from(node == 0);
            let unused =
                Port::new(description, peer, description.network.arc_between(node, peer), 0);
            let (description, (places, free)) = (description.clone(), Default::default());
            Box::new(OnDemand { description, node, places, free, last_sent: 0, unused })
        });
        let groups = vec![Group::default(); existing.len().div_ceil(64)];
        Self { groups, ready: vec![STALE; existing.len()], earliest: STALE, existing, on_demand }
    }

    pub(super) fn are_on_demand(&self) -> bool {
        self.on_demand.is_some()
    }

    /// Whether data can leave by any of them.
    #[inline]
    pub(crate) fn send_data(&self) -> bool {
        self.are_on_demand() || self.existing.iter().any(|port| port.sends_data)
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = &mut Port> {
        self.wake_all();
        self.existing.iter_mut()
    }

    #[inline]
    pub(super) fn wake_all(&mut self) {
        self.ready.fill(STALE);
        self.earliest = STALE;
        for (group, ports) in self.groups.iter_mut().zip(self.existing.chunks(64)) {
            *group = Group { awake: u64::MAX >> (64 - ports.len()), earliest: STALE };
        }
    }

    /// Those that may have anything to send, now or later.
    #[inline]
    pub(super) fn awake(&self) -> impl Iterator<Item = &Port> {
        self.awake_places().map(|place| &self.existing[place])
    }

    /// When the first can next send, if the node makes up no traffic, or `floor` if that is later.
    #[inline]
    pub(super) fn first_ready(&self, floor: SimTime) -> SimTime {
        if self.earliest == STALE { self.find_first(floor) } else { self.earliest.max(floor) }
    }

    /// A time before which none can send, if the node makes up no traffic.
    #[inline]
    pub(super) fn quiet_until(&self) -> SimTime {
        self.earliest
    }

    fn find_first(&self, floor: SimTime) -> SimTime {
        let mut first = SimTime::NEVER;
        for (at, &Group { awake: mut word, earliest }) in self.groups.iter().enumerate() {
            if earliest != STALE {
                (first, word) = (first.min(earliest), 0);
            }
            while word != 0 && first > floor {
                let place = at * 64 + word.trailing_zeros() as usize;
                word &= word - 1;
                first = first.min(match self.ready[place] {
                    STALE => self.existing[place].ready_at(SimTime::NEVER),
                    known => known,
                });
            }
        }
        first.max(floor)
    }

    #[inline]
    fn awake_places(&self) -> impl Iterator<Item = usize> {
        let (mut at, mut word) = (0, 0u64);
        std::iter::from_fn(move || {
            while word == 0 {
                word = self.groups.get(at)?.awake;
                at += 1;
            }
            let place = (at - 1) * 64 + word.trailing_zeros() as usize;
            word &= word - 1;
            Some(place)
        })
    }

    /// Shows `visit` each port that can send now, until it has had enough. Those found idle are
    /// left alone from now on.
    #[inline(always)]
    pub(super) fn visit_ready(
        &mut self,
        now: SimTime,
        extra_from: SimTime,
        mut visit: impl FnMut(&Port) -> ControlFlow<()>,
    ) {
        if extra_from < SimTime::NEVER {
            self.wake_all();
        }
        let (remembers, mut earliest) = (extra_from == SimTime::NEVER, SimTime::NEVER);
        for (at, group) in self.groups.iter_mut().enumerate() {
            if group.earliest <= now {
                let (mut rest, mut first) = (group.awake, SimTime::NEVER);
                while rest != 0 {
                    let (place, bit) =
                        (at * 64 + rest.trailing_zeros() as usize, rest & rest.wrapping_neg());
                    rest ^= bit;
                    let (port, known) = (&mut self.existing[place], &mut self.ready[place]);
                    let ready_at = if *known == STALE { port.ready_at(extra_from) } else { *known };
                    *known = if remembers { ready_at } else { STALE };
                    if ready_at <= now && visit(port).is_break() {
                        return;
                    } else if ready_at < SimTime::NEVER {
                        first = first.min(ready_at);
                    } else if self.on_demand.as_mut().is_none_or(|it| it.release(now, place, port))
                    {
                        group.awake ^= bit;
                    } else {
                        first = STALE;
                    }
                }
                group.earliest = if remembers { first } else { STALE };
            }
            earliest = earliest.min(group.earliest);
        }
        self.earliest = earliest;
    }

    /// A port, for a change that does not alter when it can next send.
    #[inline(always)]
    pub(super) fn quietly(&mut self, port: usize) -> &mut Port {
        if self.on_demand.is_some() { self.wake(port) } else { &mut self.existing[port] }
    }

    /// A port, which is looked at again before anything is sent.
    #[inline(never)]
    pub(super) fn wake(&mut self, port: usize) -> &mut Port {
        &mut self[port]
    }

    #[inline(never)]
    fn place_on_demand(&mut self, port: usize) -> usize {
        let Some(pool) = &mut self.on_demand else { return port };
        let place = pool.place(port, &mut self.existing);
        self.groups.resize(self.existing.len().div_ceil(64), Group::default());
        self.ready.resize(self.existing.len(), STALE);
        place
    }
}

impl OnDemand {
    fn place(&mut self, port: usize, existing: &mut Vec<Port>) -> usize {
        *self.places.entry(port).or_insert_with(|| {
            let arc = self.description.network.arc_between(self.node, port);
            let mut new = Port::new(&self.description, port, arc, 0);
            new.last_sent = self.last_sent;
            let Some(place) = self.free.pop() else {
                existing.push(new);
                return existing.len() - 1;
            };
            existing[place] = new;
            place
        })
    }

    /// Frees an idle port if it has nothing to remember. Says whether there is no need to try again.
    fn release(&mut self, now: SimTime, place: usize, port: &mut Port) -> bool {
        let is_paced = port.paced_until > now || port.free_at > now;
        if port.is_closed || port.has_memory() {
            return true;
        } else if !is_paced {
            self.places.remove(&port.number);
            self.free.push(place);
            self.last_sent = self.last_sent.max(port.last_sent);
            port.is_closed = true;
        }
        !is_paced
    }
}

impl Deref for Ports {
    type Target = [Port];

    #[inline]
    fn deref(&self) -> &[Port] {
        &self.existing
    }
}

impl Index<usize> for Ports {
    type Output = Port;

    #[inline]
    fn index(&self, port: usize) -> &Port {
        match &self.on_demand {
            None => &self.existing[port],
            Some(pool) => {
                pool.places.get(&port).map_or(&pool.unused, |&place| &self.existing[place])
            }
        }
    }
}

impl IndexMut<usize> for Ports {
    #[inline(always)]
    fn index_mut(&mut self, port: usize) -> &mut Port {
        let place = if self.on_demand.is_some() { self.place_on_demand(port) } else { port };
        let group = &mut self.groups[place / 64];
        group.awake |= 1 << (place % 64);
        (self.ready[place], group.earliest, self.earliest) = (STALE, STALE, STALE);
        &mut self.existing[place]
    }
}
