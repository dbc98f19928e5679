//! Counting in a hash table, which takes no more memory for a longer input as long as its fragments recur.

use super::cuts::{Cut, Cuts};
use super::sequence::Sequence;
use super::tally::{Tally, Time};
use crate::error::Result;
use crate::symbol::{Runs, SymbolId};

/// What an entry weighs beside its symbols, in words.
const OVERHEAD: usize = 4;

#[derive(Default)]
pub struct Table {
    /// Each is a scope followed by symbols.
    fragments: Runs,
    tallies: Vec<Tally>,
    size: usize,
    /// The fragments of the current sequence, which count only once all of them have fitted.
    pending: Vec<(u32, Tally)>,
    /// Each fragment's index in `pending`, which is stale unless the entry there names the fragment.
    pending_index: Vec<u32>,
    key: Vec<SymbolId>,
}

impl Table {
    /// In words.
    pub fn size(&self) -> usize {
        self.size
    }

    /// Counts the fragments of a sequence, or none of them if the table outgrows `max_size`. Returns which.
    pub fn try_add(&mut self, sequence: &Sequence, cuts: &Cuts, max_size: usize) -> Result<bool> {
        self.pending.clear();
        cuts.cut(&sequence.key[Sequence::HEAD..], sequence.length(), |cut| {
            if self.size > max_size { Ok(()) } else { self.note(sequence, cut) }
        })?;
        if self.size > max_size {
            return Ok(false);
        }
        self.pending.iter().try_for_each(|&(id, tally)| self.tallies[id as usize].add(tally))?;
        Ok(true)
    }

    #[inline]
    fn note(&mut self, sequence: &Sequence, Cut { run, with_prefixes }: Cut) -> Result<()> {
        self.key.clear();
        self.key.push(sequence.scope());
        self.key.extend_from_slice(&sequence.key[Sequence::HEAD..][run.clone()]);
        for length in if with_prefixes { 1 } else { run.len() }..run.len() + 1 {
            let id = self.fragments.intern(&self.key[..1 + length]);
            if id as usize == self.tallies.len() {
                self.tallies.push(Tally::default());
                self.pending_index.push(0);
                self.size += length + OVERHEAD;
            }
            let duration = Time::across(sequence.times.get(run.start..run.start + length))?;
            let (index, count) = (&mut self.pending_index[id as usize], sequence.copies);
            match self.pending.get_mut(*index as usize) {
                Some((pending, tally)) if *pending == id => {
                    tally.add(Tally { count, support: 0, duration })?
                }
                _ => {
                    *index = self.pending.len() as u32;
                    self.pending.push((id, Tally { count, support: count, duration }));
                }
            }
        }
        Ok(())
    }

    /// Each fragment after its scope.
    pub fn iter(&self) -> impl Iterator<Item = (u32, &[SymbolId], Tally)> {
        let counted = self.fragments.iter().zip(&self.tallies).filter(|(_, tally)| tally.count > 0);
        counted.map(|(key, &tally)| (key[0], &key[1..], tally))
    }
}
