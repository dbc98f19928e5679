//! Judges automata by the errors that they can be expected to make, from the sample alone.
//!
//! A sequence that alone takes some move would have been rejected had it been left out, so the share of
//! those estimates the false alarms. The loss is that share, plus the share of near misses that get
//! through, plus a price for the size.

use super::misses::near_misses;
use super::tree::Tree;
use crate::grammar::learn::automaton::Automaton;
use crate::grammar::learn::sample::Sample;
use crate::symbol::SymbolId;

/// The loss that it is worth to write each symbol of the alphabet once more.
const ALPHABET_PRICE: f64 = 0.003;
/// Smaller alphabets get as much room as one of this size.
const LEAST_ALPHABET: usize = 10;
/// What a move costs the reader, beside a symbol.
pub const MOVE_SIZE: f64 = 0.5;

/// In place of the one sequence that passes a cell: several do.
const SHARED: u32 = u32::MAX - 1;
const UNUSED: u32 = u32::MAX;

/// Whether each symbol is seen.
pub type Scope = Vec<bool>;

pub fn seen<'a>(scope: &'a Scope, sequence: &'a [SymbolId]) -> impl Iterator<Item = SymbolId> + 'a {
    sequence.iter().copied().filter(|&symbol| scope[symbol as usize])
}

/// An automaton that sees only some of the symbols, and how it did.
#[derive(Clone)]
pub struct View {
    pub scope: Scope,
    pub automaton: Automaton,
    pub errors: Errors,
    size: f64,
}

/// The errors of one view, or of several that must all accept.
#[derive(Clone)]
pub struct Errors {
    /// Whether each sequence of the sample would be rejected, had it been left out.
    lonely: Vec<bool>,
    /// Whether each near miss gets through.
    pub leaks: Vec<bool>,
}

pub struct Trial<'a> {
    pub sample: &'a Sample,
    pub misses: Sample,
    /// The loss for one lonely sequence, one near miss let through, and one symbol of the grammar.
    pub lonely_price: f64,
    pub leak_price: f64,
    pub size_price: f64,
}

impl<'a> Trial<'a> {
    /// `thrift` multiplies the price of the size.
    pub fn new(sample: &'a Sample, most_misses: usize, thrift: f64) -> Self {
        let misses = near_misses(sample, most_misses);
        Self {
            lonely_price: 1.0 / sample.total().max(1) as f64,
            leak_price: 1.0 / misses.total().max(1) as f64,
            size_price: thrift * ALPHABET_PRICE / sample.symbols.max(LEAST_ALPHABET) as f64,
            sample,
            misses,
        }
    }

    pub fn tree(&self, scope: &Scope) -> Tree {
        Tree::of(self.sample.symbols, self.sample.iter().map(|(one, count)| (seen(scope, one), count)))
    }

    /// For each cell, the one sequence that passes it, or else [`SHARED`] or more.
    fn users(&self, scope: &Scope, automaton: &Automaton) -> Vec<u32> {
        let mut users = vec![UNUSED; automaton.moves.len()];
        for ((sequence, count), index) in self.sample.iter().zip(0..) {
            let user = if count == 1 { index } else { SHARED };
            automaton.trace(seen(scope, sequence), |cell| {
                users[cell] = if users[cell] == UNUSED || users[cell] == user { user } else { SHARED };
            });
        }
        users
    }

    /// The automaton must accept the whole sample.
    pub fn judge(&self, scope: Scope, automaton: Automaton) -> View {
        let mut lonely = vec![false; self.sample.sequences.len()];
        for user in self.users(&scope, &automaton).into_iter().filter(|&user| user < SHARED) {
            lonely[user as usize] = true;
        }
        let accepts = |miss| automaton.trace(seen(&scope, miss), |_| ());
        let errors = Errors { lonely, leaks: self.misses.sequences.iter().map(accepts).collect() };
        View { errors, size: size(&automaton), scope, automaton }
    }

    pub fn errors<'v>(&self, views: impl IntoIterator<Item = &'v View>) -> Errors {
        let (lonely, leaks) = (vec![false; self.sample.counts.len()], vec![true; self.misses.counts.len()]);
        let mut all = Errors { lonely, leaks };
        for View { errors, .. } in views {
            all.lonely.iter_mut().zip(&errors.lonely).for_each(|(all, one)| *all |= one);
            all.leaks.iter_mut().zip(&errors.leaks).for_each(|(all, one)| *all &= one);
        }
        all
    }

    /// The share of near misses that get through.
    pub fn leaked(&self, errors: &Errors) -> f64 {
        let leaks = self.misses.counts.iter().zip(&errors.leaks);
        leaks.map(|(count, &leaks)| count * u64::from(leaks)).sum::<u64>() as f64 * self.leak_price
    }

    pub fn loss<'v>(&self, views: impl IntoIterator<Item = &'v View> + Clone) -> f64 {
        let errors = self.errors(views.clone());
        let lonely = errors.lonely.iter().filter(|&&lonely| lonely).count();
        let size: f64 = views.into_iter().map(|view| view.size).sum();
        lonely as f64 * self.lonely_price + self.leaked(&errors) + size * self.size_price
    }
}

/// About how many symbols the rules will hold, and a little for each move.
fn size(automaton: &Automaton) -> f64 {
    let mut moves: Vec<_> = automaton.all_moves().collect();
    let all = moves.len();
    moves.sort_unstable();
    moves.dedup();
    moves.len() as f64 + MOVE_SIZE * all as f64
}
