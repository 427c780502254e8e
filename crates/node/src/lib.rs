//! Sources, relays, sinks and attackers as state machines without I/O.
