//! Finding separators, line ends and quotes with SIMD.
//!
//! They stand a few bytes apart, so a call to `memchr` for each would cost more than the search.

use wide::u8x16;

const WIDTH: usize = 64;

/// Tells which of 16 bytes are wanted, by setting all their bits.
pub trait Class: Fn(u8x16) -> u8x16 {}

impl<F: Fn(u8x16) -> u8x16> Class for F {}

/// The class of a few given bytes.
#[inline(always)]
pub fn any_of<const N: usize>(wanted: [u8; N]) -> impl Class {
    move |lanes: u8x16| {
        wanted.iter().fold(u8x16::splat(0), |equal, &byte| equal | lanes.simd_eq(u8x16::splat(byte)))
    }
}

/// The places of the bytes of a class, in order.
pub struct Marks<'a, C> {
    bytes: &'a [u8],
    class: C,
    /// The places not yet given, among the 64 bytes before `next_start`.
    found: u64,
    next_start: usize,
}

impl<'a, C: Class> Marks<'a, C> {
    #[inline(always)]
    pub fn new(bytes: &'a [u8], from: usize, class: C) -> Self {
        Self { bytes, class, found: 0, next_start: from }
    }

    /// The length of the bytes once there are no more.
    #[inline(always)]
    pub fn next_place(&mut self) -> usize {
        while self.found == 0 {
            let Some(rest) = self.bytes.get(self.next_start..) else { return self.bytes.len() };
            self.found = match rest.first_chunk::<WIDTH>() {
                Some(lanes) => places(lanes, &self.class),
                None => places(&zero_padded::<WIDTH>(rest), &self.class) & ((1 << rest.len()) - 1),
            };
            self.next_start += WIDTH;
        }
        let at = self.next_start - WIDTH + self.found.trailing_zeros() as usize;
        self.found &= self.found - 1;
        at
    }
}

/// A bit for each of up to 64 bytes that is of the class.
#[inline(always)]
pub fn places<const N: usize>(bytes: &[u8; N], class: impl Class) -> u64 {
    let vectors = bytes.as_chunks().0.iter().map(|&lanes| class(u8x16::from_array(lanes)));
    vectors.rev().fold(0, |found, wanted| found << 16 | u64::from(wanted.to_bitmask()))
}

#[cold]
pub fn zero_padded<const N: usize>(bytes: &[u8]) -> [u8; N] {
    let mut lanes = [0; N];
    lanes[..bytes.len()].copy_from_slice(bytes);
    lanes
}
