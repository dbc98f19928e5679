//! The buffers that hold interned values.

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Range;

use foldhash::fast::RandomState;

/// A buffer that holds interned values end to end.
pub trait Arena: Default + Sync {
    type Value: ?Sized + Ord;
    /// Returns the length of the buffer afterwards.
    fn append(&mut self, value: &Self::Value) -> usize;
    fn slice(&self, range: Range<usize>) -> &Self::Value;
    fn holds_at(&self, range: Range<usize>, value: &Self::Value) -> bool;
    /// The item at a place as a number, or 0 at the end.
    fn first_item(&self, start: usize) -> usize;
    fn hash(state: &RandomState, value: &Self::Value) -> u64;
    /// The start of a value as a number that sorts as the value does, unless it ties.
    fn prefix(value: &Self::Value) -> u128;
}

impl Arena for String {
    type Value = str;

    fn append(&mut self, value: &str) -> usize {
        self.push_str(value);
        self.len()
    }

    #[inline]
    fn slice(&self, range: Range<usize>) -> &str {
        &self[range]
    }

    #[inline(always)]
    fn holds_at(&self, range: Range<usize>, value: &str) -> bool {
        same_bytes(&self.as_bytes()[range], value.as_bytes())
    }

    #[inline(always)]
    fn first_item(&self, start: usize) -> usize {
        self.as_bytes().get(start).map_or(0, |&byte| byte.into())
    }

    #[inline(always)]
    fn hash(state: &RandomState, value: &str) -> u64 {
        let mut hasher = state.build_hasher();
        hasher.write(value.as_bytes());
        hasher.finish()
    }

    fn prefix(value: &str) -> u128 {
        Vec::<u8>::prefix(value.as_bytes())
    }
}

impl<T: Copy + Ord + Hash + Sync + Into<u128>> Arena for Vec<T> {
    type Value = [T];

    fn append(&mut self, value: &[T]) -> usize {
        self.extend_from_slice(value);
        self.len()
    }

    #[inline]
    fn slice(&self, range: Range<usize>) -> &[T] {
        &self[range]
    }

    #[inline]
    fn holds_at(&self, range: Range<usize>, value: &[T]) -> bool {
        self[range] == *value
    }

    #[inline(always)]
    fn first_item(&self, start: usize) -> usize {
        self.get(start).map_or(0, |&item| item.into() as usize)
    }

    #[inline]
    fn hash(state: &RandomState, value: &[T]) -> u64 {
        state.hash_one(value)
    }

    fn prefix(value: &[T]) -> u128 {
        let item = |index: usize| value.get(index).map_or(0, |&item| item.into());
        (0..size_of::<u128>() / size_of::<T>())
            .fold(0, |prefix, index| prefix << (8 * size_of::<T>()) | item(index))
    }
}

/// For the few bytes of a symbol, a call to `memcmp` costs more than the comparison.
#[inline(always)]
pub(crate) fn same_bytes(a: &[u8], b: &[u8]) -> bool {
    fn same_ends<const SIZE: usize>(a: &[u8], b: &[u8]) -> bool {
        (a.first_chunk::<SIZE>() == b.first_chunk()) & (a.last_chunk::<SIZE>() == b.last_chunk())
    }
    a.len() == b.len()
        && match a.len() {
            1..4 => (a[0] == b[0]) & (a[a.len() / 2] == b[a.len() / 2]) & (a.last() == b.last()),
            4..8 => same_ends::<4>(a, b),
            8..=16 => same_ends::<8>(a, b),
            17..=32 => same_ends::<16>(a, b),
            _ => a == b,
        }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_difference_in_any_byte_is_seen() {
        for length in 0..40 {
            let plain = vec![b'a'; length];
            assert!(super::same_bytes(&plain, &plain.clone()));
            for place in 0..length {
                let mut other = plain.clone();
                other[place] = b'b';
                assert!(!super::same_bytes(&plain, &other), "{place} of {length}");
            }
        }
    }
}
