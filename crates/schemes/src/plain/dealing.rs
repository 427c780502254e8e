//! Decides who signs in a transfer, and deals their keys on either backend.

use std::sync::Arc;

use morpho_curve::Crypto;

use super::hop;
use super::keys::{Keys, Value};
use super::pairing::Anonymity;
use super::role::Context;
use super::roster::Roster;
use super::route::Routes;
use crate::handle::AnyScheme;
use crate::transfer::Descriptor;
use crate::{Dealer, Family, GroupManager, HopKeys, Info, Layout, Sizes, Transfer, Unsupported};

/// The largest group or ring that a transfer may ask for.
const MOST_MEMBERS: usize = 4096;

type Deal<V> = Box<dyn Fn(&Roster) -> Arc<dyn Keys<V>> + Send + Sync>;

/// A scheme over plain bytes, whose signatures are `R` under `real` and `M` under `model`.
pub(super) struct Plain<R, M> {
    pub(super) info: Info,
    pub(super) anonymity: Anonymity,
    pub(super) once_per_period: bool,
    /// Public, then secret.
    pub(super) key_bytes: (usize, usize),
    /// In a group or ring of this size.
    pub(super) signature_bytes: fn(usize) -> usize,
    pub(super) pairing_layout: Option<Layout>,
    pub(super) real: Deal<R>,
    pub(super) model: Deal<M>,
}

impl<R, M> Plain<R, M> {
    fn routes(&self, transfer: &Transfer) -> Option<Routes> {
        (self.info.family == Family::Path).then(|| Routes::new(transfer))
    }

    fn members(&self, transfer: &Transfer) -> usize {
        let asked = transfer.group_size.filter(|_| self.info.has_group);
        asked.unwrap_or_else(|| transfer.signers().count())
    }

    fn roster(&self, transfer: &Transfer) -> Result<Roster, Unsupported> {
        let name = self.info.name;
        if self.info.family == Family::Path {
            if transfer.max_hops == 0 {
                let reason = format!("`{name}` signs a path, and the transfer allows no hop");
                return Err(Unsupported::new(reason, "allow at least one"));
            }
            return Ok(Roster::nodes(name, "sign", transfer));
        }
        let (members, sources) = (self.members(transfer), transfer.signers().count());
        let kind = if self.anonymity == Anonymity::Ring { "ring" } else { "group" };
        if members < sources {
            return Err(Unsupported::new(
                format!("a `{name}` {kind} of {members} is too small, as every source is a member"),
                format!("make the group size at least {sources}, or leave it out"),
            ));
        }
        if members > MOST_MEMBERS && self.info.has_group {
            return Err(Unsupported::new(
                format!("a `{name}` {kind} of {members} is too large"),
                format!("make the group size at most {MOST_MEMBERS}"),
            ));
        }
        Ok(Roster::sources(name, transfer, members))
    }

    fn context<V>(&self, deal: &Deal<V>, transfer: &Transfer) -> Result<Context<V>, Unsupported> {
        let (name, roster) = (self.info.name, self.roster(transfer)?);
        let keys = deal(&roster);
        let sources = transfer.signers().filter_map(|node| roster.member_at(node));
        let public_keys: Vec<Vec<u8>> = sources.map(|source| keys.fingerprint(source)).collect();
        Ok(Context {
            name,
            descriptor: Arc::new(Descriptor::new(name, transfer, &public_keys)),
            once_per_period: self.once_per_period,
            sources_share_a_group: self.info.has_group && transfer.sessions.len() > 1,
            routes: self.routes(transfer).map(Arc::new),
            roster,
            keys,
        })
    }
}

impl<R: Value, M: Value> AnyScheme for Plain<R, M> {
    fn info(&self) -> Info {
        self.info.clone()
    }

    fn sizes(&self, transfer: &Transfer) -> Sizes {
        // Far past what `deal` allows, and far from overflowing.
        let members = self.members(transfer).min(1 << 24);
        let route = self.routes(transfer).map_or(0, |routes| routes.most_bytes());
        Sizes::new((self.signature_bytes)(members) + route, self.key_bytes.0, self.key_bytes.1)
    }

    fn deal(&self, transfer: &Transfer, crypto: Crypto) -> Result<Dealer, Unsupported> {
        Ok(match crypto {
            Crypto::Real => self.context(&self.real, transfer)?.into_dealer(),
            Crypto::Model => self.context(&self.model, transfer)?.into_dealer(),
        })
    }

    fn hop_keys(&self, transfer: &Transfer, crypto: Crypto) -> Result<HopKeys, &'static str> {
        match (self.anonymity, crypto) {
            (Anonymity::Group, _) => Err("only the group's manager can tell who signed"),
            (Anonymity::Ring, _) => Err("nobody can tell which member of a ring signed"),
            (Anonymity::None, Crypto::Real) => Ok(hop::deal(self.info.name, transfer, &self.real)),
            (Anonymity::None, Crypto::Model) => {
                Ok(hop::deal(self.info.name, transfer, &self.model))
            }
        }
    }

    fn group_manager(
        &self,
        transfer: &Transfer,
        crypto: Crypto,
    ) -> Option<Result<GroupManager, Unsupported>> {
        (self.anonymity == Anonymity::Group).then(|| {
            transfer.check(&self.info)?;
            Ok(match crypto {
                Crypto::Real => GroupManager::new(self.context(&self.real, transfer)?),
                Crypto::Model => GroupManager::new(self.context(&self.model, transfer)?),
            })
        })
    }

    fn pairing_layout(&self) -> Option<Layout> {
        self.pairing_layout
    }
}
