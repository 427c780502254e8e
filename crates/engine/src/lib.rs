//! Drivers that run Morpho nodes in virtual time or on UDP sockets.
