//! One thread's view of a [`Matcher`]: a deterministic automaton, built as far as the input leads.

use hashbrown::HashMap;

use super::build::ANY_GRAMMAR;
use super::letters::{ANY, END, Letter};
use super::{Matcher, Workspace};
use crate::symbol::{Runs, SymbolId};

/// Past this many 32-bit words, all that was remembered is dropped.
const MOST_WORDS: usize = if cfg!(test) { 1 << 9 } else { 1 << 22 };
/// What a table entry takes, roughly.
const ENTRY_WORDS: usize = 4;

/// A set of states of the shared automaton, interned.
type Set = u32;
const EMPTY: Set = 0;

pub struct Scanner<'a> {
    matcher: &'a Matcher,
    sets: Runs,
    steps: HashMap<u64, Set>,
    /// The logarithm of the number of ways to go on from each set, or NaN if it is not known yet.
    costs: Vec<f64>,
    expectations: HashMap<Set, Expected>,
    words: usize,
    work: Workspace,
}

/// Where a sequence went wrong.
#[derive(Clone, Copy, Debug)]
pub struct Rejection {
    /// How many symbols were taken. If that is all of them, the sequence ended too early.
    pub accepted: usize,
    set: Set,
}

/// What could have come instead.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Expected {
    pub symbols: Vec<SymbolId>,
    /// How many more symbols there are than those listed.
    pub omitted: u64,
    pub any: bool,
    pub end: bool,
}

impl Expected {
    pub const MOST_SYMBOLS: usize = 100;
}

impl<'a> Scanner<'a> {
    pub(super) fn new(matcher: &'a Matcher) -> Self {
        let mut sets = Runs::default();
        sets.intern(&[]);
        let (steps, costs, expectations, work) = Default::default();
        Self { matcher, sets, steps, costs, expectations, words: 0, work }
    }

    /// Holds a sequence against the grammars of one group, or against all of them.
    /// Any number that the grammars don't use will do for an unknown symbol.
    pub fn scan(
        &mut self,
        group: Option<u32>,
        sequence: impl IntoIterator<Item = SymbolId>,
    ) -> Result<(), Rejection> {
        self.walk(group, sequence, |_, _| ())
    }

    /// The nats that it takes to write a sequence down, choosing evenly among what may come next.
    pub fn cost(&mut self, sequence: &[SymbolId]) -> Result<f64, Rejection> {
        let mut cost = 0.0;
        self.walk(None, sequence.iter().copied(), |scanner, set| cost += scanner.cost_of_choice(set))?;
        Ok(cost)
    }

    /// Explains the rejection that this scanner returned last.
    pub fn expected(&mut self, Rejection { set, .. }: Rejection) -> &Expected {
        let Self { matcher, sets, work, words, .. } = self;
        self.expectations.entry(set).or_insert_with(|| {
            let (ways, letters) = matcher.ways_on(sets.get(set), Expected::MOST_SYMBOLS + 2, work);
            let all = letters.iter().flat_map(|&letter| &matcher.letters.symbols[letter]);
            let symbols: Vec<SymbolId> = all.copied().take(Expected::MOST_SYMBOLS).collect();
            let [any, end] = [ANY, END].map(|letter| {
                matcher.step(sets.get(set), letter, work);
                !work.targets.is_empty()
            });
            *words += symbols.len() + 4 * ENTRY_WORDS;
            let omitted = ways - symbols.len() as u64 - u64::from(any) - u64::from(end);
            Expected { symbols, omitted, any, end }
        })
    }

    #[inline]
    fn walk(
        &mut self,
        group: Option<u32>,
        sequence: impl IntoIterator<Item = SymbolId>,
        mut before_step: impl FnMut(&mut Self, Set),
    ) -> Result<(), Rejection> {
        let matcher = self.matcher;
        let mut set = self.sets.intern(&[group.map_or(ANY_GRAMMAR, |group| matcher.starts[group as usize])]);
        let letters = sequence.into_iter().map(|symbol| matcher.letters.get(symbol)).chain([END]);
        letters.enumerate().try_for_each(|(accepted, letter)| {
            before_step(self, set);
            let next = match self.steps.get(&key(set, letter)) {
                Some(&next) => next,
                None => self.work_out(&mut set, letter),
            };
            if next == EMPTY {
                return Err(Rejection { accepted, set });
            }
            set = next;
            Ok(())
        })
    }

    /// Making room gives `set` a new number.
    #[cold]
    fn work_out(&mut self, set: &mut Set, letter: Letter) -> Set {
        if self.words > MOST_WORDS {
            let full = std::mem::replace(self, Self::new(self.matcher));
            *set = self.sets.intern(full.sets.get(*set));
        }
        self.matcher.step(self.sets.get(*set), letter, &mut self.work);
        let known = self.sets.len();
        let next = self.sets.intern(&self.work.targets);
        self.words += ENTRY_WORDS + (self.sets.len() - known) * (ENTRY_WORDS + self.work.targets.len());
        self.steps.insert(key(*set, letter), next);
        next
    }

    #[inline]
    fn cost_of_choice(&mut self, set: Set) -> f64 {
        if self.costs.len() <= set as usize {
            self.costs.resize(self.sets.len(), f64::NAN);
        }
        let cost = &mut self.costs[set as usize];
        if cost.is_nan() {
            *cost = (self.matcher.ways_on(self.sets.get(set), 0, &mut self.work).0 as f64).ln();
        }
        *cost
    }
}

#[inline]
fn key(set: Set, letter: Letter) -> u64 {
    u64::from(set) << 32 | u64::from(letter)
}
