//! A deterministic automaton, built lazily.
//!
//! A state is a set of items. An item is a state of the [`Automaton`], or an interleaving that is under way,
//! which holds one deterministic state for each of its parts.

use hashbrown::HashMap;

use super::Automaton;
use super::closure::Search;
use super::letters::{ANY, END, Letter};
use super::nfa::{NfaState, Part};
use crate::symbol::{Runs, SymbolId};

/// Past this many 32-bit words, [`Dfa::trim`] drops what was remembered.
const MAX_WORDS: usize = if cfg!(test) { 1 << 9 } else { 1 << 22 };
/// What a table entry takes, roughly.
const ENTRY_WORDS: usize = 4;

/// Keeps its number until [`Dfa::trim`] or [`Dfa::scan`] makes room, so it can be a key in a search.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct State(pub(super) u32);

pub(super) const DEAD: State = State(0);

/// An interleaving that is under way.
#[derive(Clone, Copy)]
pub(super) struct Instance(u32);

/// One thread's view of an [`Automaton`].
pub struct Dfa<'a> {
    pub(super) automaton: &'a Automaton,
    /// The items of each state, in ascending order. Instances are numbered after the automaton's states.
    sets: Runs,
    /// The number of each instance's interleaving, and then the states of its parts.
    instances: Runs,
    steps: HashMap<u64, State>,
    expectations: HashMap<State, Expected>,
    /// [`Dfa::choices`], or 0 where that is not known yet.
    choices: Vec<u64>,
    pub(super) words: usize,
    search: Search,
}

/// Where a sequence went wrong.
#[derive(Clone, Copy, Debug)]
pub struct Rejection {
    /// How many symbols were taken. If that is all of them, the sequence ended too early.
    pub accepted: usize,
    /// The state after those.
    pub state: State,
}

/// What may come next.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Expected {
    pub symbols: Vec<SymbolId>,
    /// How many more symbols there are than those listed.
    pub omitted: u64,
    pub any: bool,
    pub end: bool,
}

impl Expected {
    pub const MAX_SYMBOLS: usize = 100;
}

impl<'a> Dfa<'a> {
    pub(super) fn new(automaton: &'a Automaton) -> Self {
        let mut sets = Runs::default();
        sets.intern(&[]);
        let (instances, steps, expectations, choices, search) = Default::default();
        Self { automaton, sets, instances, steps, expectations, choices, words: 0, search }
    }

    /// The start of a group of grammars.
    pub fn start(&mut self, group: u32) -> State {
        self.state(&[self.automaton.starts[group as usize]])
    }

    /// Any number that the grammars don't use will do for an unknown symbol.
    #[inline]
    pub fn step(&mut self, state: State, symbol: SymbolId) -> Option<State> {
        Some(self.next(state, self.automaton.letters.get(symbol))).filter(|&next| next != DEAD)
    }

    #[inline]
    pub fn is_accepting(&mut self, state: State) -> bool {
        self.next(state, END) != DEAD
    }

    /// Bounds the memory. If the cache is full, all states but these are forgotten, and they get new numbers.
    #[inline]
    pub fn trim(&mut self, states: &mut [State]) {
        if self.is_full() {
            self.start_over(states);
        }
    }

    /// Holds a whole sequence against the first group of grammars, in bounded memory.
    #[inline]
    pub fn scan(&mut self, sequence: impl IntoIterator<Item = SymbolId>) -> Result<(), Rejection> {
        let (automaton, mut state) = (self.automaton, self.start(0));
        let letters = sequence.into_iter().map(|symbol| automaton.letters.get(symbol)).chain([END]);
        letters.enumerate().try_for_each(|(accepted, letter)| {
            self.trim(std::slice::from_mut(&mut state));
            match self.next(state, letter) {
                DEAD => return Err(Rejection { accepted, state }),
                next => state = next,
            }
            Ok(())
        })
    }

    pub fn expected(&mut self, state: State) -> &Expected {
        if !self.expectations.contains_key(&state) {
            let (ways, letters) = self.ways_on(state, Expected::MAX_SYMBOLS + 2);
            let all = letters.iter().flat_map(|&letter| &self.automaton.letters.symbols[letter]);
            let symbols: Vec<SymbolId> = all.copied().take(Expected::MAX_SYMBOLS).collect();
            let [any, end] = [ANY, END].map(|letter| self.allows(state, letter));
            self.words += symbols.len() + 4 * ENTRY_WORDS;
            let omitted = ways - symbols.len() as u64 - u64::from(any) - u64::from(end);
            self.expectations.insert(state, Expected { symbols, omitted, any, end });
        }
        &self.expectations[&state]
    }

