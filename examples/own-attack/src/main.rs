//! An attack that Morpho does not ship: it pollutes in short bursts, and behaves in between, so
//! that its neighbours go on trusting the link.

use std::collections::BTreeMap;
use std::process::ExitCode;

use morpho::Registry;
use morpho::coding::Stream;
use morpho::node::{Action, Attack, AttackKind, Scene};
use morpho::schemes::RegisterError;

/// Of every `PERIOD` messages on a link, the first `BURST` are polluted.
const PERIOD: u64 = 20;
const BURST: u64 = 3;

#[derive(Default)]
struct OnOff {
    /// Messages seen, by port.
    seen: BTreeMap<usize, u64>,
}

impl Attack for OnOff {
    fn tamper(&mut self, scene: &mut Scene, stream: &mut Stream) -> Option<Action> {
        let seen = self.seen.entry(scene.port()).or_default();
        *seen += 1;
        if (*seen - 1) % PERIOD >= BURST {
            return None;
        }
        let mut message = scene.message().to_vec();
        // The lowest byte of a symbol can change without making the symbol too large.
        message[scene.description().layout().payload().start] ^= 1 + stream.below(255) as u8;
        Some(Action::Invalid(message))
    }
}

fn main() -> Result<ExitCode, RegisterError> {
    let mut registry = Registry::builtin();
    registry.add(AttackKind::of::<OnOff>("on-off", "Pollutes in short bursts."))?;
    Ok(morpho::main_with(registry))
}
