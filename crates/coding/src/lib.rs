//! Random linear network coding over the BLS12-381 scalar field.