    #[inline]
    pub(super) fn is_full(&self) -> bool {
        self.words > MAX_WORDS
    }

    /// The letters of the symbols that may come next, in ascending order.
    pub(super) fn letters_after(&mut self, state: State) -> Vec<Letter> {
        let mut letters = self.ways_on(state, usize::MAX).1;
        letters.retain(|&letter| letter != END);
        letters.sort_unstable();
        letters
    }

    #[inline]
    pub(super) fn next(&mut self, state: State, letter: Letter) -> State {
        let key = u64::from(state.0) << 32 | u64::from(letter);
        self.steps.get(&key).copied().unwrap_or_else(|| {
            let next = self.work_out(state, letter);
            self.words += ENTRY_WORDS;
            self.steps.insert(key, next);
            next
        })
    }

    #[cold]
    fn work_out(&mut self, state: State, letter: Letter) -> State {
        let (mut items, instances) = self.follow(state, letter);
        for instance in instances {
            let Some(advanced) = self.advance(instance, letter) else { continue };
            items.push(self.automaton.states() + advanced.0);
            if self.is_complete(advanced) {
                items.push(self.automaton.interleavings[self.instances.get(advanced.0)[0] as usize].exit);
            }
        }
        // The commonest outcome in a search, and comparing empty slices is slow on some processors.
        if items.is_empty() {
            return DEAD;
        }
        items.sort_unstable();
        items.dedup();
        self.state(&items)
    }

    /// The automaton's states that `letter` leads to, and the instances, old and new, that it is offered to.
    fn follow(&mut self, state: State, letter: Letter) -> (Vec<NfaState>, Vec<Instance>) {
        let states = self.automaton.states();
        let (plain, running) = split(self.sets.get(state.0), states);
        let running = if letter == END { &[] } else { running };
        let mut instances: Vec<_> = running.iter().map(|item| Instance(item - states)).collect();
        let mut targets = self.automaton.follow(plain, letter, &mut self.search);
        for launch in targets.extract_if(.., |target| *target >= states) {
            instances.push(self.launch(launch - states));
        }
        (targets, instances)
    }

    /// An interleaving that has read nothing yet.
    pub(super) fn launch(&mut self, interleaving: u32) -> Instance {
        let parts = self.automaton.interleavings[interleaving as usize].parts.iter();
        let run: Vec<u32> =
            [interleaving].into_iter().chain(parts.map(|p| self.state(&[p.start]).0)).collect();
        self.instance(&run)
    }

    /// Every part that sees the letter must take it, and at least one must see it. The others wait.
    pub(super) fn advance(&mut self, instance: Instance, letter: Letter) -> Option<Instance> {
        let mut run = self.instances.get(instance.0).to_vec();
        let parts = &self.automaton.interleavings[run[0] as usize].parts;
        let mut is_seen = false;
        for (state, _) in run[1..].iter_mut().zip(parts).filter(|(_, part)| part.sees(letter)) {
            is_seen = true;
            *state = Some(self.next(State(*state), letter)).filter(|&next| next != DEAD)?.0;
        }
        is_seen.then(|| self.instance(&run))
    }

    pub(super) fn is_complete(&mut self, instance: Instance) -> bool {
        let length = self.instances.get(instance.0).len();
        (1..length).all(|part| self.is_accepting(State(self.instances.get(instance.0)[part])))
    }

    /// Whether `letter` leads anywhere. Unlike a step, it adds no state for the whole of an interleaving.
    fn allows(&mut self, state: State, letter: Letter) -> bool {
        let (targets, instances) = self.follow(state, letter);
        let mut takes = |instance: Instance| {
            let parts = &self.automaton.interleavings[self.instances.get(instance.0)[0] as usize].parts;
            let mut seeing = (1..).zip(parts).filter(|(_, part)| part.sees(letter)).peekable();
            seeing.peek().is_some()
                && seeing
                    .all(|(part, _)| self.next(State(self.instances.get(instance.0)[part]), letter) != DEAD)
        };
        !targets.is_empty() || instances.into_iter().any(&mut takes)
    }

