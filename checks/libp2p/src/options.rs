//! The command line.

use std::num::{NonZeroU16, NonZeroU64};

use crate::Result;
use crate::morpho::Morpho;
use crate::real::Manner;
use crate::setting::{LOADS, Load};

pub const USAGE: &str = "\
Usage: morpho-libp2p-check MORPHO [OPTIONS]

  MORPHO           The path of a morpho binary
  --graphs N       Seeded graphs to average over [default: 10]
  --uplink MBIT    Every node's uplink, in Mbit/s [default: 50]
  --only ROW       One row of the table, such as '16 KiB'
  --join-late      Have libp2p's nodes subscribe after they have connected
  --wall-clock     Run libp2p in real time
  --set KEY=VALUE  Override a key on Morpho's side alone; may be repeated";

pub struct Options {
    pub morpho: Morpho,
    pub graphs: u64,
    /// In bits per second.
    pub uplink: u64,
    pub loads: Vec<Load>,
    pub manner: Manner,
}

impl Options {
    /// Gives `None` if help was asked for.
    pub fn from_env() -> Result<Option<Self>> {
        let mut arguments = pico_args::Arguments::from_env();
        if arguments.contains(["-h", "--help"]) {
            return Ok(None);
        }
        let graphs = arguments.opt_value_from_str("--graphs")?.map_or(10, NonZeroU64::get);
        let megabits = arguments.opt_value_from_str("--uplink")?.map_or(50, NonZeroU16::get);
        let only: Option<String> = arguments.opt_value_from_str("--only")?;
        let manner = Manner {
            wall_clock: arguments.contains("--wall-clock"),
            join_late: arguments.contains("--join-late"),
        };
        let overrides = arguments.values_from_str("--set")?;
        let [binary] = <[_; 1]>::try_from(arguments.finish())
            .map_err(|rest| format!("expected the path of morpho, found {rest:?}\n\n{USAGE}"))?;
        let mut loads = LOADS.to_vec();
        loads.retain(|load| only.as_ref().is_none_or(|name| *name == load.name()));
        if loads.is_empty() {
            return Err(format!("the rows are {:?}", LOADS.map(|load| load.name())).into());
        }
        let morpho = Morpho { binary: binary.into(), overrides };
        let uplink = u64::from(megabits) * 1_000_000;
        Ok(Some(Self { morpho, graphs, uplink, loads, manner }))
    }
}
