//! Feeds a node genuine, altered and arbitrary packets.
#![no_main]

#[path = "../../tests/hostile/rig.rs"]
mod rig;

libfuzzer_sys::fuzz_target!(|script: &[u8]| {
    rig::feed(script);
});