    /// The number of symbols that may come next, counting the end and `.` as one each, and their letters.
    /// There may be only the first `enough` of those.
    fn ways_on(&mut self, state: State, enough: usize) -> (u64, Vec<Letter>) {
        let automaton = self.automaton;
        if let Some(before) = &automaton.ways_before {
            automaton.closures.reach(self.sets.get(state.0), &mut self.search);
            let ranges = self.search.ranges.iter();
            let ways = ranges.clone().map(|range| before[range.end as usize] - before[range.start as usize]);
            let offered = ranges.flat_map(|range| automaton.leaving.span(range.clone()));
            return (ways.sum(), offered.copied().take(enough).collect());
        }
        let mut letters = Vec::new();
        self.offered(state, &mut letters);
        letters.sort_unstable();
        letters.dedup();
        if !automaton.interleavings.is_empty() {
            letters.retain(|&letter| self.allows(state, letter));
        }
        (letters.iter().map(|&letter| automaton.letters.width(letter)).sum(), letters)
    }

    /// Adds the letters on the edges that leave a state, or a part of one of its instances.
    fn offered(&mut self, state: State, letters: &mut Vec<Letter>) {
        let automaton = self.automaton;
        let (plain, running) = split(self.sets.get(state.0), automaton.states());
        automaton.closures.reach(plain, &mut self.search);
        letters.extend(self.search.ranges.iter().flat_map(|range| automaton.leaving.span(range.clone())));
        // Beside a `.`, a symbol that a part names can lead elsewhere than one that none does.
        for item in running {
            let parts =
                &automaton.interleavings[self.instances.get(item - automaton.states())[0] as usize].parts;
            if parts.iter().any(Part::sees_all) {
                letters.extend(parts.iter().flat_map(|part| &part.letters));
            }
        }
        let parts = running.iter().flat_map(|item| &self.instances.get(item - automaton.states())[1..]);
        for part in parts.copied().collect::<Vec<_>>() {
            self.offered(State(part), letters);
        }
    }

    /// The number from [`Dfa::ways_on`].
    #[inline]
    pub(super) fn choices(&mut self, state: State) -> u64 {
        if let Some(&known @ 1..) = self.choices.get(state.0 as usize) {
            return known;
        }
        let choices = self.ways_on(state, 0).0;
        *crate::symbol::grown_to(&mut self.choices, state.0) = choices;
        choices
    }

    pub(super) fn state(&mut self, items: &[u32]) -> State {
        State(intern(&mut self.sets, items, &mut self.words))
    }

    fn instance(&mut self, run: &[u32]) -> Instance {
        Instance(intern(&mut self.instances, run, &mut self.words))
    }

    #[cold]
    fn start_over(&mut self, states: &mut [State]) {
        let (full, mut copies) = (std::mem::replace(self, Self::new(self.automaton)), HashMap::new());
        states.iter_mut().for_each(|state| *state = self.copy(&full, *state, &mut copies));
        // A state that is large by itself must not fill the cache again at once.
        self.words = 0;
    }

    fn copy(&mut self, old: &Self, state: State, copies: &mut HashMap<State, State>) -> State {
        if let Some(&copy) = copies.get(&state) {
            return copy;
        }
        let states = self.automaton.states();
        let mut items = old.sets.get(state.0).to_vec();
        for item in items.iter_mut().filter(|item| **item >= states) {
            let mut run = old.instances.get(*item - states).to_vec();
            run[1..].iter_mut().for_each(|part| *part = self.copy(old, State(*part), copies).0);
            *item = states + self.instance(&run).0;
        }
        items.sort_unstable();
        *copies.entry(state).or_insert(self.state(&items))
    }
}

/// The items that are states of the automaton, and those that are instances.
fn split(items: &[u32], states: u32) -> (&[NfaState], &[u32]) {
    items.split_at(items.partition_point(|&item| item < states))
}

fn intern(runs: &mut Runs, run: &[u32], words: &mut usize) -> u32 {
    let known = runs.len();
    let number = runs.intern(run);
    *words += (runs.len() - known) * (ENTRY_WORDS + run.len());
    number
}
