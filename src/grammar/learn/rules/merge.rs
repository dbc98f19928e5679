//! State merging: prefixes that end in the same symbol and have alike futures become one state.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::tree::{NO_NODE, Node, Tree};
use crate::grammar::learn::automaton::{Automaton, NONE, State};
use crate::symbol::SymbolId;

/// Past this many states, a prefix is merged even at a loss.
pub const MOST_STATES: usize = 600;
/// Futures are compared on at most this many nodes, the nearest first.
const MOST_COMPARED: usize = 200;
/// Each step into the future weighs this much less.
const FADING: f32 = 0.8;
/// A state is worth this many moves.
const STATE_WORTH: f32 = 3.0;
/// A comparison is given up once it has lost the worth of this many moves.
const HOPELESS: f32 = 20.0;

/// Takes the most frequent prefix that is not settled yet, and merges it into the settled state that gains
/// most, or else settles it. A gain is `penalty` nats for each move saved, less the log-likelihood lost.
pub fn merge(tree: Tree, penalty: f32) -> Automaton {
    let columns = tree.end as usize + 1;
    let (automaton, entered_by) = (Automaton { columns, moves: Vec::new() }, vec![Vec::new(); columns]);
    let (counts, waiting, totals, queue, pairs) = Default::default();
    let mut merger = Merger { tree, penalty, automaton, entered_by, counts, waiting, totals, queue, pairs };
    let start = merger.add_state(0);
    merger.fold(start, 0);
    while let Some((_, Reverse(cell))) = merger.queue.pop() {
        let node = merger.waiting[cell];
        if node != NO_NODE {
            let state = merger.best_state(node).unwrap_or_else(|| merger.add_state(node));
            (merger.waiting[cell], merger.automaton.moves[cell]) = (NO_NODE, state);
            merger.fold(state, node);
        }
    }
    merger.automaton
}

/// A settled state, or a node of the tree that hangs from one.
#[derive(Clone, Copy)]
enum Place {
    Settled(State),
    Open(u32),
}

struct Merger {
    tree: Tree,
    penalty: f32,
    automaton: Automaton,
    /// The states that each symbol leads to.
    entered_by: Vec<Vec<State>>,
    /// How often each cell of the automaton is passed, and the node that waits there to be settled.
    counts: Vec<f32>,
    waiting: Vec<u32>,
    /// How often each state is passed.
    totals: Vec<f32>,
    /// Cells where a node waits, by the bits of its count. One whose count has grown is entered again.
    queue: BinaryHeap<(u32, Reverse<usize>)>,
    /// Places and nodes that the same symbols lead to, with their weight.
    pairs: Vec<(Place, u32, f32)>,
}

impl Merger {
    fn add_state(&mut self, node: u32) -> State {
        let state = self.automaton.add_state();
        self.counts.resize(self.automaton.moves.len(), 0.0);
        self.waiting.resize(self.automaton.moves.len(), NO_NODE);
        self.totals.push(0.0);
        self.entered_by[self.tree.nodes[node as usize].symbol as usize].push(state);
        state
    }

    /// Adds the futures of a node to those of a state.
    fn fold(&mut self, state: State, node: u32) {
        self.pairs.clear();
        self.pairs.push((Place::Settled(state), node, 1.0));
        while let Some((place, node, _)) = self.pairs.pop() {
            let Node { first_child: mut child, count, .. } = self.tree.nodes[node as usize];
            match place {
                Place::Settled(state) => self.totals[state as usize] += count,
                Place::Open(other) => self.tree.nodes[other as usize].count += count,
            }
            while child != NO_NODE {
                let Node { symbol, next_sibling, count, .. } = self.tree.nodes[child as usize];
                match (self.after(place, symbol), place) {
                    (_, Place::Settled(state)) if symbol == self.tree.end => self.automaton.let_end(state),
                    (Some((next, _)), _) => self.pairs.push((next, child, 1.0)),
                    (None, Place::Open(parent)) => self.tree.adopt(parent, child),
                    (None, Place::Settled(state)) => self.waiting[self.automaton.cell(state, symbol)] = child,
                }
                if let Place::Settled(state) = place {
                    let cell = self.automaton.cell(state, symbol);
                    self.counts[cell] += count;
                    if self.waiting[cell] != NO_NODE {
                        self.queue.push((self.counts[cell].to_bits(), Reverse(cell)));
                    }
                }
                child = next_sibling;
            }
        }
    }

    /// Where a symbol leads, and how often it was taken.
    #[inline]
    fn after(&self, place: Place, symbol: SymbolId) -> Option<(Place, f32)> {
        match place {
            Place::Open(node) => {
                let child = self.tree.child(node, symbol)?;
                Some((Place::Open(child), self.tree.nodes[child as usize].count))
            }
            Place::Settled(state) => {
                let cell = self.automaton.cell(state, symbol);
                match (self.automaton.moves[cell], self.waiting[cell]) {
                    (NONE, NO_NODE) => None,
                    (NONE, node) => Some((Place::Open(node), self.counts[cell])),
                    (next, _) => Some((Place::Settled(next), self.counts[cell])),
                }
            }
        }
    }

    fn best_state(&mut self, node: u32) -> Option<State> {
        let symbol = self.tree.nodes[node as usize].symbol as usize;
        let mut best = (if self.totals.len() < MOST_STATES { 0.0 } else { f32::NEG_INFINITY }, None);
        for index in 0..self.entered_by[symbol].len() {
            let state = self.entered_by[symbol][index];
            let gain = self.gain(state, node);
            if gain > best.0 {
                best = (gain, Some(state));
            }
        }
        best.1
    }

    fn gain(&mut self, state: State, node: u32) -> f32 {
        let mut gain = STATE_WORTH * self.penalty;
        self.pairs.clear();
        self.pairs.push((Place::Settled(state), node, 1.0));
        for done in 0..MOST_COMPARED {
            let Some(&(place, node, weight)) = self.pairs.get(done) else { break };
            let theirs = match place {
                Place::Settled(state) => self.totals[state as usize],
                Place::Open(other) => self.tree.nodes[other as usize].count,
            };
            let mut here = -mixing(theirs, self.tree.nodes[node as usize].count);
            for child in self.tree.children(node) {
                let Node { symbol, count, .. } = self.tree.nodes[child as usize];
                if let Some((next, theirs)) = self.after(place, symbol) {
                    here += self.penalty + mixing(theirs, count);
                    if symbol != self.tree.end {
                        self.pairs.push((next, child, weight * FADING));
                    }
                }
            }
            gain += here * weight;
            if gain < -HOPELESS * self.penalty {
                break;
            }
        }
        gain
    }
}

/// The nats that it takes to tell `a` things from `b` others once they are mixed.
#[inline]
fn mixing(a: f32, b: f32) -> f32 {
    a * (b / a).ln_1p() + b * (a / b).ln_1p()
}
