//! What a node knows of each message, by its id.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use bytes::Bytes;
use morpho_coding::Memo;
use sha2::{Digest, Sha256};

use super::rpc::Id;
use crate::SimTime;

/// Heartbeats for which a message is served and advertised, and for which its id stays seen. They
/// are those of Ethereum's specification.
const KEPT: u64 = 6;
pub(super) const ADVERTISED: u64 = 3;
const SEEN: u64 = 550;
/// The ids that one peer can make known between two heartbeats.
const MOST_RUMOURS: usize = 5000;
/// The forms of one slot that are kept to tell copies without hashing them.
const MOST_FORMS: usize = 4;

pub(super) type Place = (u32, u16);
/// The ids that any node of the process has worked out, with their messages.
pub(super) type Hashed = Arc<Memo<(Bytes, Id)>>;

#[derive(Default)]
pub(super) struct Entry {
    pub(super) is_seen: bool,
    /// Where it is, from when it is found valid until it leaves the cache.
    pub(super) place: Option<Place>,
    /// The ports whose peers are known to have it.
    pub(super) holders: Vec<usize>,
    /// Those that have advertised it and not been asked, and the last that was, with until when.
    pub(super) advertisers: Vec<usize>,
    pub(super) promise: Option<(usize, SimTime)>,
    /// One for each time that it was sent on request.
    pub(super) served: Vec<usize>,
}

#[derive(Default)]
pub(super) struct Cache {
    entries: BTreeMap<Id, Entry>,
    /// Ids, oldest first, each with the heartbeat before which it was found valid, seen or heard of.
    valid: VecDeque<(u64, Id, Place)>,
    seen: VecDeque<(u64, Id)>,
    rumours: VecDeque<(u64, Id)>,
    rumours_by: BTreeMap<usize, usize>,
    forms: BTreeMap<Place, Vec<(Bytes, Id)>>,
    hashed: Hashed,
}

impl Cache {
    pub(super) fn new(hashed: Hashed) -> Self {
        Self { hashed, ..Self::default() }
    }

    /// The id of a message with this body.
    pub(super) fn identify(&mut self, place: Place, body: Bytes) -> Id {
        let forms = self.forms.entry(place).or_default();
        let is_same = |form: &&(Bytes, Id)| std::ptr::eq(&form.0[..], &body[..]) || form.0 == body;
        if let Some(&(_, id)) = forms.iter().find(is_same) {
            return id;
        }
        let form =
            self.hashed.get(place).as_deref().filter(is_same).cloned().unwrap_or_else(|| {
                let hash = Sha256::new_with_prefix(place.0.to_le_bytes())
                    .chain_update(place.1.to_le_bytes());
                let id =
                    hash.chain_update(&body).finalize().first_chunk().copied().unwrap_or_default();
                self.hashed.put(place, (body.clone(), id), body.len());
                (body.clone(), id)
            });
        let id = form.1;
        forms.truncate(MOST_FORMS - 1);
        forms.push(form);
        id
    }

    pub(super) fn get(&mut self, id: &Id) -> Option<&mut Entry> {
        self.entries.get_mut(id)
    }

    /// The entry for an id that a peer names, unless that peer has named too many new ones.
    pub(super) fn hear(&mut self, id: Id, port: usize, heartbeat: u64) -> Option<&mut Entry> {
        if !self.entries.contains_key(&id) {
            let count = self.rumours_by.entry(port).or_default();
            *count = Some(*count + 1).filter(|&count| count <= MOST_RUMOURS)?;
            self.rumours.push_back((heartbeat, id));
        }
        Some(self.entries.entry(id).or_default())
    }

    /// A message's entry, and whether this is its first copy.
    pub(super) fn see(&mut self, id: Id, heartbeat: u64) -> (&mut Entry, bool) {
        let entry = self.entries.entry(id).or_default();
        let is_first = !std::mem::replace(&mut entry.is_seen, true);
        self.seen.extend(is_first.then_some((heartbeat, id)));
        (entry, is_first)
    }

    /// Keeps a message that is valid. Only its own form is remembered from now on.
    pub(super) fn keep(&mut self, id: Id, place: Place, heartbeat: u64) -> &mut Entry {
        self.valid.push_back((heartbeat, id, place));
        self.forms.entry(place).or_default().retain(|form| form.1 == id);
        let (entry, _) = self.see(id, heartbeat);
        entry.place = Some(place);
        entry
    }

    /// The body of the valid message in a place.
    pub(super) fn body(&self, place: Place) -> Option<&Bytes> {
        let is_valid =
            |form: &&(Bytes, Id)| self.entries.get(&form.1).is_some_and(|it| it.place.is_some());
        self.forms.get(&place)?.iter().find(is_valid).map(|form| &form.0)
    }

    /// The ids to advertise at a heartbeat.
    pub(super) fn recent(&self, heartbeat: u64) -> Vec<Id> {
        let recent = self.valid.iter().filter(|valid| valid.0 + ADVERTISED > heartbeat);
        recent.map(|valid| valid.1).collect()
    }

    /// Whether a heartbeat has anything to advertise or to let go, but for seen ids.
    pub(super) fn is_idle(&self) -> bool {
        self.valid.is_empty() && self.rumours.is_empty()
    }

    pub(super) fn serves(&self, generation: u32) -> bool {
        self.valid.iter().any(|valid| valid.2.0 == generation)
    }

    /// Lets go of what is too old at a heartbeat.
    pub(super) fn shift(&mut self, heartbeat: u64) {
        self.rumours_by.clear();
        while let Some((_, id, _)) =
            self.valid.pop_front_if(|valid| valid.0 + KEPT <= heartbeat + 1)
        {
            self.entries.insert(id, Entry { is_seen: true, ..Entry::default() });
        }
        while let Some((_, id)) = self.rumours.pop_front_if(|rumour| rumour.0 + KEPT <= heartbeat) {
            if self.entries.get(&id).is_some_and(|entry| !entry.is_seen) {
                self.entries.remove(&id);
            }
        }
        while let Some((_, id)) = self.seen.pop_front_if(|seen| seen.0 + SEEN <= heartbeat) {
            self.entries.remove(&id);
        }
    }

    pub(super) fn forget(&mut self, generation: u32) {
        self.forms.retain(|place, _| place.0 != generation);
    }
}
