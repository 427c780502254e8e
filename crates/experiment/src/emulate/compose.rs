//! A Compose file with one container per node, and the way back from their reports to a result.

use std::net::Ipv4Addr;
use std::path::Path;

use morpho_schemes::Registry;

use super::emulator::Emulator;
use super::report::{Emulated, NODE_FORMAT, NodeReport};
use crate::{Error, ScenarioFile, files};

/// The name of the Compose file in its folder.
pub const COMPOSE_FILE: &str = "compose.yaml";
const SCENARIO_FILE: &str = "resolved.toml";
const NODES_FOLDER: &str = "nodes";
const MTU: usize = 1500;
const PORT: u16 = 49_700;
/// Containers can take long to start, one after another.
const PATIENCE: &str = "5min";

impl Emulator<'_> {
    /// Writes into `folder` a Compose file for `image`, and all that its containers read. They
    /// take addresses in the private /24 network `subnet`, which has no route to any other.
    pub fn write_compose(&self, folder: &Path, image: &str, subnet: Ipv4Addr) -> Result<(), Error> {
        if !subnet.is_private() || subnet.octets()[3] != 0 {
            return Err(Error::bad_input(format!(
                "{subnet}/24 is not a private network; give one such as 10.213.0.0/24"
            )));
        }
        let network = &self.prepared.network;
        if let Some(edge) = network.edges.iter().find(|edge| edge.link.mtu > MTU) {
            let cause = format!(
                "a link has an MTU of {}, which the containers' network would fragment",
                edge.link.mtu
            );
            return Err(self.prepared.refuse("links.mtu", cause, format!("use at most {MTU}")));
        }
        let scenario = toml::to_string(&self.prepared.scenario)
            .map_err(|error| Error::bad_input(format!("cannot write the scenario: {error}")))?;
        // A scenario is Morpho's own only if its Compose file stands beside it.
        self.prepared.spare(&folder.join(SCENARIO_FILE))?;
        let first = if folder.join(COMPOSE_FILE).exists() { COMPOSE_FILE } else { SCENARIO_FILE };
        files::ensure_replaceable(&folder.join(first), files::Kind::Compose)?;
        let reports = folder.join(NODES_FOLDER);
        files::ensure_writable(&reports)?;
        for node in 0..network.nodes.len() {
            files::remove(&self.report_path(&reports, node))?;
        }
        self.prepared.save_inputs(folder)?;
        files::replace(&folder.join(SCENARIO_FILE), scenario.as_bytes())?;
        let text = self.compose(image, subnet, &owner(&reports));
        files::write(&folder.join(COMPOSE_FILE), text.as_bytes())
    }

    fn compose(&self, image: &str, subnet: Ipv4Addr, user: &str) -> String {
        // The first address is the bridge's.
        let address = |node: usize| Ipv4Addr::from_bits(subnet.to_bits() + 2 + node as u32);
        let image = quoted(image);
        let mut text = format!(
            "\
# Written by `morpho emulate`: one container per node. Keys come from the seed, so this is a test
# of the simulator and no secure transfer. In this folder:
#   docker compose up && docker compose down
#   morpho emulate --collect .

x-node: &node
  image: {image}
  user: \"{user}\"
  working_dir: /work
  volumes: [\"./:/work:ro\", \"./{NODES_FOLDER}:/work/{NODES_FOLDER}\"]
  read_only: true
  cap_drop: [ALL]
  stop_signal: SIGKILL

networks:
  links:
    internal: true
    driver_opts: {{ com.docker.network.driver.mtu: \"{MTU}\" }}
    ipam: {{ config: [{{ subnet: {subnet}/24 }}] }}

services:
"
        );
        for node in 0..self.prepared.network.nodes.len() {
            let mut words = vec![
                "node".into(),
                SCENARIO_FILE.into(),
                format!("--id={}", self.id(node)),
                format!("--bind={}:{PORT}", address(node)),
                format!("--wait={PATIENCE}"),
                format!("--out={NODES_FOLDER}"),
                format!("--save-decoded={NODES_FOLDER}/decoded"),
            ];
            let peer = |peer| format!("--peer={}={}:{PORT}", self.id(peer), address(peer));
            words.extend(self.neighbours_of(node).into_iter().map(peer));
            let words: Vec<String> = words.iter().map(|word| quoted(word)).collect();
            text += &format!(
                "  {}:\n    <<: *node\n    networks: {{ links: {{ ipv4_address: {} }} }}\n    command: [{}]\n",
                quoted(&self.label(node)),
                address(node),
                words.join(", ")
            );
        }
        text
    }
}

/// A YAML string in which Compose substitutes no variable.
fn quoted(text: &str) -> String {
    let escape = |c: char| match c {
        '$' => "$$".into(),
        '"' | '\\' => format!("\\{c}"),
        ' '..='~' => c.to_string(),
        _ => format!("\\U{:08x}", u32::from(c)),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

/// The user as whom containers run, so that what they write is the folder's owner's.
fn owner(folder: &Path) -> String {
    #[cfg(unix)]
    if let Ok(found) = folder.metadata() {
        use std::os::unix::fs::MetadataExt;
        return format!("{}:{}", found.uid(), found.gid());
    }
    "1000:1000".into()
}

/// Puts together the reports that the containers of [`Emulator::write_compose`] left in `folder`.
pub fn collect(folder: &Path) -> Result<Emulated, Error> {
    collect_with(folder, &Registry::builtin())
}

/// The same, for containers that ran with additions of your own.
pub fn collect_with(folder: &Path, registry: &Registry) -> Result<Emulated, Error> {
    let scenario = folder.join(SCENARIO_FILE);
    if !scenario.exists() {
        return Err(Error::bad_input(format!(
            "{} holds no {SCENARIO_FILE}; give a folder that `morpho emulate --compose` wrote",
            folder.display()
        )));
    }
    let prepared = ScenarioFile::load(scenario)?.prepare_with(registry)?;
    let (emulator, reports) = (Emulator::new(&prepared)?, folder.join(NODES_FOLDER));
    let read = |node: usize| {
        let path = emulator.report_path(&reports, node);
        if !path.exists() {
            return Ok(None);
        }
        let report: NodeReport = files::read_json(&path, NODE_FORMAT)?;
        if report.fingerprint != emulator.fingerprint || report.node.node != emulator.id(node) {
            return Err(Error::bad_input(format!(
                "{} is from another node, scenario or version; run the nodes again",
                path.display()
            )));
        }
        Ok(Some(report))
    };
    let found = (0..prepared.network.nodes.len()).map(read).collect::<Result<Vec<_>, _>>()?;
    if found.iter().all(Option::is_none) {
        return Err(Error::bad_input(format!(
            "{} holds no node's report; run `docker compose up` beside it first",
            reports.display()
        )));
    }
    emulator.merge(&found)
}

#[cfg(test)]
mod tests {
    #[test]
    fn ids_stay_text_in_yaml() {
        assert_eq!(super::quoted("a\"\\ ${B}\né"), r#""a\"\\ $${B}\U0000000a\U000000e9""#);
    }
}
