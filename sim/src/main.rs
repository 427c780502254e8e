//! The `morpho` command.

fn main() {}
