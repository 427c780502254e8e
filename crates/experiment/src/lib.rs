//! Scenario in, result out: runs, sweeps and their file formats.
