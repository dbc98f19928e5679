//! What one thread keeps of the sequences that it reads.

use super::Counter;
use super::sequence::Sequence;
use super::table::Table;
use super::tally::Time;
use crate::error::{Error, Result, add_counts};
use crate::symbol::{Alphabet, Runs, SymbolId, grown_to};

/// The table may grow by a word for this many that are held. If the distinct fragments come to an end, it
/// therefore catches up with them, and nothing more is held.
const HELD_PER_TABLE_WORD: usize = 4;

pub struct Census<'a> {
    counter: &'a Counter,
    pub(super) alphabet: Alphabet,
    pub(super) sequences_in_scope: Vec<u64>,
    pub(super) table: Table,
    pub(super) held: Held,
    pub(super) has_times: bool,
    /// A sum that did not fit. It is told at the end, since the record where it shows depends on the threads.
    pub(super) overflow: Option<Error>,
    sequence: Sequence,
}

/// Distinct sequences that have not been cut yet.
#[derive(Default)]
pub(super) struct Held {
    keys: Runs,
    copies: Vec<u64>,
    /// Summed over the copies. Missing or empty unless all of them had times.
    times: Vec<Vec<Time>>,
    /// In words.
    size: usize,
}

pub(super) struct HeldSequence<'a> {
    pub scope: u32,
    pub length: u32,
    /// With the appendix.
    pub symbols: &'a [SymbolId],
    pub times: &'a [Time],
    pub copies: u64,
}

impl<'a> Census<'a> {
    pub fn new(counter: &'a Counter) -> Self {
        let (alphabet, sequences_in_scope, table, held, sequence) = Default::default();
        Self {
            counter,
            alphabet,
            sequences_in_scope,
            table,
            held,
            has_times: false,
            overflow: None,
            sequence,
        }
    }

    /// Scopes are numbered from 0. `times` has one for each symbol, in any one unit.
    #[inline]
    pub fn add<'s>(
        &mut self,
        scope: u32,
        symbols: impl ExactSizeIterator<Item = &'s str> + Clone,
        times: Option<&[Option<i128>]>,
        copies: u64,
    ) {
        let key = &mut self.sequence.key;
        key.clear();
        key.extend([scope, symbols.len() as u32]);
        self.alphabet.intern_all(symbols, key);
        self.sequence.copies = copies;
        self.has_times |= times.is_some();
        if self.overflow.is_none() {
            self.overflow = self.count_or_hold(times.unwrap_or_default()).err();
        }
    }

    /// Whether any sequence came with times.
    pub fn has_times(&self) -> bool {
        self.has_times
    }

    fn count_or_hold(&mut self, times: &[Option<i128>]) -> Result<()> {
        let (Counter { cuts, selection, table_size }, sequence) = (self.counter, &mut self.sequence);
        let sequences = grown_to(&mut self.sequences_in_scope, sequence.scope());
        *sequences = add_counts(*sequences, sequence.copies)?;
        sequence.times = Time::of_copies(times, sequence.copies).collect::<Result<_>>()?;
        for run in cuts.appendix(&sequence.key[Sequence::HEAD..]) {
            sequence.key.extend_from_within(Sequence::HEAD + run.start..Sequence::HEAD + run.end);
            if !times.is_empty() {
                sequence.times.extend_from_within(run);
            }
        }
        let allowed = table_size + self.held.size / HELD_PER_TABLE_WORD;
        let is_counted = if sequence.length() == 0 {
            // It would have no place in the corpus.
            self.table.try_add(sequence, cuts, usize::MAX)?
        } else {
            // Lift needs the sequences themselves.
            selection.top.is_none()
                && self.table.size() <= allowed
                && self.table.try_add(sequence, cuts, 2 * allowed)?
        };
        if is_counted { Ok(()) } else { self.held.add(sequence) }
    }
}

impl Held {
    fn add(&mut self, Sequence { key, times, copies }: &mut Sequence) -> Result<()> {
        let id = self.keys.intern(key);
        let Some(total) = self.copies.get_mut(id as usize) else {
            self.copies.push(*copies);
            self.size += key.len();
            if !times.is_empty() {
                *grown_to(&mut self.times, id) = std::mem::take(times);
            }
            return Ok(());
        };
        *total += *copies;
        if let Some(sums) = self.times.get_mut(id as usize) {
            *sums = sums.iter().zip(times).map(|(sum, time)| sum.plus(*time)).collect::<Result<_>>()?;
        }
        Ok(())
    }

    /// In words.
    pub fn size(&self) -> usize {
        self.size
    }

    pub fn iter(&self) -> impl Iterator<Item = HeldSequence<'_>> {
        self.keys.iter().zip(&self.copies).enumerate().map(|(id, (key, &copies))| {
            let times = self.times.get(id).map_or(&[][..], Vec::as_slice);
            HeldSequence { scope: key[0], length: key[1], symbols: &key[Sequence::HEAD..], times, copies }
        })
    }
}
