//! Incremental Gaussian elimination: the rank test and, with payloads, the decoder.

use super::arithmetic::{inverse, mul_add};
use crate::Meter;

/// Some packets of a generation, in row echelon form.
#[derive(Clone, Debug)]
pub struct Echelon {
    /// By column, the row whose leading one is there, with its payload; empty if there is none.
    rows: Vec<Vec<u8>>,
    rank: usize,
}

impl Echelon {
    /// One that has seen no packet of a generation of `generation_size` rows.
    pub fn new(generation_size: usize) -> Self {
        Self { rows: vec![Vec::new(); generation_size], rank: 0 }
    }

    /// How many independent packets it has seen.
    pub fn rank(&self) -> usize {
        self.rank
    }

    /// The rows that, added as they are, would make the rank full.
    pub fn free_columns(&self) -> impl Iterator<Item = usize> {
        (0..self.rows.len()).filter(|&column| self.rows[column].is_empty())
    }

    /// Whether a packet with these coefficients would raise the rank. False for a wrong length.
    pub fn is_innovative(&self, coefficients: &[u8], meter: &mut Meter) -> bool {
        self.reduce(coefficients, &[], meter).is_some()
    }

    /// Takes a packet, and says whether it raised the rank. A rank test alone needs no payload.
    pub fn insert(&mut self, coefficients: &[u8], payload: &[u8], meter: &mut Meter) -> bool {
        let Some((column, mut row)) = self.reduce(coefficients, payload, meter) else {
            return false;
        };
        if row[column] != 1 {
            let mut scaled = vec![0; row.len()];
            mul_add(&mut scaled, inverse(row[column]), &row, meter);
            row = scaled;
        }
        (self.rows[column], self.rank) = (row, self.rank + 1);
        true
    }

    /// The payload of every row in order, or nothing if the rank is not yet full.
    pub fn solve(mut self, meter: &mut Meter) -> Option<Vec<u8>> {
        let size = self.rows.len();
        if self.rank < size {
            return None;
        }
        for column in (0..size).rev() {
            let (row, solved) = self.rows[column..].split_first_mut()?;
            let (coefficients, payload) = row.split_at_mut(size);
            for (&factor, other) in coefficients[column + 1..].iter().zip(&*solved) {
                mul_add(payload, factor, &other[size..], meter);
            }
        }
        Some(self.rows.iter().map(|row| &row[size..]).collect::<Vec<_>>().concat())
    }

    /// The first free column that a packet has left after elimination, and what is left of it.
    fn reduce(
        &self,
        coefficients: &[u8],
        payload: &[u8],
        meter: &mut Meter,
    ) -> Option<(usize, Vec<u8>)> {
        if coefficients.len() != self.rows.len() || self.rank == self.rows.len() {
            return None;
        }
        let mut rest = [coefficients, payload].concat();
        for (column, row) in self.rows.iter().enumerate() {
            match rest[column] {
                0 => {}
                _ if row.is_empty() => return Some((column, rest)),
                factor => mul_add(&mut rest, factor, row, meter),
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Stream;
    use crate::gf256::mul;

    fn random(length: usize, stream: &mut Stream) -> Vec<u8> {
        let mut bytes = vec![0; length];
        stream.fill(&mut bytes);
        bytes
    }

    #[test]
    fn mixes_and_the_rows_that_they_leave_free_decode() {
        let (stream, meter) = (&mut Stream::new(1, "test", 0), &mut Meter::new());
        for (size, mixes, length) in [(1, 1, 1), (5, 2, 33), (16, 15, 100), (40, 0, 7), (9, 12, 64)]
        {
            let (file, mut echelon) = (random(size * length, stream), Echelon::new(size));
            for _ in 0..mixes {
                let factors = random(size, stream);
                let term = |row: usize, at: usize| mul(factors[row], file[row * length + at]);
                let byte = |at| (0..size).fold(0, |sum, row| sum ^ term(row, at));
                let is_innovative = echelon.is_innovative(&factors, meter);
                let payload: Vec<u8> = (0..length).map(byte).collect();
                assert_eq!(echelon.insert(&factors, &payload, meter), is_innovative);
                assert!(!echelon.is_innovative(&factors, meter));
            }
            assert_eq!(echelon.clone().solve(meter).is_some(), mixes >= size);
            for row in echelon.free_columns().collect::<Vec<_>>() {
                let unit: Vec<u8> = (0..size).map(|at| u8::from(at == row)).collect();
                assert!(echelon.insert(&unit, &file[row * length..][..length], meter));
            }
            assert_eq!(echelon.solve(meter), Some(file));
        }
    }

    #[test]
    fn the_last_packet_is_dependent_once_in_256_times() {
        let (stream, meter) = (&mut Stream::new(1, "test", 0), &mut Meter::new());
        let mut echelon = Echelon::new(4);
        while echelon.rank() < 3 {
            echelon.insert(&random(4, stream), &[], meter);
        }
        let dependent = (0..102_400).filter(|_| !echelon.is_innovative(&random(4, stream), meter));
        // 400, with a standard deviation of 20.
        assert!((340..460).contains(&dependent.count()));
    }
}
