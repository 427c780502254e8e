//! A source or a sink, as the rest of its node sees it.

use std::sync::Arc;

use super::lane::Finding;
use super::paths::FirstWays;
use super::post::Part;
use super::sink::{Place, Sink};
use super::source::{Reply, Source};
use crate::strategy::Context;
use crate::{Payload, SimDuration, SimTime};

pub(crate) enum Party {
    Source(Source),
    Sink(Sink),
}

/// The results of a job.
pub(crate) enum Done {
    Reply(Reply),
    Finding(Place, Finding),
}

impl Party {
    /// `None` at a relay, or if generations have no tags.
    pub(crate) fn new(
        context: &mut Context,
        file: Option<Payload>,
        ways: &Arc<FirstWays>,
        stall_time: SimDuration,
    ) -> Option<Self> {
        let is_undeniable = context.agent.tagger()?.is_undeniable();
        match file {
            Some(file) => Some(Self::Source(Source::new(context, file))),
            None if context.is_sink() => {
                Some(Self::Sink(Sink::new(context, ways, is_undeniable, stall_time)))
            }
            None => None,
        }
    }

    pub(crate) fn receive(&mut self, context: &mut Context, part: Part) {
        match self {
            Self::Source(source) if !part.envelope.is_outward => source.receive(part),
            Self::Sink(sink) if part.envelope.is_outward => sink.receive(context, part),
            _ => {}
        }
    }

    pub(crate) fn has_work(&self) -> bool {
        match self {
            Self::Source(source) => source.has_work(),
            Self::Sink(sink) => sink.has_work(),
        }
    }

    pub(crate) fn start(&mut self, context: &mut Context) -> Option<Done> {
        match self {
            Self::Source(source) => source.start(context).map(Done::Reply),
            Self::Sink(sink) => sink.start(context).map(|(at, found)| Done::Finding(at, found)),
        }
    }

    pub(crate) fn finish(&mut self, context: &mut Context, done: Done) {
        match (self, done) {
            (Self::Source(source), Done::Reply(reply)) => source.finish(context, reply),
            (Self::Sink(sink), Done::Finding(at, found)) => sink.finish(context, at, found),
            _ => {}
        }
    }

    pub(crate) fn next_timeout(&self, context: &Context) -> SimTime {
        match self {
            Self::Source(_) => SimTime::NEVER,
            Self::Sink(sink) => sink.next_timeout(context),
        }
    }

    /// Gives the generations that the strategy need no longer bring.
    pub(crate) fn handle_timeout(&mut self, context: &mut Context) -> Vec<u32> {
        match self {
            Self::Source(_) => Vec::new(),
            Self::Sink(sink) => sink.handle_timeout(context),
        }
    }

    /// Whether it holds no generation back.
    pub(crate) fn is_idle(&self) -> bool {
        match self {
            Self::Source(_) => true,
            Self::Sink(sink) => sink.is_idle(),
        }
    }
}
