//! Makes a node's own reports, and passes others' on, each once.

use std::collections::BTreeMap;

use super::epoch::Epoch;
use super::report::{Complaint, Report};
use crate::strategy::context::Context;
use crate::strategy::message::Message;
use crate::{Event, SimTime};

#[derive(Default)]
pub(super) struct Reporter {
    /// By author and arc, the last report's serial, and until when no other is passed on.
    seen: BTreeMap<(usize, u32), (u32, SimTime)>,
    serial: u32,
    /// By port, the arc that the node has complained of, and when.
    accused: BTreeMap<usize, (u32, SimTime)>,
}

impl Reporter {
    pub(super) fn next_serial(&mut self) -> u32 {
        self.serial += 1;
        self.serial
    }

    /// A new plan gives everybody something new to say.
    pub(super) fn begin_epoch(&mut self) {
        self.seen.values_mut().for_each(|seen| seen.1 = SimTime::ZERO);
    }

    pub(super) fn complain(
        &mut self,
        context: &mut Context,
        port: usize,
        complaint: Complaint,
    ) -> Report {
        context.events.push_back(Event::Suspicion { port, suspect: true });
        self.accused.insert(port, (complaint.arc, context.now));
        context.links.ports[port].is_missed = true;
        let report = Report::Complaint { serial: self.next_serial(), complaint };
        report.publish(context);
        report
    }

    /// A neighbour that the node has complained of is heard. If that took long, it had been down.
    pub(super) fn heard(
        &mut self,
        context: &mut Context,
        epoch: &Epoch,
        port: usize,
    ) -> Option<Report> {
        let (arc, at) = self.accused.remove(&port)?;
        let usual = epoch.timing.hearing.max(context.links.ports[port].round_trip() * 4);
        (context.now - at > usual).then(|| {
            context.events.push_back(Event::Suspicion { port, suspect: false });
            let report = Report::Recovery { serial: self.next_serial(), arc };
            report.publish(context);
            report
        })
    }

    /// Answers a complaint that `author` has made of this node, if the link shows no cause for it.
    pub(super) fn deny(
        &mut self,
        context: &mut Context,
        epoch: &Epoch,
        author: usize,
        arc: u32,
    ) -> Option<Report> {
        let port = context
            .description
            .port(context.node, arc as usize)
            .filter(|_| author != context.node)?;
        context.links.ports[port].is_sound(context.now, epoch.timing.due).then(|| {
            let report = Report::Denial { serial: self.next_serial(), arc };
            report.publish(context);
            report
        })
    }

    /// A neighbour's report with its author, if it is news. It has then been passed on.
    pub(super) fn take(
        &mut self,
        context: &mut Context,
        epoch: &Epoch,
        port: usize,
        message: &Message,
    ) -> Option<(usize, Report)> {
        let (author, report) = Report::open(context, message).filter(|it| it.0 != context.node)?;
        let now = context.now;
        // An honest node has no reason to speak of one arc more often.
        let mut is_fresh = |serial: u32, arc: u32| {
            let (last, until) = self.seen.entry((author, arc)).or_default();
            let is_fresh = serial > *last && now >= *until;
            if is_fresh {
                (*last, *until) = (serial, now + epoch.timing.hearing / 2);
            }
            is_fresh
        };
        let is_news = match report {
            Report::Notice(ref notice) => notice.epoch > epoch.number,
            Report::Complaint { serial, complaint } => {
                complaint.epoch >= epoch.number && is_fresh(serial, complaint.arc)
            }
            Report::Recovery { serial, arc } | Report::Denial { serial, arc } => {
                is_fresh(serial, arc)
            }
        };
        is_news.then(|| message.spread(context, Some(port))).map(|()| (author, report))
    }
}
