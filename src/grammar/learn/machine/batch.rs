//! Words laid end to end in a few lanes. Each step of an automaton waits for the last, so a processor takes a step in
//! each lane in the time of one.

use super::{Column, END};

pub(super) const LANES: usize = 4;

pub struct Batch {
    pub(super) rows: Vec<[Column; LANES]>,
    /// Where each word ends, in the flattened rows.
    pub(super) ends: Vec<u32>,
}

impl Batch {
    pub const MAX_WORDS: usize = 64;

    pub fn new<'a>(words: impl Iterator<Item = &'a [Column]>) -> Self {
        let (mut rows, mut lengths) = (Vec::with_capacity(256), [0; LANES]);
        let place = |word: &[Column]| {
            let lane = (0..LANES).min_by_key(|&lane| lengths[lane]).expect("a lane");
            let (start, end) = (lengths[lane], lengths[lane] + word.len());
            rows.resize(rows.len().max(end + 1), [END; LANES]);
            rows[start..].iter_mut().zip(word).for_each(|(row, &column)| row[lane] = column);
            lengths[lane] = end + 1;
            (end * LANES + lane) as u32
        };
        let ends = words.map(place).collect();
        Self { rows, ends }
    }
}
