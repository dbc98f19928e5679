//! An automaton for one short rule, which is cheap enough to build for each of a million candidates.
//!
//! It is Glushkov's, with one bit for each occurrence of a symbol. A marking has the bit of the symbol that was
//! read last, or one such bit for each part of an `&`. Sets of markings become deterministic states on demand.

mod batch;

use hashbrown::HashTable;

pub use self::batch::Batch;
use self::batch::LANES;
use super::bits::{members, mix};
use crate::grammar::tree::{Expr, Kind};

/// A symbol as a column of the table of steps.
pub type Column = u8;
/// The column of each symbol.
pub type Columns = [Column; 128];

/// How many symbols may have columns of their own.
pub const MAX_COLUMNS: usize = 30;
/// The column of symbols that the rule does not see.
pub const UNSEEN: Column = 30;
/// Leads back to the start, for the next word.
const END: Column = 31;

type Marking = u64;
/// The start of a row in the table of steps, so that a step is one load.
type State = u32;
const ROW: usize = 32;
const MAX_STATES: usize = 1 << 16;
const UNKNOWN: State = 0;
const DEAD: State = ROW as State;
const START: State = 2 * DEAD;
/// The row of a state from which nothing leads on.
const DEAD_END: [State; ROW] = {
    let mut row = [DEAD; ROW];
    row[END as usize] = START;
    row
};

/// From a marking with a bit in `from` and none in `unless`, clears `from` and sets `to`.
#[derive(Clone, Copy)]
struct Transition {
    from: Marking,
    unless: Marking,
    to: Marking,
    /// The index of the one before it with the same column, plus 1.
    previous: u16,
}

/// The bits of an expression, those at which it may end, and the columns of its symbols.
#[derive(Clone, Copy, Default)]
struct Bits {
    all: Marking,
    last: Marking,
    columns: u32,
}

#[derive(Default)]
pub struct Machine {
    transitions: Vec<Transition>,
    /// For each column, the index of its last transition, plus 1.
    latest: [u16; 32],
    /// For each column, the bits after which it may come.
    preceding: [Marking; 32],
    /// While building: how the expressions at hand can begin.
    firsts: Vec<(Column, Marking)>,
    used_bits: u32,
    is_unfit: bool,
    accepting: Marking,
    /// The columns that the rule names, and those that it passes over.
    named: u32,
    ignored: u32,
    steps: Vec<State>,
    is_accepting: Vec<bool>,
    /// The markings of row `i` lie between `bounds[i]` and `bounds[i + 1]`.
    markings: Vec<Marking>,
    bounds: Vec<usize>,
    /// Each state by a hash of its markings. At 64 bits, that tells them apart.
    states: HashTable<(u64, State)>,
    /// The states of a batch before each step.
    trail: Vec<[State; LANES]>,
    /// Grows with the time spent, by about one for each step, and is the same on every run.
    pub work: u64,
}

impl Machine {
    /// Becomes the automaton of `rule`, which has no wildcard or reference. Columns that it does not name are
    /// passed over if they are in `shared`, and else rejected.
    ///
    /// Fails if the rule has too many bits, or a symbol in two parts of one `&`.
    #[must_use]
    pub fn load(&mut self, rule: &Expr, columns: &Columns, shared: u32) -> bool {
        self.work += 150 + 12 * u64::from(rule.nodes());
        self.transitions.clear();
        self.firsts.clear();
        (self.latest, self.preceding, self.used_bits, self.is_unfit) = ([0; 32], [0; 32], 0, false);
        let (start, bits) = self.add_with_start(rule, columns);
        (self.accepting, self.named) = (bits.last, bits.columns);
        self.ignored = (shared | 1 << UNSEEN) & !bits.columns;
        self.steps.clear();
        self.steps.extend([DEAD_END; 2].as_flattened());
        self.is_accepting.clear();
        self.is_accepting.extend([false; 2]);
        self.markings.clear();
        self.markings.push(start);
        self.bounds.clear();
        self.bounds.extend([0; 3]);
        self.states.clear();
        self.add_state(0);
        !self.is_unfit
    }

    #[inline]
    pub fn accepts(&mut self, word: impl IntoIterator<Item = Column>) -> bool {
        let (mut state, mut steps) = (START, 6);
        for column in word {
            (state, steps) = (self.step(state, column), steps + 1);
            if state == DEAD {
                break;
            }
        }
        self.work += steps;
        self.is_accepting[state as usize / ROW]
    }

    /// One bit for each word that it accepts.
    pub fn accepted(&mut self, batch: &Batch) -> u64 {
        self.work += 30 + 2 * batch.rows.len() as u64 + batch.ends.len() as u64;
        let (mut trail, mut states) = (std::mem::take(&mut self.trail), [START; LANES]);
        trail.resize(trail.len().max(batch.rows.len()), states);
        let mut table = &self.steps[..];
        for (row, before) in batch.rows.iter().zip(&mut trail) {
            *before = states;
            for (state, &column) in states.iter_mut().zip(row) {
                let mut next = table[*state as usize + column as usize];
                if next == UNKNOWN {
                    next = self.work_out(*state, column);
                    table = &self.steps;
                }
                *state = next;
            }
        }
        self.trail = trail;
        let last_states = batch.ends.iter().map(|&end| self.trail.as_flattened()[end as usize]);
        last_states.rfold(0, |bits, state| bits << 1 | u64::from(self.is_accepting[state as usize / ROW]))
    }

