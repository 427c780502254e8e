//! One node: the crate's behaviour in a swarm, and the application that drives it.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};
use libp2p_core::{Multiaddr, Transport};
use libp2p_gossipsub::{
    Behaviour, Config, ConfigBuilder, Event, IdentTopic, MessageAcceptance, MessageAuthenticity,
    MessageId, ValidationMode,
};
use libp2p_identity::PeerId;
use libp2p_swarm::{Swarm, SwarmEvent};
use tokio::time::{Instant, sleep_until};

use super::lock;
use super::tally::{Counter, Tally};
use super::transport::Shaped;
use crate::Result;
use crate::setting::{ADVERTISED, HEARTBEAT, KEPT, LAZY, MESH, MESH_HIGH, MESH_LOW, VALIDATION};

/// As long as Ethereum's for blocks.
const TOPIC: &str = "/eth2/00000000/beacon_block/ssz_snappy";
pub const ID_BYTES: usize = 20;

pub enum Step {
    Subscribe,
    Dial(Multiaddr),
    NoteMesh,
    Publish(Vec<u8>),
    Accept(MessageId, PeerId),
}

pub struct Node {
    swarm: Swarm<Behaviour<Counter>>,
    pub tally: Arc<Mutex<Tally>>,
}

/// Whatever is not set here is the crate's default.
fn config(first_heartbeat: Duration) -> Result<Config> {
    Ok(ConfigBuilder::default()
        .mesh_n(MESH)
        .mesh_n_low(MESH_LOW)
        .mesh_n_high(MESH_HIGH)
        .gossip_lazy(LAZY)
        .heartbeat_interval(HEARTBEAT)
        .heartbeat_initial_delay(first_heartbeat)
        .history_length(KEPT)
        .history_gossip(ADVERTISED)
        .flood_publish(false)
        .max_transmit_size(10 << 20)
        .validation_mode(ValidationMode::Anonymous)
        .validate_messages()
        // A message starts with random bytes, so this is an id by content that takes no CPU time.
        .message_id_fn(|message| MessageId::new(&message.data[..ID_BYTES]))
        .build()?)
}

impl Node {
    pub fn new(transport: Shaped, first_heartbeat: Duration) -> Result<Self> {
        let (id, tally) = (transport.id, Arc::<Mutex<Tally>>::default());
        let behaviour = Behaviour::new_with_transform(
            MessageAuthenticity::Anonymous,
            config(first_heartbeat)?,
            Counter(tally.clone()),
        )?;
        // Gossipsub keeps only its mesh's connections alive, and the graph must not change.
        let config = libp2p_swarm::Config::with_executor(|task| drop(tokio::spawn(task)))
            .with_idle_connection_timeout(Duration::from_secs(3600));
        Ok(Self { swarm: Swarm::new(transport.boxed(), behaviour, id, config), tally })
    }

    /// Takes each step at its time, and ends only on a fault.
    pub async fn run(mut self, steps: Vec<(Instant, Step)>) {
        let schedule = |(at, step): (Instant, Step)| sleep_until(at).map(|()| step);
        let mut steps: FuturesUnordered<_> = steps.into_iter().map(schedule).collect();
        let fault = loop {
            let outcome = tokio::select! {
                Some(step) = steps.next() => self.take(step),
                event = self.swarm.select_next_some() => self.handle(event).map(|step| {
                    steps.extend(step.map(schedule));
                }),
            };
            if let Err(fault) = outcome {
                break fault.to_string();
            }
        };
        lock(&self.tally).fault = Some(fault);
    }

    fn take(&mut self, step: Step) -> Result<()> {
        let (behaviour, now) = (self.swarm.behaviour_mut(), Instant::now());
        match step {
            Step::Subscribe => drop(behaviour.subscribe(&IdentTopic::new(TOPIC))?),
            Step::Dial(address) => self.swarm.dial(address)?,
            Step::NoteMesh => {
                let mut tally = lock(&self.tally);
                tally.peers = behaviour.all_peers().filter(|peer| !peer.1.is_empty()).count();
                tally.mesh = behaviour.all_mesh_peers().count();
            }
            Step::Publish(bytes) => {
                let id = behaviour.publish(IdentTopic::new(TOPIC), bytes)?;
                lock(&self.tally).published.push((id, now));
            }
            Step::Accept(id, from) => {
                behaviour.report_message_validation_result(&id, &from, MessageAcceptance::Accept);
                lock(&self.tally).validated.push((id, now));
            }
        }
        Ok(())
    }

    fn handle(&self, event: SwarmEvent<Event>) -> Result<Option<(Instant, Step)>> {
        match event {
            // Validations overlap, as Morpho's do.
            SwarmEvent::Behaviour(Event::Message { message_id, propagation_source, .. }) => Ok(
                Some((Instant::now() + VALIDATION, Step::Accept(message_id, propagation_source))),
            ),
            SwarmEvent::ConnectionClosed { .. }
            | SwarmEvent::IncomingConnectionError { .. }
            | SwarmEvent::OutgoingConnectionError { .. } => Err(format!("{event:?}").into()),
            _ => Ok(None),
        }
    }
}
