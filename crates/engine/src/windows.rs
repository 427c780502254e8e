//! A schedule in which all hosts that are due within the least lookahead run, and then wait for
//! each other. Turns are long and cheap.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use morpho_node::{Protocol, SimDuration, SimTime};

use crate::lookahead;
use crate::mailbox::Mailbox;
use crate::wavefront::Wavefront;

/// Holds hosts' next events, and times that no longer are.
type Agenda = BinaryHeap<Reverse<(SimTime, usize)>>;

pub(crate) struct Windows {
    least: SimDuration,
    into_each: Vec<SimDuration>,
    /// Where every link joins two sides, as in a star or a line, they overtake each other in turn.
    /// That makes turns twice as long.
    sides: Option<Vec<bool>>,
    /// One for each side.
    agendas: [Agenda; 2],
    /// With one, the hosts take their turns one at a time, in its order.
    wavefront: Option<Wavefront>,
}

impl Windows {
    pub(crate) fn new(protocol: &Protocol, threads: usize) -> Self {
        let (network, levels) = (protocol.network(), lookahead::levels(protocol));
        let least = lookahead::least(network);
        let wavefront = Wavefront::new(&levels, least).filter(|_| threads <= 1);
        Self {
            least,
            into_each: lookahead::into_each(network),
            sides: lookahead::sides(network, &levels).filter(|_| wavefront.is_none()),
            agendas: Default::default(),
            wavefront,
        }
    }

    /// Notes that a host's next event has moved.
    pub(crate) fn expect(&mut self, node: usize, at: SimTime) {
        if !self.wavefront.as_mut().is_some_and(|wavefront| wavefront.take(node, at)) {
            let side = self.sides.as_ref().is_some_and(|sides| sides[node]);
            self.agendas[usize::from(side)].push(Reverse((at, node)));
        }
    }

    /// Between rounds, the first event of any host.
    pub(crate) fn next_event(&mut self, mailboxes: &[Mailbox]) -> SimTime {
        let [one, other] = self.starts(mailboxes);
        one.min(other)
    }

    fn starts(&mut self, mailboxes: &[Mailbox]) -> [SimTime; 2] {
        let start = |agenda| first_due(agenda, mailboxes).map_or(SimTime::NEVER, |due| due.0);
        self.agendas.each_mut().map(start)
    }

    /// When no host is busy, calls the next ones that are due in the round. Says how many.
    pub(crate) fn call(&mut self, mailboxes: &mut [Mailbox], round_end: SimTime) -> usize {
        if self.wavefront.is_some() {
            let Some((node, start)) = self.next_in_wave(mailboxes, round_end) else { return 0 };
            mailboxes[node].call((start + self.into_each[node]).min(round_end));
            return 1;
        }
        let starts = self.starts(mailboxes);
        let side = usize::from(starts[1] < starts[0]);
        // Before this, no neighbour of the side's hosts sends anything.
        let start = match self.sides {
            Some(_) => starts[1 - side].min(starts[side] + self.least),
            None => starts[side],
        };
        let (end, agenda) = ((start + self.least).min(round_end), &mut self.agendas[side]);
        let mut called = 0;
        while let Some((_, node)) = first_due(agenda, mailboxes).filter(|due| due.0 < end) {
            mailboxes[node].call((start + self.into_each[node]).min(round_end));
            called += 1;
        }
        called
    }

    fn next_in_wave(
        &mut self,
        mailboxes: &[Mailbox],
        round_end: SimTime,
    ) -> Option<(usize, SimTime)> {
        let (wavefront, [agenda, _]) = (self.wavefront.as_mut()?, &mut self.agendas);
        let holds = |node: usize, at| mailboxes[node].next_event == at;
        wavefront.next(holds).or_else(|| {
            let (start, _) = first_due(agenda, mailboxes).filter(|due| due.0 < round_end)?;
            wavefront.begin(start, round_end);
            while let Some((at, node)) = first_due(agenda, mailboxes)
                && wavefront.take(node, at)
            {
                agenda.pop();
            }
            wavefront.next(holds)
        })
    }
}

/// The agenda's first entry that still holds.
fn first_due(agenda: &mut Agenda, mailboxes: &[Mailbox]) -> Option<(SimTime, usize)> {
    while let Some(&Reverse((at, node))) = agenda.peek() {
        if mailboxes[node].next_event == at {
            return Some((at, node));
        }
        agenda.pop();
    }
    None
}
