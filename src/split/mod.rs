//! Sorting keys into groups: the large ones by size, then the rest, then the empty sequences.

mod texts;

use std::cmp::Reverse;

pub use texts::Texts;

use crate::error::{Result, add_counts};
use crate::symbol::{Alphabet, grown_to};

pub const REST: &str = "__rest__";
pub const EMPTY: &str = "__empty__";

pub enum Key<'a> {
    Named(&'a str),
    /// The sequence has null where its key should be.
    Unknown,
    /// The sequence has no symbols.
    Empty,
}

const UNKNOWN_SLOT: usize = 0;
const EMPTY_SLOT: usize = 1;
const NAMED_SLOTS: usize = 2;

/// How many sequences have each key, in a part of the data.
#[derive(Default)]
pub struct KeyCounts {
    names: Alphabet,
    sizes: Vec<u64>,
}

impl KeyCounts {
    /// Returns this tally's slot for the key.
    #[inline(always)]
    pub fn add(&mut self, key: Key, copies: u64) -> Result<u32> {
        let slot = match key {
            Key::Named(name) => NAMED_SLOTS as u32 + self.names.intern(name),
            Key::Unknown => UNKNOWN_SLOT as u32,
            Key::Empty => EMPTY_SLOT as u32,
        };
        let size = grown_to(&mut self.sizes, slot);
        *size = add_counts(*size, copies)?;
        Ok(slot)
    }
}

pub struct Group {
    pub name: String,
    pub size: u64,
}

pub struct Grouping {
    /// In the order of output. None is empty.
    pub groups: Vec<Group>,
    /// For each tally, the place of each slot's group. A dropped sequence has a place past the last.
    pub places: Vec<Vec<u32>>,
}

/// Keys that fewer than `min_size` sequences have go together, and are left out if `drop_small`.
pub fn group(tallies: Vec<KeyCounts>, min_size: u64, drop_small: bool) -> Result<Grouping> {
    let (names, slot_sizes): (_, Vec<_>) =
        tallies.into_iter().map(|tally| (tally.names, tally.sizes)).unzip();
    let (names, numbers) = Alphabet::union(names);
    let mut places: Vec<Vec<u32>> = (numbers.into_iter())
        .map(|numbers| {
            (0..NAMED_SLOTS as u32).chain(numbers.iter().map(|id| id + NAMED_SLOTS as u32)).collect()
        })
        .collect();
    let mut sizes = vec![0; NAMED_SLOTS + names.len()];
    for (&slot, &size) in places.iter().zip(&slot_sizes).flat_map(|(slots, sizes)| slots.iter().zip(sizes)) {
        sizes[slot as usize] = add_counts(sizes[slot as usize], size)?;
    }

    let (large, mut small): (Vec<usize>, Vec<usize>) =
        (NAMED_SLOTS..sizes.len()).partition(|&slot| sizes[slot] >= min_size);
    if drop_small {
        small.clear();
    }
    small.extend((!drop_small || sizes[UNKNOWN_SLOT] >= min_size).then_some(UNKNOWN_SLOT));
    let name = |slot| escaped(names.get((slot - NAMED_SLOTS) as u32));
    let mut large: Vec<_> = large.into_iter().map(|slot| (Reverse(sizes[slot]), name(slot), slot)).collect();
    large.sort_unstable();

    let (mut groups, mut place_of_slot) = (Vec::new(), vec![u32::MAX; sizes.len()]);
    let mut add = |name: String, slots: &[usize]| -> Result<()> {
        let size = slots.iter().try_fold(0, |size, &slot| add_counts(size, sizes[slot]))?;
        if size > 0 {
            slots.iter().for_each(|&slot| place_of_slot[slot] = groups.len() as u32);
            groups.push(Group { name, size });
        }
        Ok(())
    };
    large.into_iter().try_for_each(|(_, name, slot)| add(name, &[slot]))?;
    add(REST.to_owned(), &small)?;
    add(EMPTY.to_owned(), &[EMPTY_SLOT])?;
    places.iter_mut().flatten().for_each(|slot| *slot = place_of_slot[*slot as usize]);
    Ok(Grouping { groups, places })
}

/// A key that could be taken for one of the two special groups, or for an escaped key, gains a `_`.
fn escaped(key: &str) -> String {
    let is_like =
        |special| key.strip_prefix(special).is_some_and(|rest: &str| rest.bytes().all(|byte| byte == b'_'));
    if is_like(REST) || is_like(EMPTY) { format!("{key}_") } else { key.to_owned() }
}
