//! Network graphs: generators, file readers, min-cuts and multicast plans.
