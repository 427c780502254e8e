//! A strategy that Morpho does not ship: nothing is sent until it is asked for.
//!
//! Each node asks its neighbours, in turn, for the packets that it lacks of its oldest generations.
//! A neighbour answers if it has the whole generation. A lost request or a bad packet needs no
//! special care, as the next request names what is still missing.

use std::process::ExitCode;

use morpho::Registry;
use morpho::node::{
    Context, Forwarder, ForwarderFactory, Gain, Outline, Refusal, SimDuration, SimTime,
    StrategyKind, Subject,
};
use morpho::schemes::RegisterError;

/// The time between a node's rounds of requests.
const INTERVAL: SimDuration = SimDuration::from_nanos(40_000_000);

fn start(outline: &Outline) -> Result<Box<dyn ForwarderFactory>, Refusal> {
    let refuse = |cause, fix| Err(Refusal::new(Subject::Strategy, cause, fix));
    if !outline.feedback {
        refuse("`pull` lives on requests", "set coding.feedback = true")
    } else if outline.sessions.iter().any(|sources| sources.len() > 1) {
        refuse("`pull` needs one source to have each whole generation", "use a single-key scheme")
    } else {
        Ok(Box::new(Factory))
    }
}

struct Factory;

impl ForwarderFactory for Factory {
    fn build(&self, _node: usize) -> Box<dyn Forwarder> {
        Box::new(Pull::default())
    }
}

#[derive(Default)]
struct Pull {
    /// The first generation that the node does not have whole.
    floor: u32,
    rounds: usize,
    next_round: Option<SimTime>,
}

impl Forwarder for Pull {
    fn handle_timeout(&mut self, context: &mut Context) {
        let (inputs, generations) = (context.inputs(), context.description().generations());
        let open = (self.floor..generations).filter(|&generation| context.missing(generation) > 0);
        let wanted: Vec<u32> = open.take(inputs.len().max(1)).collect();
        for (turn, &generation) in (self.rounds..).zip(&wanted) {
            if context.description().own_rows(context.node(), generation) > 0 {
                context.produce(generation);
            } else if !inputs.is_empty() {
                context.send_control(inputs[turn % inputs.len()], &request(context, generation));
            }
        }
        self.rounds += 1;
        self.next_round = (!wanted.is_empty()).then(|| context.now() + INTERVAL);
    }

    fn poll_timeout(&self) -> Option<SimTime> {
        self.next_round
    }

    fn handle_gain(&mut self, context: &mut Context, _: Gain) {
        while self.floor < context.description().generations() && context.missing(self.floor) == 0 {
            self.floor += 1;
        }
    }

    fn handle_control(&mut self, context: &mut Context, port: usize, message: &[u8]) -> bool {
        let Some((generation, slots)) = message.split_first_chunk() else { return false };
        let (generation, size) =
            (u32::from_le_bytes(*generation), context.description().generation_size());
        if context.missing(generation) == 0 {
            for &slot in slots.as_chunks().0.iter().take(size) {
                context.send(port, generation, u16::from_le_bytes(slot));
            }
        }
        true
    }
}

/// The control message: a generation, and the slots that are wanted of it.
fn request(context: &Context, generation: u32) -> Vec<u8> {
    let slots = 0..context.description().generation_size() as u16;
    let lacking = slots.filter(|&slot| !context.holds(generation, slot));
    let wanted = lacking.take(context.missing(generation)).flat_map(u16::to_le_bytes);
    generation.to_le_bytes().into_iter().chain(wanted).collect()
}

fn main() -> Result<ExitCode, RegisterError> {
    let mut registry = Registry::builtin();
    registry.add(StrategyKind::new(
        "pull",
        "Ask neighbours in turn for what is missing.",
        start,
    ))?;
    Ok(morpho::main_with(registry))
}
