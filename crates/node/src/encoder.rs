//! Turns orders into messages: fresh combinations where possible, held packets where not.

use std::collections::BTreeMap;

use morpho_coding::{Stream, Symbol};
use morpho_schemes::Agent;

use crate::codec::{Buffer, Doubt, Held, Piece};
use crate::links::Queued;
use crate::pick::{Class, Merge, Name, Order, Pick};
use crate::run_map::RunMap;
use crate::slots::SlotSet;
use crate::store::Generation;
use crate::verifier::Accountability;
use crate::{Description, Header, Kind, Mark, Packet, Task, Work};

/// Orders per job, so that the first packet does not wait long for the last.
const MOST_ORDERS: usize = 32;
/// A node that has had to disown a generation's packets this often stops mixing unverified ones,
/// so that the good among them get through.
const PURGES_TO_STOP_MIXING: u32 = 3;

/// The messages and planned combinations of one job.
pub(crate) struct Made {
    pub(crate) generation: u32,
    pub(crate) serial: u64,
    pub(crate) purges: u32,
    pub(crate) messages: Vec<Queued>,
    pub(crate) merged: Vec<(Name, Piece, Option<Doubt>)>,
}

/// What is still to be made of one generation.
#[derive(Default)]
pub(crate) struct Backlog {
    pub(crate) orders: Vec<Order>,
    pub(crate) merges: Vec<Merge>,
    /// For each port that gets data, the material ordered for it, and in what class.
    pub(crate) material_sent: BTreeMap<usize, (SlotSet, Class)>,
    /// Own rows that have been sent as they are.
    rows_sent: usize,
    /// By port, how often each held packet had its turn, when not all can be mixed.
    pub(crate) turns: Vec<Vec<u32>>,
}

#[derive(Default)]
pub(crate) struct Encoder {
    pub(crate) backlogs: RunMap<Box<Backlog>>,
    /// Whether messages keep the piece that they were made from.
    pub(crate) keeps_pieces: bool,
    /// An empty list for the next job, which saves allocating one.
    pub(crate) spare_messages: Vec<Queued>,
    made: u64,
}

/// What making packets takes, beside the encoder.
pub(crate) struct Tools<'a> {
    pub(crate) description: &'a Description,
    pub(crate) node: usize,
    pub(crate) agent: &'a mut Agent,
    pub(crate) accountability: Option<&'a mut Accountability>,
    pub(crate) stream: &'a mut Stream,
    pub(crate) work: &'a mut Work,
}

/// What to send where any packet will do.
enum Choice {
    Held(usize),
    Mix,
    Nothing,
}

impl Encoder {
    #[inline]
    pub(crate) fn has_work(&self, generation: u32) -> bool {
        self.backlogs.get(&generation).is_some_and(|backlog| backlog.has_work())
    }

    /// Whether anything is still to be made that nobody has asked for.
    #[inline]
    pub(crate) fn has_pushes(&self, generation: u32) -> bool {
        let backlog = self.backlogs.get(&generation);
        backlog.is_some_and(|backlog| backlog.orders.iter().any(|order| !order.is_pulled()))
    }

    /// A piece of plain bytes as an unsigned message, unless earlier orders are still to be made.
    #[inline]
    pub(crate) fn pass(&mut self, generation: u32, order: Order, piece: &Piece) -> Option<Queued> {
        if self.keeps_pieces || self.has_work(generation) {
            return None;
        }
        let header = Header::new(Kind::Data, generation, piece.slot);
        let (message, mark) = (piece.content.write_bare(header)?, piece.mark.merge(Mark::CLEAN));
        self.made += 1;
        Some(Queued { order, header, number: self.made, message, mark, piece: None })
    }

    /// Makes a generation's first orders, or else its merges, if it has any.
    #[inline]
    pub(crate) fn make(
        &mut self,
        generation: u32,
        state: &Generation,
        mut tools: Tools,
    ) -> Option<Made> {
        let backlog = self.backlogs.get_mut(&generation).filter(|backlog| backlog.has_work())?;
        let (serial, purges, buffer) = (state.serial, state.purges, &state.buffer);
        let mut messages = std::mem::take(&mut self.spare_messages);
        if backlog.orders.is_empty() {
            let merges = backlog.merges.drain(..backlog.merges.len().min(MOST_ORDERS));
            let merged = merges.filter_map(|merge| tools.merge(merge, buffer)).collect();
            return Some(Made { generation, serial, purges, messages, merged });
        }
        if !state.material.is_empty() {
            backlog.orders.sort_by_key(|order| !matches!(order.pick, Pick::Material(_)));
        }
        let count = backlog.orders.len().min(MOST_ORDERS);
        let mixes = backlog.orders[..count].iter().any(|order| order.pick == Pick::Any);
        let (choices, mixed) = match mixes {
            true => backlog.mix(generation, state, count, &mut tools),
            false => Default::default(),
        };
        let (mut choices, mut mixed) = (choices.into_iter(), mixed.iter());

        for order in backlog.orders.drain(..count) {
            let piece = match order.pick {
                Pick::Material(_) => None,
                Pick::Held(name) => buffer.get(name).map(|held| &held.piece),
                Pick::Any => match choices.next() {
                    Some(Choice::Held(at)) => buffer.held.get(at).map(|held| &held.piece),
                    Some(Choice::Mix) => mixed.next(),
                    Some(Choice::Nothing) | None => None,
                },
            };
            let (header, message) = if let Pick::Material(position) = order.pick {
                let header = Header::new(Kind::Material, generation, position);
                let bytes = state.material[usize::from(position)].as_ref();
                (header, bytes.map(|bytes| Packet::new(header, bytes.to_vec().into())))
            } else {
                // Where relays recode, coefficients say what a packet is.
                let slot = piece.filter(|_| tools.description.codec.slots().is_some());
                let header = Header::new(Kind::Data, generation, slot.map_or(0, |held| held.slot));
                (header, piece.and_then(|piece| tools.write(header, piece, order.port)))
            };
            self.made += 1;
            let mark = piece.map_or(Mark::CLEAN, |piece| piece.mark.merge(Mark::CLEAN));
            let piece = piece.filter(|_| self.keeps_pieces).cloned().map(Box::new);
            let (number, message) = (self.made, message.unwrap_or_default());
            messages.push(Queued { order, header, number, message, mark, piece });
        }
        Some(Made { generation, serial, purges, messages, merged: Vec::new() })
    }
}