    #[inline]
    fn step(&mut self, state: State, column: Column) -> State {
        match self.steps[state as usize + column as usize] {
            UNKNOWN => self.work_out(state, column),
            next => next,
        }
    }

    /// Fills in a step that is not known yet.
    #[cold]
    #[inline(never)]
    fn work_out(&mut self, state: State, column: Column) -> State {
        let own = self.bounds[state as usize / ROW]..self.bounds[state as usize / ROW + 1];
        self.work += 20 + 10 * own.len() as u64;
        let (known, mut hash) = (self.markings.len(), 0u64);
        for index in own {
            let (marking, mut next) = (self.markings[index], self.latest[column as usize]);
            while let Some(&Transition { from, unless, to, previous }) =
                self.transitions.get((next as usize).wrapping_sub(1))
            {
                if marking & from != 0 && marking & unless == 0 {
                    let after = marking & !from | to;
                    if !self.markings[known..].contains(&after) {
                        self.markings.push(after);
                        // Mixed only once, sets with equal sums would often have equal hashes.
                        hash = hash.wrapping_add(mix(mix(0, after), 0));
                    }
                }
                next = previous;
            }
        }
        let mut next = self.states.find(hash, |entry| entry.0 == hash).map_or(DEAD, |entry| entry.1);
        // Past the last state that has a number, all is rejected.
        if next == DEAD && self.markings.len() > known && self.steps.len() < MAX_STATES * ROW {
            next = self.add_state(known);
            self.states.insert_unique(hash, (hash, next), |entry| entry.0);
        } else {
            self.markings.truncate(known);
        }
        self.steps[state as usize + column as usize] = next;
        next
    }

    /// Makes a state of the markings from `first` on. Its row has the steps that take no working out.
    #[inline]
    fn add_state(&mut self, first: usize) -> State {
        let (state, markings) = (self.steps.len(), &self.markings[first..]);
        let (all, is_accepting) = markings.iter().fold((0, false), |(all, is_accepting), marking| {
            (all | marking, is_accepting | (marking & !self.accepting == 0))
        });
        self.is_accepting.push(is_accepting);
        self.bounds.push(self.markings.len());
        self.steps.extend(DEAD_END);
        let row = &mut self.steps[state..][..ROW];
        for column in members(self.named.into()).map(usize::from) {
            row[column] = if all & self.preceding[column] == 0 { DEAD } else { UNKNOWN };
        }
        members(self.ignored.into()).for_each(|column| row[column as usize] = state as State);
        state as State
    }

    fn bit(&mut self) -> Marking {
        self.is_unfit |= self.used_bits >= Marking::BITS;
        self.used_bits += 1;
        1 << (self.used_bits % Marking::BITS)
    }

    /// Lets the firsts from `index` on follow once `before` may end.
    fn connect(&mut self, before: Bits, index: usize) {
        for &(column, to) in &self.firsts[index..] {
            self.preceding[column as usize] |= before.last;
            let previous =
                std::mem::replace(&mut self.latest[column as usize], self.transitions.len() as u16 + 1);
            self.transitions.push(Transition {
                from: before.all,
                unless: before.all & !before.last,
                to,
                previous,
            });
        }
    }

    /// Like [`Machine::add`], with one more bit for not having begun.
    fn add_with_start(&mut self, expr: &Expr, columns: &Columns) -> (Marking, Bits) {
        let (start, index) = (self.bit(), self.firsts.len());
        let bits = self.add(expr, columns);
        self.connect(Bits { all: start, last: start, columns: 0 }, index);
        let last = if expr.is_nullable() { bits.last | start } else { bits.last };
        (start, Bits { all: bits.all | start, last, ..bits })
    }

    /// Adds the transitions within `expr`, and leaves its firsts.
    fn add(&mut self, expr: &Expr, columns: &Columns) -> Bits {
        let (index, mut whole) = (self.firsts.len(), Bits::default());
        match expr.kind() {
            Kind::Symbol(symbol) => {
                let (bit, column) = (self.bit(), columns[symbol as usize]);
                self.firsts.push((column, bit));
                whole = Bits { all: bit, last: bit, columns: 1 << column };
            }
            Kind::Sequence => {
                let mut is_nullable = true;
                for part in expr.parts() {
                    let index = self.firsts.len();
                    let bits = self.add(part, columns);
                    if whole.all != 0 {
                        self.connect(whole, index);
                    }
                    if !is_nullable {
                        self.firsts.truncate(index);
                    }
                    is_nullable &= part.is_nullable();
                    whole.last = if part.is_nullable() { whole.last } else { 0 };
                    whole = whole.union(bits);
                }
            }
            Kind::Interleave => {
                let mut starts = 0;
                for part in expr.parts() {
                    let own = self.firsts.len();
                    let (start, bits) = self.add_with_start(part, columns);
                    // To begin with one part leaves all the others at their starts.
                    self.firsts[index..own].iter_mut().for_each(|first| first.1 |= start);
                    self.firsts[own..].iter_mut().for_each(|first| first.1 |= starts);
                    starts |= start;
                    self.is_unfit |= whole.columns & bits.columns != 0;
                    whole = whole.union(bits);
                }
            }
            kind => {
                whole = expr.parts().iter().fold(whole, |whole, part| whole.union(self.add(part, columns)));
                if matches!(kind, Kind::Repeat(how) if how.may_repeat()) {
                    self.connect(whole, index);
                }
            }
        }
        whole
    }
}

impl Bits {
    fn union(self, other: Self) -> Self {
        Self {
            all: self.all | other.all,
            last: self.last | other.last,
            columns: self.columns | other.columns,
        }
    }
}
