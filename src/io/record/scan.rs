//! The bytes that end a symbol in JSON and in TSV.

use wide::u8x16;

use crate::io::stream::marks::{Class, any_of, places, zero_padded};

const LANES: usize = 16;

/// What JSON escapes: a quote, a backslash or a control character.
#[inline(always)]
pub fn escaped_in_json(lanes: u8x16) -> u8x16 {
    control(lanes) | any_of(*b"\"\\")(lanes)
}

/// Such as a tab or the end of a line.
#[inline(always)]
pub fn control(lanes: u8x16) -> u8x16 {
    lanes.min(u8x16::splat(0x1f)).simd_eq(lanes)
}

/// The first byte of the class from `from` on, or the length of `bytes`. The class must have zero.
#[inline(always)]
pub fn find(bytes: &[u8], from: usize, class: impl Class) -> usize {
    find_before(bytes, from, usize::MAX, class)
}

/// Like [`find`], but may give up with any place from `end` on.
#[inline(always)]
pub fn find_before(bytes: &[u8], mut from: usize, end: usize, class: impl Class) -> usize {
    while from < end {
        let rest = &bytes[from..];
        let found =
            places(&rest.first_chunk::<LANES>().copied().unwrap_or_else(|| zero_padded(rest)), &class);
        if found != 0 {
            return from + found.trailing_zeros() as usize;
        }
        from += LANES;
    }
    from
}
