//! Remembering results for texts that differ only in their digits, as most lines of a log do.
//!
//! The *skeleton* of a text has a zero for each digit.

use crate::symbol::Interner;

/// Past what stays in a core's cache, looking a skeleton up saves nothing.
const MAX_BYTES: usize = 256 << 10;
/// Where skeletons do not recur, this many texts are passed over for each that was kept in vain.
const PAUSE: usize = 32;

/// A value for each of the latest skeletons.
pub struct SkeletonCache<T> {
    skeletons: Interner<Vec<u8>>,
    values: Vec<T>,
    bytes: usize,
    hits: usize,
    pause: usize,
    skeleton: Vec<u8>,
}

impl<T> Default for SkeletonCache<T> {
    fn default() -> Self {
        let (skeletons, values, skeleton) = Default::default();
        Self { skeletons, values, bytes: 0, hits: 0, pause: 0, skeleton }
    }
}

impl<T> SkeletonCache<T> {
    /// The value of the text's skeleton, which `make` gives if it is new. `None` while skeletons do not recur.
    #[inline]
    pub fn get(&mut self, text: &str, make: impl FnOnce() -> T) -> Option<&T> {
        if self.bytes > MAX_BYTES {
            let pause = if self.hits < self.values.len() { PAUSE * self.values.len() } else { 0 };
            *self = Self { pause, ..Self::default() };
        }
        if self.pause > 0 {
            self.pause -= 1;
            return None;
        }
        self.skeleton.clear();
        self.skeleton.extend(text.bytes().map(|byte| if byte.is_ascii_digit() { b'0' } else { byte }));
        let id = self.skeletons.intern(&self.skeleton) as usize;
        if id == self.values.len() {
            self.values.push(make());
            self.bytes += text.len() + size_of::<T>();
        } else {
            self.hits += 1;
        }
        self.values.get(id)
    }
}
