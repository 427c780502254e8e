//! Builds and runs the ns-3 baseline.

use std::path::PathBuf;
use std::process::Command;

use crate::Fallible;
use crate::run::{output, scratch};

const MODULES: [&str; 5] = ["applications", "internet", "point-to-point", "network", "core"];

pub(crate) struct Ns3(PathBuf);

impl Ns3 {
    /// Fails if ns-3 or a C++ compiler is not installed.
    pub(crate) fn build() -> Fallible<Self> {
        let (source, program) = (scratch()?.join("line.cc"), scratch()?.join("ns3-line"));
        std::fs::write(&source, include_str!("line.cc"))?;
        let mut compiler = Command::new("c++");
        compiler.args(["-std=c++17", "-O2", "-o"]).args([&program, &source]);
        output(compiler.args(MODULES.map(|module| format!("-lns3-{module}"))))?;
        Ok(Self(program))
    }

    pub(crate) fn hops_per_cpu_second(&self) -> Fallible<f64> {
        let printed = output(&mut Command::new(&self.0))?;
        let (hops, seconds) = printed.trim().split_once(' ').ok_or("ns-3 printed no figures")?;
        Ok(hops.parse::<f64>()? / seconds.parse::<f64>()?)
    }
}
