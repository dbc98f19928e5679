//! An automaton in which joining two states can be tried, priced and taken back.
//!
//! A near miss waits at the cell where it was rejected, so a join wakes only those that it concerns.

use super::trial::{MOVE_SIZE, Scope, Trial, seen};
use crate::grammar::learn::automaton::{Automaton, NONE, State};
use crate::grammar::learn::sample::Sample;
use crate::symbol::SymbolId;

/// Joining two states joins their successors too. A join that spreads further than this is given up.
const MOST_SPREAD: usize = 24;

/// What a join takes off the loss, and what it adds by the near misses that it lets through.
#[derive(Clone, Copy)]
pub struct Effect {
    pub saved: f64,
    pub leaked: f64,
}

pub struct Joins<'a> {
    trial: &'a Trial<'a>,
    automaton: Automaton,
    /// The state that each was joined to, or itself.
    joined_to: Vec<State>,
    /// As the automaton sees them, with their ends.
    misses: Sample,
    /// For each cell without a move, the near misses that stop there, with their positions.
    waiting: Vec<Vec<(u32, u32)>>,
    /// The states and the new moves of the join that is being tried.
    touched: Vec<State>,
    added: Vec<usize>,
    pairs: Vec<(State, State)>,
    /// Cells looked at so far.
    pub work: usize,
}

impl<'a> Joins<'a> {
    /// `leaks` tells which near misses the other views let through.
    pub fn new(trial: &'a Trial, scope: &Scope, automaton: Automaton, leaks: &[bool]) -> Self {
        let mut misses = Sample::default();
        for ((miss, count), _) in trial.misses.iter().zip(leaks).filter(|(_, leaks)| **leaks) {
            misses.push(seen(scope, miss).chain([automaton.end()]), count);
        }
        let joined_to = (0..automaton.states() as State).collect();
        let (waiting, work) = (vec![Vec::new(); automaton.moves.len()], 0);
        let (added, touched, pairs) = Default::default();
        let mut joins = Self { trial, automaton, joined_to, misses, waiting, added, touched, pairs, work };
        (0..joins.misses.counts.len() as u32).for_each(|miss| joins.move_on(0, miss, 0));
        joins
    }

    pub fn find(&self, mut state: State) -> State {
        while self.joined_to[state as usize] != state {
            state = self.joined_to[state as usize];
        }
        state
    }

    /// Runs a near miss on from a position. Returns the last cell and position that it gets to.
    #[inline]
    fn run(&self, mut state: State, miss: u32, mut position: u32) -> (usize, u32) {
        let symbols = &self.misses.sequences[miss];
        loop {
            let cell = self.automaton.cell(self.find(state), symbols[position as usize]);
            state = self.automaton.moves[cell];
            if state == NONE || position as usize + 1 == symbols.len() {
                return (cell, position);
            }
            position += 1;
        }
    }

    fn move_on(&mut self, state: State, miss: u32, position: u32) {
        let (cell, position) = self.run(state, miss, position);
        if self.automaton.moves[cell] == NONE {
            self.waiting[cell].push((miss, position));
        }
    }

    /// Joins two states until the next [`Joins::keep`] or [`Joins::undo`].
    /// `None` unless that saves more than it leaks.
    pub fn attempt(&mut self, a: State, b: State) -> Option<Effect> {
        let mut effect = Effect { saved: 0.0, leaked: 0.0 };
        self.pairs.clear();
        self.pairs.push((a, b));
        while let Some((a, b)) = self.pairs.pop() {
            let (a, b) = (self.find(a), self.find(b));
            if a != b {
                if self.touched.len() == 2 * MOST_SPREAD {
                    return None;
                }
                effect.saved += self.join(a.min(b), a.max(b));
            }
        }
        self.touched.sort_unstable();
        self.touched.dedup();
        for &state in &self.touched {
            let joined = self.find(state);
            self.work += self.automaton.columns;
            for (symbol, _) in self.automaton.moves_of(joined) {
                for &(miss, position) in &self.waiting[self.automaton.cell(state, symbol)] {
                    let (cell, last) = self.run(joined, miss, position);
                    self.work += 4 + (last - position) as usize;
                    if self.automaton.moves[cell] != NONE {
                        effect.leaked += self.misses.counts[miss as usize] as f64 * self.trial.leak_price;
                        if effect.leaked >= effect.saved {
                            return None;
                        }
                    }
                }
            }
        }
        Some(effect)
    }

    /// Returns the loss saved, and queues the successors that must be joined in turn.
    fn join(&mut self, kept: State, gone: State) -> f64 {
        let mut saved = self.trial.size_price;
        self.joined_to[gone as usize] = kept;
        self.touched.extend([kept, gone]);
        self.work += self.automaton.columns;
        for symbol in 0..self.automaton.columns as SymbolId {
            let cell = self.automaton.cell(kept, symbol);
            match (self.automaton.moves[cell], self.automaton.moves[self.automaton.cell(gone, symbol)]) {
                (_, NONE) => {}
                (NONE, theirs) => {
                    self.automaton.moves[cell] = theirs;
                    self.added.push(cell);
                }
                targets => {
                    self.pairs.push(targets);
                    saved += MOVE_SIZE * self.trial.size_price;
                }
            }
        }
        saved
    }

    pub fn undo(&mut self) {
        self.touched.drain(..).for_each(|state| self.joined_to[state as usize] = state);
        self.added.drain(..).for_each(|cell| self.automaton.moves[cell] = NONE);
    }

    pub fn keep(&mut self) {
        self.added.clear();
        for state in std::mem::take(&mut self.touched) {
            for cell in self.automaton.cell(state, 0)..self.automaton.cell(state + 1, 0) {
                for (miss, position) in std::mem::take(&mut self.waiting[cell]) {
                    self.move_on(state, miss, position);
                }
            }
        }
    }

    pub fn finish(self) -> Automaton {
        let classes: Vec<State> = (0..self.joined_to.len() as State).map(|state| self.find(state)).collect();
        self.automaton.quotient(&classes)
    }
}
