//! An ordered set for the few generations that need attention at any one time.

#[derive(Default)]
pub(crate) struct ShortSet(Vec<u32>);

impl ShortSet {
    #[inline]
    pub(crate) fn set(&mut self, generation: u32, is_member: bool) {
        if !is_member && self.0.is_empty() {
            return;
        }
        match (self.0.binary_search(&generation), is_member) {
            (Ok(at), false) => drop(self.0.remove(at)),
            (Err(at), true) => self.0.insert(at, generation),
            _ => {}
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The members from `first` up, in order.
    #[inline]
    pub(crate) fn from(&self, first: u32) -> &[u32] {
        &self.0[self.0.partition_point(|&member| member < first)..]
    }
}
