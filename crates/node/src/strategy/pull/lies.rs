//! A liar's requests.

use morpho_coding::Stream;

use crate::strategy::context::Context;
use crate::strategy::message::{Message, Slots, Want};

/// Claims to lack a window of generations, anywhere in the file, and asks everybody for them.
pub(crate) fn false_wants(context: &mut Context, stream: &mut Stream, window: u32) {
    const MOST: u32 = 16;
    let generations = context.description.generations;
    let first = stream.below(generations.into()) as u32;
    let rows = Slots::of(&(0..context.description.generation_size() as u16).collect());
    let floods = stream.chance(0.5);
    for generation in first..generations.min(first + window.min(MOST)) {
        let ticket = Want::ticket(context, generation);
        Message::Want(Want { generation, rows: rows.clone(), floods, ticket })
            .spread(context, None);
    }
}
