//! Numbers of one width as bytes: little-endian, with no bits between them.

use dashu_int::UBig;

pub(crate) fn pack(numbers: &[UBig], bits: usize) -> Vec<u8> {
    let mut bytes = UBig::from_chunks(numbers.iter(), bits).to_le_bytes().into_vec();
    bytes.resize((numbers.len() * bits).div_ceil(8), 0);
    bytes
}

/// `None` unless these are exactly the bytes that [`pack`] makes of so many numbers.
pub(crate) fn unpack(bytes: &[u8], count: usize, bits: usize) -> Option<Vec<UBig>> {
    let whole = (bytes.len() == (count * bits).div_ceil(8)).then(|| UBig::from_le_bytes(bytes))?;
    let mut numbers = whole.to_chunks(bits).into_vec();
    (numbers.len() <= count).then(|| {
        numbers.resize(count, UBig::ZERO);
        numbers
    })
}
