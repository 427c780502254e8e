//! Some bytes of a message, which all its fragments and all who hold them share.

use std::sync::Arc;

use bytes::Bytes;

use super::unwritten::Unwritten;

#[derive(Debug)]
enum Store {
    Written(Bytes),
    Unwritten(Unwritten),
}

/// It is small, as a large network has millions on their way.
#[derive(Clone, Debug, Default)]
pub(super) struct Body {
    store: Option<Arc<Store>>,
    /// Without a store it has no bytes, and its packet keeps a number of its own here.
    pub(super) start: u32,
    length: u32,
}

impl Body {
    /// Only the first 4 GB count.
    pub(super) fn written(bytes: Bytes) -> Self {
        let length = u32::try_from(bytes.len()).unwrap_or(u32::MAX);
        Self { store: Some(Arc::new(Store::Written(bytes))), start: 0, length }
    }

    pub(super) fn unwritten(message: Unwritten) -> Self {
        let length = message.len() as u32;
        Self { store: Some(Arc::new(Store::Unwritten(message))), start: 0, length }
    }

    pub(super) fn absent(start: u32) -> Self {
        Self { store: None, start, length: 0 }
    }

    #[inline]
    pub(super) fn is_absent(&self) -> bool {
        self.store.is_none()
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        self.length as usize
    }

    #[inline]
    pub(super) fn bytes(&self) -> &[u8] {
        let start = self.start as usize;
        self.whole().and_then(|whole| whole.get(start..start + self.len())).unwrap_or_default()
    }

    pub(super) fn shared(&self) -> Bytes {
        self.whole().map(|whole| whole.slice_ref(self.bytes())).unwrap_or_default()
    }

    #[inline]
    fn whole(&self) -> Option<&Bytes> {
        Some(match self.store.as_deref()? {
            Store::Written(bytes) => bytes,
            Store::Unwritten(message) => message.bytes(),
        })
    }

    /// What it is made from, if it is a whole message that need not be written to be read.
    #[inline]
    pub(super) fn as_unwritten(&self) -> Option<&Unwritten> {
        match self.store.as_deref()? {
            Store::Unwritten(message) if message.len() == self.len() => Some(message),
            _ => None,
        }
    }

    /// Appends its first bytes, and works out no more of a payload than those.
    #[inline]
    pub(super) fn append_start(&self, most: usize, out: &mut Vec<u8>) {
        let (start, count) = (self.start as usize, most.min(self.len()));
        match self.store.as_deref() {
            Some(Store::Unwritten(message)) => message.append(start..start + count, out),
            _ => out.extend_from_slice(self.bytes().get(..count).unwrap_or_default()),
        }
    }

    /// At most so many of its bytes from `start`.
    #[inline]
    pub(super) fn part(&self, start: usize, most: usize) -> Self {
        let start = start.min(self.len());
        let length = most.min(self.len() - start) as u32;
        Self { store: self.store.clone(), start: self.start + start as u32, length }
    }

    /// Other bytes of its store.
    #[inline]
    pub(super) fn shifted(&self, by: i32, length: usize) -> Self {
        let start = self.start.wrapping_add_signed(by);
        Self { store: self.store.clone(), start, length: length as u32 }
    }

    pub(super) fn is_clone_of(&self, other: &Self) -> bool {
        let place = |it: &Self| (it.store.as_ref().map(Arc::as_ptr), it.start, it.length);
        place(self) == place(other)
    }

    /// Takes in more bytes if they lie just after its own, and says whether it did.
    #[inline]
    pub(super) fn join(&mut self, next: &Self) -> bool {
        let stores = self.store.as_ref().zip(next.store.as_ref());
        let follows = stores.is_some_and(|(own, next)| Arc::ptr_eq(own, next))
            && next.start == self.start + self.length;
        if follows {
            self.length += next.length;
        }
        follows
    }
}
