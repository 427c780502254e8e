//! Puts a [`Scheme`] in the registry, with its type and its backend erased.

use std::sync::Arc;

use morpho_coding::{Meter, Stream};
use morpho_curve::{Backend, Crypto, Model, Real};

use super::batch::{self, Signed};
use super::role::Context;
use super::route::Routes;
use super::{Names, Roster, Scheme, Statement};
use crate::registry::AnyScheme;
use crate::transfer::Descriptor;
use crate::{Dealer, Family, Info, Layout, Sizes, Slots, Transfer, Unsupported};

/// The largest group or ring that a transfer may ask for.
const MOST_MEMBERS: usize = 4096;

/// A dealt [`Scheme`], where the methods are described.
pub(super) trait Keys<B: Backend>: Send + Sync {
    fn fingerprint(&self, signer: usize) -> Vec<u8>;
    fn sign(
        &self,
        statement: &Statement,
        earlier: Option<&Slots<B>>,
        nonces: &mut Stream,
        meter: &mut Meter,
    ) -> Slots<B>;
    fn sign_all(
        &self,
        statements: &[Statement],
        nonces: &mut Stream,
        meter: &mut Meter,
    ) -> Vec<Slots<B>>;
    fn verify(
        &self,
        items: &[Option<Signed<B>>],
        weights: &mut Stream,
        meter: &mut Meter,
    ) -> Vec<bool>;
    fn trace(&self, statement: &Statement, slots: &Slots<B>, meter: &mut Meter) -> Option<usize>;
    fn without(&self, member: usize) -> Option<Arc<dyn Keys<B>>>;
}

impl<B: Backend, S: Scheme<B>> Keys<B> for S {
    fn fingerprint(&self, signer: usize) -> Vec<u8> {
        Scheme::fingerprint(self, signer)
    }

    fn sign(
        &self,
        statement: &Statement,
        earlier: Option<&Slots<B>>,
        nonces: &mut Stream,
        meter: &mut Meter,
    ) -> Slots<B> {
        match earlier {
            Some(earlier) => self.extend(statement, earlier, nonces, meter),
            None => Scheme::sign(self, statement, nonces, meter),
        }
    }

    fn sign_all(
        &self,
        statements: &[Statement],
        nonces: &mut Stream,
        meter: &mut Meter,
    ) -> Vec<Slots<B>> {
        Scheme::sign_all(self, statements, nonces, meter)
    }

    fn verify(
        &self,
        items: &[Option<Signed<B>>],
        weights: &mut Stream,
        meter: &mut Meter,
    ) -> Vec<bool> {
        batch::verify(self, items, weights, meter)
    }

    fn trace(&self, statement: &Statement, slots: &Slots<B>, meter: &mut Meter) -> Option<usize> {
        Scheme::trace(self, statement, slots, meter)
    }

    fn without(&self, member: usize) -> Option<Arc<dyn Keys<B>>> {
        Some(Arc::new(Scheme::without(self, member)?))
    }
}

pub(super) type Deal<B> = fn(&Roster) -> Arc<dyn Keys<B>>;

/// A scheme over plain bytes in the registry.
pub(crate) struct Plain {
    pub(super) info: Info,
    pub(super) names: Names,
    once_per_period: bool,
    key_bytes: (usize, usize),
    pub(super) layout: fn(usize) -> Layout,
    pub(super) real: Deal<Real>,
    pub(super) model: Deal<Model>,
}

impl Plain {
    pub(super) fn new<R: Scheme<Real>, M: Scheme<Model>>() -> Self {
        Self {
            info: Info { has_group: R::NAMES != Names::Signer, ..R::INFO },
            names: R::NAMES,
            once_per_period: R::ONCE_PER_PERIOD,
            key_bytes: R::KEY_BYTES,
            layout: R::layout,
            real: |roster| Arc::new(R::deal(roster)),
            model: |roster| Arc::new(M::deal(roster)),
        }
    }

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
        let kind = if self.names == Names::Ring { "ring" } else { "group" };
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

    pub(super) fn context<B: Backend>(
        &self,
        deal: Deal<B>,
        transfer: &Transfer,
    ) -> Result<Context<B>, Unsupported> {
        let (name, roster) = (self.info.name, self.roster(transfer)?);
        let keys = deal(&roster);
        let sources = transfer.signers().filter_map(|node| roster.member_at(node));
        let public_keys: Vec<Vec<u8>> = sources.map(|source| keys.fingerprint(source)).collect();
        Ok(Context {
            name,
            descriptor: Arc::new(Descriptor::new(name, transfer, &public_keys)),
            layout: (self.layout)(roster.members),
            once_per_period: self.once_per_period,
            sources_share_a_group: self.info.has_group && transfer.sessions.len() > 1,
            routes: self.routes(transfer).map(Arc::new),
            roster,
            keys,
        })
    }
}

impl AnyScheme for Plain {
    fn info(&self) -> Info {
        self.info.clone()
    }

    fn sizes(&self, transfer: &Transfer) -> Sizes {
        // Far past what `deal` allows, and far from overflowing.
        let members = self.members(transfer).min(1 << 24);
        let route = self.routes(transfer).map_or(0, |routes| routes.most_bytes());
        Sizes::new((self.layout)(members).bytes() + route, self.key_bytes.0, self.key_bytes.1)
    }

    fn deal(&self, transfer: &Transfer, crypto: Crypto) -> Result<Dealer, Unsupported> {
        Ok(match crypto {
            Crypto::Real => self.context(self.real, transfer)?.into_dealer(),
            Crypto::Model => self.context(self.model, transfer)?.into_dealer(),
        })
    }

    fn plain(&self) -> Option<&Plain> {
        Some(self)
    }
}
