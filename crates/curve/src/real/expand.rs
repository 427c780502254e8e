//! Hashing to uniform bytes, and from those to a scalar.

use blstrs::Scalar;

/// RFC 9380's `expand_message_xmd` with SHA-256.
pub(super) fn expand_message<const LENGTH: usize>(tag: &[u8], message: &[u8]) -> [u8; LENGTH] {
    let mut bytes = [0; LENGTH];
    // SAFETY: each pointer comes with the length of its own slice.
    unsafe {
        blst::blst_expand_message_xmd(
            bytes.as_mut_ptr(),
            bytes.len(),
            message.as_ptr(),
            message.len(),
            tag.as_ptr(),
            tag.len(),
        );
    }
    bytes
}

/// RFC 9380's `hash_to_field` for the scalar field.
pub(crate) fn hash_to_scalar(tag: &[u8], message: &[u8]) -> Scalar {
    Scalar::from_be_bytes_mod_order(&expand_message::<48>(tag, message))
}
