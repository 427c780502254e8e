//! Reads arbitrary bytes in every format, and in whichever they are taken for.
#![no_main]

use morpho_topology::Format;

#[path = "../../tests/suite/sound.rs"]
mod sound;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    Format::all().iter().for_each(|&format| sound::check(bytes, Some(format)));
    sound::check(bytes, None);
});
