//! Fits a packet into the MTU, or explains why none fits.

use morpho_coding::{Factors, Shape, Symbol};
use morpho_schemes::{SchemeHandle, Transfer};

use super::setup::Setup;
use crate::codec::Code;
use crate::wire::{HEADER_BYTES, IP_UDP_BYTES};
use crate::{Layout, Refusal, Settings, Subject};

const HEADERS: usize = IP_UDP_BYTES + HEADER_BYTES;

/// Every node holds whole generations, padded, however short the file is.
#[doc(hidden)]
pub const MOST_GENERATION_BYTES: usize = 256_000_000;
/// Its source also holds the parity.
const MOST_CODEWORD_BYTES: usize = 4 * MOST_GENERATION_BYTES;

impl Setup {
    /// The code, for a strategy that could use so many distinct packets of a generation.
    pub(super) fn code(&self, wanted_slots: usize) -> Code {
        let Settings { mode, field, factors, seed, generation_size, redundancy, .. } =
            self.settings;
        let family = self.family();
        Code { mode, field, factors, family, seed, generation_size, redundancy, wanted_slots }
    }
}

pub(super) struct Fit<'a> {
    pub(super) code: Code,
    pub(super) chunk_bytes: Option<usize>,
    pub(super) scheme: &'a SchemeHandle,
    pub(super) transfer: &'a mut Transfer,
    pub(super) mtu: usize,
    /// The coefficients' width, given a generation size and factors.
    pub(super) coefficient_bits: &'a dyn Fn(usize, Factors) -> u32,
    pub(super) accountability_bytes: usize,
}

impl Fit<'_> {
    /// The layout with the most file bytes. It leaves its shape and parity in the transfer.
    pub(super) fn layout(mut self) -> Result<Layout, Refusal> {
        self.code.check(self.scheme.info())?;
        self.transfer.parity = self.code.parity();
        let (size, factors) = (self.code.generation_size, self.code.factors);
        let unit = self.code.symbol_bytes();
        let payload_bytes = match self.chunk_bytes {
            Some(bytes) => self.code.payload_bytes(bytes),
            None => unit * largest(self.mtu / unit, |units| self.fits(size, factors, units * unit)),
        };
        if payload_bytes == 0 || self.mtu <= HEADERS {
            return Err(self.refusal(unit));
        }
        if payload_bytes.saturating_mul(size) > MOST_GENERATION_BYTES {
            let cause = format!(
                "a generation of {size} chunks of {payload_bytes} bytes is above the limit of {} MB",
                MOST_GENERATION_BYTES / 1_000_000
            );
            return Err(Refusal::new(Subject::Packet, cause, "use smaller chunks or generations"));
        }
        let slots = size + self.transfer.parity;
        if payload_bytes.saturating_mul(slots) > MOST_CODEWORD_BYTES {
            let cause = format!(
                "a generation and its parity, {slots} chunks of {payload_bytes} bytes, are above the limit of {} MB",
                MOST_CODEWORD_BYTES / 1_000_000
            );
            return Err(Refusal::new(
                Subject::Packet,
                cause,
                "use smaller chunks or less redundancy",
            ));
        }
        let layout = self.with(size, factors, payload_bytes);
        let fragments = layout.body_bytes().max(layout.material_bytes).div_ceil(layout.room());
        if fragments > usize::from(u16::MAX) {
            let cause =
                format!("a message would take {fragments} fragments, and 65535 is the most");
            return Err(Refusal::new(Subject::Packet, cause, "use smaller chunks or a larger MTU"));
        }
        Ok(layout)
    }

    fn with(&mut self, generation_size: usize, factors: Factors, payload_bytes: usize) -> Layout {
        let symbols = payload_bytes.div_ceil(Symbol::FILE_BYTES);
        let bits = self.code.field.bits((self.coefficient_bits)(generation_size, factors));
        self.transfer.shape = Shape::new(generation_size, symbols);
        Layout {
            mtu: self.mtu,
            shape: Shape::new(generation_size, if self.code.has_symbols() { symbols } else { 0 }),
            coefficient_width: bits.div_ceil(8) as usize,
            payload_bytes,
            signature_bytes: self.scheme.signature_bytes(self.transfer),
            accountability_bytes: self.accountability_bytes,
            material_bytes: self.scheme.material_bytes(self.transfer),
        }
    }

    fn fits(&mut self, generation_size: usize, factors: Factors, payload_bytes: usize) -> bool {
        HEADERS + self.with(generation_size, factors, payload_bytes).body_bytes() <= self.mtu
    }

    fn refusal(&mut self, least_payload: usize) -> Refusal {
        let (size, factors) = (self.code.generation_size, self.code.factors);
        let least = self.with(size, factors, least_payload);
        let needed = HEADERS + least.body_bytes();
        let coefficients = format!("of coefficients ({size} x {})", least.coefficient_width);
        let parts = [
            (IP_UDP_BYTES, "of IP and UDP headers"),
            (HEADER_BYTES, "of Morpho's header"),
            (least.coefficient_bytes(), &coefficients),
            (least.signature_bytes, "of signature"),
            (least.accountability_bytes, "of the sender's own signature"),
            (least.payload().len(), "of data"),
        ];
        let parts = parts.iter().filter(|(bytes, _)| *bytes > 0);
        let budget: Vec<String> = parts.map(|(bytes, part)| format!("{bytes} {part}")).collect();
        let cause = format!(
            "the smallest packet takes {needed} bytes, but the MTU is {}: {}",
            self.mtu,
            budget.join(" + ")
        );

        let mut fixes = vec![format!("an MTU of at least {needed}")];
        let most = largest(size, |size| self.fits(size, factors, least_payload));
        if most > 0 {
            fixes.push(format!("a generation size of at most {most}"));
        }
        let most = largest(64, |bits| self.fits(size, Factors::Narrow(bits as u32), least_payload));
        if most > 0 {
            fixes.push(format!("coefficients of at most {most} bits"));
        }
        if self.mtu > HEADERS {
            fixes.push("a chunk size, which lets packets be fragmented".to_owned());
        }
        Refusal::new(Subject::Packet, cause, format!("it would fit with {}", fixes.join(", or ")))
    }
}

/// The largest number in `1..=most` that passes a test which all smaller ones pass too, or 0.
fn largest(most: usize, mut passes: impl FnMut(usize) -> bool) -> usize {
    let (mut low, mut high) = (0, most);
    while low < high {
        let middle = (low + high).div_ceil(2);
        if passes(middle) {
            low = middle;
        } else {
            high = middle - 1;
        }
    }
    low
}
