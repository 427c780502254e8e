//! Random linear coding over GF(256), whose elements are bytes: the field of FIPS 197.
//!
//! ```
//! use morpho_coding::{Meter, gf256};
//!
//! let meter = &mut Meter::new();
//! let mut mix = *b"row one";
//! gf256::mul_add(&mut mix, 7, b"row two", meter);
//!
//! let mut echelon = gf256::Echelon::new(2);
//! echelon.insert(&[1, 7], &mix, meter);
//! echelon.insert(&[0, 1], b"row two", meter);
//! assert_eq!(echelon.solve(meter).as_deref(), Some(&b"row onerow two"[..]));
//! ```

mod arithmetic;
mod echelon;

pub use arithmetic::{BITS, mul, mul_add};
pub use echelon::Echelon;
