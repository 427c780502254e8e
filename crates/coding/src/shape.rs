//! The dimensions of a generation.

use crate::Symbol;

/// The dimensions of a generation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// Rows in a generation, and so coefficients in a packet: m.
    pub generation_size: usize,
    /// Payload symbols in a packet: n.
    pub symbols: usize,
}

impl Shape {
    /// Generations of `generation_size` rows of `symbols` symbols.
    #[inline]
    pub fn new(generation_size: usize, symbols: usize) -> Self {
        Self { generation_size, symbols }
    }

    /// File bytes in one row.
    pub fn row_bytes(self) -> usize {
        self.symbols * Symbol::FILE_BYTES
    }
}
