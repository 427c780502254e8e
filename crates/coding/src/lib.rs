//! Random linear network coding over the BLS12-381 scalar field.
//!
//! A file is cut into *generations* of rows. Each row travels as a [`CodedPacket`]: its payload
//! behind a unit vector, so that any linear combination records how it was made. This crate knows
//! nothing of signatures, networks or time; it counts its work on a [`Meter`]. [`gf256`] and
//! [`reed_solomon`] are the codes over plain bytes that it is compared with.
//!
//! ```
//! use morpho_coding::{CodedPacket, Decoder, Factors, Meter, Shape, Stream, combine};
//!
//! let shape = Shape::new(4, 2);
//! let file = b"Four rows of two symbols hold up to 248 bytes.";
//! let (mut meter, mut stream) = (Meter::new(), Stream::new(1, "example", 0));
//! let rows: Vec<CodedPacket> = (0..4)
//!     .map(|row| CodedPacket::row(shape, row, file.get(row * shape.row_bytes()..).unwrap_or(&[])))
//!     .collect();
//! let rows: Vec<&CodedPacket> = rows.iter().collect();
//!
//! let mut decoder = Decoder::new(shape);
//! while decoder.rank() < 4 {
//!     let factors = Factors::Narrow(8).draw(rows.len(), &mut stream);
//!     decoder.push(&combine(&rows, &factors, &mut meter), &mut meter);
//! }
//! assert!(decoder.finish(&mut meter).is_some_and(|bytes| bytes.starts_with(file)));
//! ```

mod decoder;
mod factors;
pub mod gf256;
mod implied;
mod memo;
mod packet;
pub mod reed_solomon;
mod rows;
mod shape;
mod span;
mod stream;
mod sum;
mod symbol;

pub use decoder::Decoder;
pub use factors::Factors;
#[doc(hidden)]
pub use memo::Memo;
pub use morpho_meter::{Meter, Op, Usage};
pub use packet::{CodedPacket, combine};
pub use rows::uses_avx512;
pub use shape::Shape;
pub use span::Span;
pub use stream::Stream;
pub use sum::dot;
pub use symbol::Symbol;
