//! The evidence in the form that the search reads fastest: a byte for each symbol, and a set of them in a word.

use crate::grammar::learn::bits::mix;
use crate::grammar::learn::evidence::Evidence;
use crate::grammar::learn::sample::Sample;
use crate::grammar::tree::{Expr, Kind};
use crate::lists::Lists;
use crate::symbol::SymbolId;

/// Symbols are numbered by how many sequences have them, the commonest first.
pub type Symbol = u8;

/// Stands for all symbols that are too far down that order to appear in a rule.
pub const OTHER: Symbol = 127;

/// One bit for each [`Symbol`].
pub type Symbols = u128;

pub fn symbols_of(expr: &Expr) -> Symbols {
    match expr.kind() {
        Kind::Symbol(symbol) => 1 << symbol,
        _ => expr.parts().iter().fold(0, |all, part| all | symbols_of(part)),
    }
}

pub fn mix_symbols(hash: u64, symbols: Symbols) -> u64 {
    mix(mix(hash, symbols as u64), (symbols >> 64) as u64)
}

/// The examples, and then the near misses.
pub struct Cases {
    pub words: Lists<Symbol>,
    pub symbols: Vec<Symbols>,
    /// Each case's share of the examples, or of the near misses.
    pub shares: Vec<f64>,
    /// How many of the cases are examples.
    pub examples: usize,
    /// For each near miss, the symbol at the place of its fault.
    pub culprits: Vec<Symbol>,
    /// For each symbol, the near misses whose whole fault is that it was added or dropped.
    pub slips: Lists<u32>,
    /// The share of those.
    pub slip_shares: Vec<f64>,
    /// The symbols that a rule may name.
    pub alphabet: Symbols,
    /// How many symbols [`OTHER`] stands for.
    pub others: usize,
    /// How often two symbols stand next to each other in an example.
    pub adjacency: Vec<Vec<f64>>,
}

impl Cases {
    /// `originals` has the sample's symbols in the order of [`Symbol`].
    pub fn new(examples: &Sample, evidence: &Evidence, originals: &[SymbolId]) -> Self {
        let mut numbers = vec![OTHER; originals.len()];
        (0..OTHER).zip(originals).for_each(|(number, &symbol)| numbers[symbol as usize] = number);
        let (mut words, mut shares) = (Lists::default(), Vec::new());
        for sample in [examples, &evidence.misses] {
            let total = sample.total() as f64;
            for (sequence, count) in sample.iter() {
                words.push(sequence.iter().map(|&symbol| numbers[symbol as usize]));
                shares.push(count as f64 / total);
            }
        }
        let (examples, named) = (examples.counts.len(), originals.len().min(OTHER.into()));
        let culprits: Vec<Symbol> =
            evidence.faults.iter().map(|fault| numbers[fault.symbol as usize]).collect();
        let faults = evidence.faults.iter().zip(&culprits).zip(examples as u32..);
        let slips =
            faults.filter(|((fault, _), _)| fault.is_slip).map(|((_, &symbol), case)| (symbol.into(), case));
        let slips = Lists::grouped(named + 1, slips);
        let mut adjacency = vec![vec![0.0; named + 1]; named + 1];
        for (word, share) in words.iter().zip(&shares).take(examples) {
            for pair in word.windows(2) {
                adjacency[pair[0] as usize][pair[1] as usize] += share;
                adjacency[pair[1] as usize][pair[0] as usize] += share;
            }
        }
        Self {
            symbols: words.iter().map(|word| word.iter().fold(0, |all, symbol| all | 1 << symbol)).collect(),
            slip_shares: slips
                .iter()
                .map(|own| own.iter().map(|&case| shares[case as usize]).sum())
                .collect(),
            alphabet: (1 << named) - 1,
            others: originals.len() - named,
            words,
            shares,
            examples,
            culprits,
            slips,
            adjacency,
        }
    }

    pub fn len(&self) -> usize {
        self.shares.len()
    }
}
