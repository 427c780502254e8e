//! An aggregate's readings and function, from what the user wrote to exact whole numbers and back.

mod column;
mod decimal;
mod formula;
mod fraction;
mod mistake;
mod query;
mod readings;

pub(crate) use query::{Query, exactly};
pub(crate) use readings::Readings;
