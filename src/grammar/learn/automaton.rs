//! A deterministic automaton over a small alphabet, as a table.

use hashbrown::HashMap;

use crate::grammar::graph::Components;
use crate::symbol::SymbolId;

pub type State = u32;

/// In the table: there is no such move.
pub const NONE: State = State::MAX;

/// State 0 is the start. A sequence may end in a state that has a move in the last column.
#[derive(Clone)]
pub struct Automaton {
    pub columns: usize,
    pub moves: Vec<State>,
}

impl Automaton {
    pub fn new(symbols: usize) -> Self {
        Self { columns: symbols + 1, moves: vec![NONE; symbols + 1] }
    }

    /// Accepts every sequence of the symbols that are marked.
    pub fn bag(symbols: &[bool]) -> Self {
        let moves = symbols.iter().chain(&[true]).map(|&is_in| if is_in { 0 } else { NONE }).collect();
        Self { columns: symbols.len() + 1, moves }
    }

    /// The smallest automaton that accepts just these sequences.
    pub fn of_exactly<'a>(symbols: usize, sequences: impl Iterator<Item = &'a [SymbolId]>) -> Self {
        let mut tree = Self::new(symbols);
        for sequence in sequences {
            let mut state = 0;
            for &symbol in sequence {
                let cell = tree.cell(state, symbol);
                if tree.moves[cell] == NONE {
                    tree.moves[cell] = tree.add_state();
                }
                state = tree.moves[cell];
            }
            tree.let_end(state);
        }
        tree.minimal()
    }

    /// The column that stands for the end of a sequence. Its moves lead to state 0.
    pub fn end(&self) -> SymbolId {
        self.columns as SymbolId - 1
    }

    pub fn states(&self) -> usize {
        self.moves.len() / self.columns
    }

    pub fn add_state(&mut self) -> State {
        self.moves.resize(self.moves.len() + self.columns, NONE);
        self.states() as State - 1
    }

    pub fn let_end(&mut self, state: State) {
        let cell = self.cell(state, self.end());
        self.moves[cell] = 0;
    }

    #[inline]
    pub fn cell(&self, state: State, symbol: SymbolId) -> usize {
        state as usize * self.columns + symbol as usize
    }

    /// The moves of a state, the end included, as (symbol, target).
    pub fn moves_of(&self, state: State) -> impl Iterator<Item = (SymbolId, State)> + Clone {
        let row = &self.moves[self.cell(state, 0)..][..self.columns];
        (0..).zip(row.iter().copied()).filter(|&(_, target)| target != NONE)
    }

    pub fn all_moves(&self) -> impl Iterator<Item = (SymbolId, State)> {
        (0..self.states() as State).flat_map(|state| self.moves_of(state))
    }

    /// Calls `each` on the cells that a sequence passes, and tells whether it is accepted.
    #[inline]
    pub fn trace(&self, sequence: impl Iterator<Item = SymbolId>, mut each: impl FnMut(usize)) -> bool {
        let mut state = 0;
        sequence.chain([self.end()]).all(|symbol| {
            let cell = self.cell(state, symbol);
            each(cell);
            state = self.moves[cell];
            state != NONE
        })
    }

    /// Joins the states that accept the same (Moore's method), and drops those out of reach.
    pub fn minimal(&self) -> Self {
        let rows: Vec<Vec<_>> = (0..self.states() as State).map(|s| self.moves_of(s).collect()).collect();
        let mut alike = Components { of_node: vec![0; rows.len()], count: 1 };
        loop {
            let class = |&(symbol, target): &(SymbolId, State)| (symbol, alike.of_node[target as usize]);
            let finer = Components::by_key(rows.iter().map(|row| row.iter().map(class).collect::<Vec<_>>()));
            if std::mem::replace(&mut alike, finer).count == alike.count {
                break;
            }
        }
        let members = alike.members();
        self.quotient(&alike.of_node.iter().map(|&class| members[class][0]).collect::<Vec<_>>())
    }

    /// One state for each class within reach, with the moves of the state that `leaders` gives for it.
    pub fn quotient(&self, leaders: &[State]) -> Self {
        let mut quotient = Self::new(self.columns - 1);
        let mut numbers: HashMap<u32, State> = HashMap::from([(0, 0)]);
        let mut pending = vec![(0, 0)];
        while let Some((old, new)) = pending.pop() {
            for (symbol, target) in self.moves_of(old) {
                let leader = leaders[target as usize];
                let number = *numbers.entry(leader).or_insert_with(|| {
                    pending.push((leader, quotient.states() as State));
                    quotient.add_state()
                });
                let cell = quotient.cell(new, symbol);
                quotient.moves[cell] = number;
            }
        }
        quotient
    }
}
