//! A node's requests of both classes.

use std::sync::Arc;

use super::requests::Requests;
use crate::pick::{Class, Name, Order};
use crate::strategy::context::Context;
use crate::strategy::message::Want;
use crate::strategy::plan::Plan;
use crate::{SimDuration, SimTime};

pub(crate) struct Pull {
    routed: Requests,
    flooded: Requests,
}

impl Pull {
    pub(crate) fn new(patience: SimDuration, window: u32) -> Self {
        let mut pull =
            Self { routed: Requests::new(Class::Routed), flooded: Requests::new(Class::Flooded) };
        pull.expect(patience, window);
        pull
    }

    /// Sets how long an answer may take, and how many generations a sink asks for at once.
    pub(crate) fn expect(&mut self, patience: SimDuration, window: u32) {
        self.both()
            .into_iter()
            .for_each(|class| (class.patience, class.window) = (patience, window));
    }

    fn both(&mut self) -> [&mut Requests; 2] {
        [&mut self.routed, &mut self.flooded]
    }

    fn class(&mut self, floods: bool) -> &mut Requests {
        if floods { &mut self.flooded } else { &mut self.routed }
    }

    #[inline]
    pub(crate) fn is_open(&self, generation: u32) -> bool {
        self.routed.is_open(generation) || self.flooded.is_open(generation)
    }

    #[inline]
    pub(crate) fn is_idle(&self) -> bool {
        self.routed.is_idle() && self.flooded.is_idle()
    }

    #[inline]
    pub(crate) fn wakes_at(&self) -> SimTime {
        self.flooded.wakes_at
    }

    pub(crate) fn want(&mut self, context: &mut Context, generation: u32, floods: bool) {
        self.class(floods).want(context, generation);
    }

    pub(crate) fn handle_want(&mut self, context: &mut Context, port: usize, want: &Want) {
        self.class(want.floods).handle_want(context, port, want);
    }

    pub(crate) fn handle_cancel(
        &mut self,
        context: &mut Context,
        port: usize,
        generation: u32,
        floods: bool,
    ) {
        self.class(floods).handle_cancel(context, port, generation);
    }

    /// Takes a packet that the node has gained, and says whether it had asked for it.
    #[inline(always)]
    pub(crate) fn gained(
        &mut self,
        context: &mut Context,
        generation: u32,
        name: Name,
        from: Option<usize>,
    ) -> bool {
        !self.is_idle()
            && self.both().map(|class| class.gained(context, generation, name, from)) != [false; 2]
    }

    #[inline]
    pub(crate) fn sent(&mut self, generation: u32, order: Order) {
        if order.is_pulled() {
            self.class(order.class == Class::Flooded).sent(generation, order);
        }
    }

    pub(crate) fn resend(&mut self, context: &mut Context, generation: u32, order: Order) {
        self.class(order.class == Class::Flooded).resend(context, generation, order);
    }

    pub(crate) fn shuns(&mut self, context: &Context, generation: u32, port: usize) -> bool {
        self.flooded.shuns(context, generation, port)
    }

    pub(crate) fn handle_timeout(&mut self, context: &mut Context) {
        self.both().into_iter().for_each(|class| class.handle_timeout(context));
    }

    /// Looks at a generation again, as packets have been taken out of it.
    pub(crate) fn advance(&mut self, context: &mut Context, generation: u32) {
        self.both().into_iter().for_each(|class| class.advance(context, generation));
    }

    /// Looks at a generation again, as its material may have come.
    #[inline]
    pub(crate) fn refresh(&mut self, context: &mut Context, generation: u32) {
        if context.description.layout.material_bytes > 0 {
            self.advance(context, generation);
        }
    }

    pub(crate) fn reroute(&mut self, context: &mut Context, plan: Arc<Plan>) {
        self.routed.reroute(context, plan);
    }
}