impl Tools<'_> {
    /// A planned combination, unless one of its inputs has been disowned.
    fn merge(&mut self, merge: Merge, buffer: &Buffer) -> Option<(Name, Piece, Option<Doubt>)> {
        let inputs: Vec<&Held> =
            merge.inputs.iter().map(|&name| buffer.get(name)).collect::<Option<_>>()?;
        let doubt = inputs.iter().any(|held| held.doubt.is_some()).then_some(Doubt::Derived);
        let pieces: Vec<&Piece> = inputs.iter().map(|held| &held.piece).collect();
        let piece = Piece::combinations(&pieces, &[merge.factors], self.agent, self.work).pop()?;
        Some((merge.name, piece, doubt))
    }

    /// A piece as a message for a port, unless the scheme refuses to send it there.
    #[inline]
    fn write(&mut self, header: Header, piece: &Piece, port: usize) -> Option<Packet> {
        let Piece { content, signature, .. } = piece;
        let signed = content.message(header.generation, header.slot);
        let peer = self.description.peer(self.node, port);
        let sealed = self.agent.seal(signed, signature, peer, self.work.meter(Task::Combine))?;
        let layout = &self.description.layout;
        let mut message = layout.write(header, content, sealed, self.work.meter(Task::Recode));
        if let Some(accountability) = &mut self.accountability {
            accountability.sign(&mut message, self.work.meter(Task::Accountability));
        }
        Some(message)
    }
}

impl Backlog {
    /// Orders the material that is `held` for the ports that get data and have not had it.
    pub(crate) fn supply(&mut self, held: &SlotSet) {
        for (&port, (sent, class)) in &mut self.material_sent {
            let order = |at| Order { port, pick: Pick::Material(at), class: *class };
            self.orders.extend(held.minus(sent).iter().map(order));
            *sent = sent.or(held);
        }
    }

    fn has_work(&self) -> bool {
        !self.orders.is_empty() || !self.merges.is_empty()
    }

    /// A choice for each of the first `count` orders that any packet fills, and the fresh mixes.
    fn mix(
        &mut self,
        generation: u32,
        state: &Generation,
        count: usize,
        Tools { description, node, agent, stream, work, .. }: &mut Tools,
    ) -> (Vec<Choice>, Vec<Piece>) {
        let (held, mixable) = (&state.buffer.held, mixable(description, &state.buffer));
        let own_rows = description.own_rows(*node, generation).min(description.live(generation));
        let keeps_apart = state.purges >= PURGES_TO_STOP_MIXING && state.buffer.has_doubts();
        let choose = |at: usize| {
            let Order { port, pick: Pick::Any, .. } = self.orders[at] else { return None };
            Some(self.choose(held, port, &mixable, own_rows, keeps_apart))
        };
        let choices: Vec<Choice> = (0..count).filter_map(choose).collect();
        let inputs: Vec<&Piece> = mixable.iter().map(|&at| &held[at].piece).collect();
        let factors: Vec<Vec<Symbol>> =
            (choices.iter().filter(|choice| matches!(choice, Choice::Mix)))
                .map(|_| description.field.draw(description.factors, inputs.len(), stream))
                .collect();
        (choices, Piece::combinations(&inputs, &factors, agent, work))
    }

    fn choose(
        &mut self,
        held: &[Held],
        port: usize,
        mixable: &[usize],
        own_rows: usize,
        keeps_apart: bool,
    ) -> Choice {
        // A source's own rows are independent for certain, and cost nothing to make.
        if self.rows_sent < own_rows && held.len() == own_rows {
            self.rows_sent += 1;
            return Choice::Held(self.rows_sent - 1);
        }
        if mixable.len() == held.len() && !held.is_empty() && !keeps_apart {
            return Choice::Mix;
        }
        // Each packet has its turn, so that everything held gets across: withholding any can deadlock.
        self.turns.resize(self.turns.len().max(port + 1), Vec::new());
        let turns = |turns: &Vec<u32>, at: usize| turns.get(at).copied().unwrap_or(0);
        let everywhere = |at: usize| self.turns.iter().map(|port| turns(port, at)).sum::<u32>();
        let least =
            (0..held.len()).min_by_key(|&at| (turns(&self.turns[port], at), everywhere(at)));
        let Some(at) = least else { return Choice::Nothing };
        self.turns[port].resize(held.len(), 0);
        self.turns[port][at] += 1;
        if mixable.contains(&at) && !keeps_apart { Choice::Mix } else { Choice::Held(at) }
    }
}

/// The held packets that can be mixed without the result outgrowing the coefficient width.
fn mixable(description: &Description, buffer: &Buffer) -> Vec<usize> {
    let fits = |&at: &usize| {
        let bits = buffer.held[at].coefficient_bits;
        description.field.bits(description.factors.grown(bits, buffer.held.len(), 1))
            <= description.layout.coefficient_bits()
    };
    (0..buffer.held.len()).filter(fits).collect()
}
