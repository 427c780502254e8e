//! What a plain signature says.

pub(super) type Digest = [u8; 32];

/// What one signer says.
#[derive(Clone, Copy, Debug)]
pub(super) struct Part {
    /// A member of the [`Roster`]. Group and ring verifiers must not read it.
    pub(super) signer: usize,
    /// The hash of the message.
    pub(super) digest: Digest,
    /// Whether the signer hands the message to its final reader.
    pub(super) delivers: bool,
}

/// What a signature says.
#[derive(Clone, Debug)]
pub(super) struct Statement {
    /// The signers before the last, if it is a path.
    pub(super) earlier: Vec<Part>,
    pub(super) last: Part,
    /// An honest signer signs one message in each period.
    pub(super) period: Digest,
}

impl Statement {
    pub(super) fn single(signer: usize, digest: Digest, period: Digest) -> Self {
        Self { earlier: Vec::new(), last: Part { signer, digest, delivers: true }, period }
    }

    pub(super) fn parts(&self) -> impl Iterator<Item = &Part> {
        self.earlier.iter().chain([&self.last])
    }
}
