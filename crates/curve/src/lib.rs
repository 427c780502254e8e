//! BLS12-381 behind a meter, with a fast stand-in and CPU profiles.
