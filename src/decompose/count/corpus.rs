//! All that the threads kept, as one text.
//!
//! The text is spelt in letters. A letter is a symbol within one scope, so no run is in two scopes. Letters are
//! numbered by scope and then bytewise. The empty fragment is spelt by a letter of its own, the first of its scope.

use std::ops::Range;

use super::census::Census;
use super::tally::Time;
use crate::error::{Error, Result, add_counts};
use crate::lists::Lists;
use crate::symbol::{Alphabet, SymbolId, grown_to};

pub type Letter = u32;

/// A run of the text.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Place {
    pub start: u32,
    pub length: u32,
}

/// A sequence with its appendix, or a fragment that a table has counted.
#[derive(Clone, Copy)]
pub struct Source {
    pub place: Place,
    /// `None` for a fragment.
    pub sequence_length: Option<u32>,
    /// What each fragment that is cut from it adds to a count, and the first to a support.
    pub count: u64,
    pub support: u64,
}

#[derive(Default)]
pub struct Corpus {
    /// In ascending order.
    pub alphabet: Alphabet,
    pub sources: Vec<Source>,
    pub sequences_in_scope: Vec<u64>,
    /// How often each letter stands in the text.
    pub frequencies: Vec<u32>,
    text: Vec<Letter>,
    /// In step with the text, or empty.
    times: Vec<Time>,
    /// The scope of each letter, and its symbol plus one, or 0 for the empty fragment.
    letters: Vec<(u32, u32)>,
}

impl Place {
    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.length as usize
    }
}

impl Corpus {
    /// Each census comes with a new number for each of its scopes.
    pub fn new(mut censuses: Vec<(Census, Vec<u32>)>) -> Result<Self> {
        censuses.iter_mut().try_for_each(|(census, _)| census.overflow.take().map_or(Ok(()), Err))?;
        let size: usize = censuses.iter().map(|(census, _)| census.held.size() + census.table.size()).sum();
        if size > u32::MAX as usize {
            return Err(Error::new("cannot hold more than 4 billion symbols; count the input in parts"));
        }
        let has_times = censuses.iter().any(|(census, _)| census.has_times);
        let alphabets = censuses.iter_mut().map(|(census, _)| std::mem::take(&mut census.alphabet));
        let (alphabet, renumbered) = Alphabet::union(alphabets.collect());
        let mut corpus = Self { alphabet, text: Vec::with_capacity(size), ..Self::default() };
        let mut scope_of_source = Vec::new();
        for ((census, scopes), symbols) in censuses.into_iter().zip(renumbered) {
            for (&scope, &sequences) in scopes.iter().zip(&census.sequences_in_scope) {
                let total = grown_to(&mut corpus.sequences_in_scope, scope);
                *total = add_counts(*total, sequences)?;
            }
            for sequence in census.held.iter() {
                let (place, count) = (corpus.append(sequence.symbols, &symbols), sequence.copies);
                corpus.sources.push(Source {
                    place,
                    sequence_length: Some(sequence.length),
                    count,
                    support: count,
                });
                scope_of_source.push(scopes[sequence.scope as usize]);
                if has_times {
                    corpus.times.extend(sequence.times);
                    corpus.times.resize(corpus.text.len(), Time::UNKNOWN);
                }
            }
            for (scope, fragment, tally) in census.table.iter() {
                let (place, count) = (corpus.append(fragment, &symbols), tally.count);
                corpus.sources.push(Source { place, sequence_length: None, count, support: tally.support });
                scope_of_source.push(scopes[scope as usize]);
                if has_times {
                    corpus.times.resize(corpus.text.len() - 1, Time::default());
                    corpus.times.push(tally.duration);
                }
            }
        }
        corpus.spell(&scope_of_source);
        corpus.frequencies = vec![0; corpus.letters.len()];
        corpus.text.iter().for_each(|&letter| corpus.frequencies[letter as usize] += 1);
        Ok(corpus)
    }

    /// Adds to the text in the letters that a single scope has.
    #[inline]
    fn append(&mut self, symbols: &[SymbolId], renumbered: &[SymbolId]) -> Place {
        let start = self.text.len() as u32;
        self.text.extend(symbols.iter().map(|&symbol| renumbered[symbol as usize] + 1));
        self.text.extend(symbols.is_empty().then_some(0));
        Place { start, length: self.text.len() as u32 - start }
    }

    /// Gives each scope letters of its own.
    fn spell(&mut self, scope_of_source: &[u32]) {
        if self.sequences_in_scope.len() <= 1 {
            return self.letters.extend((0..=self.alphabet.len() as u32).map(|symbol| (0, symbol)));
        }
        let places = scope_of_source.iter().copied().zip(self.sources.iter().map(|source| source.place));
        let mut letter_of = vec![0; self.alphabet.len() + 1];
        let mut last_scope = vec![u32::MAX; letter_of.len()];
        for (scope, places) in (0..).zip(Lists::grouped(self.sequences_in_scope.len(), places).iter()) {
            let first = self.letters.len();
            for &symbol in places.iter().flat_map(|place| &self.text[place.range()]) {
                if std::mem::replace(&mut last_scope[symbol as usize], scope) != scope {
                    self.letters.push((scope, symbol));
                }
            }
            self.letters[first..].sort_unstable();
            for (letter, &(_, symbol)) in (first as Letter..).zip(&self.letters[first..]) {
                letter_of[symbol as usize] = letter;
            }
            for place in places {
                self.text[place.range()].iter_mut().for_each(|symbol| *symbol = letter_of[*symbol as usize]);
            }
        }
    }

    pub fn len(&self) -> usize {
        self.text.len()
    }

    #[inline]
    pub fn letters(&self, place: Place) -> &[Letter] {
        &self.text[place.range()]
    }

    #[inline]
    pub fn first_letter(&self, place: Place) -> Letter {
        self.text[place.start as usize]
    }

    #[inline]
    pub fn scope_of(&self, letter: Letter) -> u32 {
        self.letters[letter as usize].0
    }

    #[inline]
    pub fn scope(&self, place: Place) -> u32 {
        self.scope_of(self.first_letter(place))
    }

    #[inline]
    pub fn symbols(&self, place: Place) -> impl ExactSizeIterator<Item = SymbolId> {
        let letters = self.letters(place);
        let is_empty = letters.len() == 1 && self.letters[letters[0] as usize].1 == 0;
        letters[usize::from(is_empty)..].iter().map(|&letter| self.letters[letter as usize].1 - 1)
    }

    pub fn has_times(&self) -> bool {
        !self.times.is_empty()
    }

    /// From the first symbol of a run to its last, over all copies of its source.
    #[inline]
    pub fn duration(&self, place: Place) -> Result<Time> {
        Time::across(self.times.get(place.range()))
    }
}
