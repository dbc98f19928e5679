//! Learns a grammar from sequences. docs/grammars.md describes the methods.

mod automaton;
mod crx;
mod fold;
mod rules;
mod sample;
mod sore;

use sample::Sample;

use super::{Expr, Grammar, Matcher};
use crate::Result;
use crate::error::add_counts;
use crate::fraction::Fraction;
use crate::symbol::{Alphabet, SymbolId};

crate::named_enum! {
    pub enum Algorithm {
        /// Whichever of the others describes the sequences most briefly.
        Auto = "auto",
        Crx = "crx",
        Sore = "sore",
        Rules = "rules",
    }
}

/// Where more than this share of the sequences take a step of their own, rules would only learn them by
/// heart and reject about as many new ones, so [`Algorithm::Auto`] does not try them.
const MOST_NOVELTY: f64 = 1.0 / 3.0;

#[derive(Clone, Debug)]
pub struct Learnt {
    pub grammar: Grammar,
    /// Never [`Algorithm::Auto`].
    pub algorithm: Algorithm,
    /// The sum of the counts, with what `core` left out.
    pub sequences: u64,
    /// From 0 for a bag of symbols to 1 for a fixed chain.
    pub structure: f64,
}

/// Learns a grammar that accepts all the sequences, or with `core` at least that share of them.
///
/// Each sequence comes with its count. Their order changes nothing. Ties go to the symbol with the
/// lower number, so number them with [`Alphabet::sorted`].
pub fn learn<'a>(
    sequences: impl Iterator<Item = (&'a [SymbolId], u64)> + Clone,
    alphabet: &Alphabet,
    algorithm: Algorithm,
    core: Option<Fraction>,
) -> Result<Learnt> {
    let total = sequences.clone().try_fold(0, |sum, (_, count)| add_counts(sum, count))?;
    let (mut sample, mut symbols) = Sample::renumbered(sequences);
    if let Some(share) = core {
        let stays = sample.core(share);
        let kept: Vec<_> = sample.iter().zip(stays).filter_map(|(one, stays)| stays.then_some(one)).collect();
        let (core, old) = Sample::renumbered(kept.into_iter());
        (sample, symbols) = (core, old.iter().map(|&symbol| symbols[symbol as usize]).collect());
    }
    let Candidate { mut grammar, algorithm, data_cost, .. } = best(&sample, algorithm)?;
    for rule in &mut grammar.rules {
        rule.body.change_leaves(&mut |leaf| {
            if let Expr::Symbol(symbol) = leaf {
                *symbol = symbols[*symbol as usize];
            }
        });
    }
    fold::name_rules(&mut grammar, alphabet);
    let choices: f64 =
        sample.iter().map(|(sequence, count)| (sequence.len() + 1) as f64 * count as f64).sum();
    let bag_cost = choices * (sample.symbols as f64 + 1.0).ln();
    let structure = if bag_cost > 0.0 { (1.0 - data_cost / bag_cost).max(0.0) } else { 1.0 };
    Ok(Learnt { grammar, algorithm, sequences: total, structure })
}

/// A grammar with its description length, in nats.
struct Candidate {
    grammar: Grammar,
    algorithm: Algorithm,
    grammar_cost: f64,
    data_cost: f64,
}

impl Candidate {
    fn new(grammar: Grammar, algorithm: Algorithm, sample: &Sample) -> Result<Self> {
        let matcher = Matcher::new(std::slice::from_ref(&grammar))?;
        let mut scanner = matcher.scanner();
        let cost = |(sequence, count)| {
            count as f64 * scanner.cost(sequence).expect("a learner keeps what it learns from")
        };
        let data_cost = sample.iter().map(cost).sum();
        // Each word is one of the symbols, the rules or the operators.
        const OPERATORS: usize = 5;
        let words = grammar.count(|expr| !matches!(expr, Expr::Sequence(_)));
        let grammar_cost = words as f64 * ((sample.symbols + grammar.rules.len() + OPERATORS) as f64).ln();
        Ok(Self { grammar, algorithm, grammar_cost, data_cost })
    }

    fn length(&self) -> f64 {
        self.grammar_cost + self.data_cost
    }
}

fn best(sample: &Sample, algorithm: Algorithm) -> Result<Candidate> {
    let steps = if algorithm == Algorithm::Rules { Vec::new() } else { sample.steps() };
    let candidate = |algorithm| {
        let grammar = match algorithm {
            Algorithm::Crx => crx::learn(sample, &steps).into(),
            Algorithm::Sore => sore::learn(sample.symbols, &steps).into(),
            _ => rules::learn(sample),
        };
        Candidate::new(grammar, algorithm, sample)
    };
    if algorithm != Algorithm::Auto {
        return candidate(algorithm);
    }
    let mut best = candidate(Algorithm::Crx)?;
    for algorithm in [Algorithm::Sore, Algorithm::Rules] {
        // Nothing is shorter than a fixed chain.
        if best.data_cost == 0.0 || (algorithm == Algorithm::Rules && sample.novelty() > MOST_NOVELTY) {
            break;
        }
        let other = candidate(algorithm)?;
        // The margin keeps rounding from deciding between equals.
        if other.length() < best.length() * (1.0 - 1e-9) {
            best = other;
        }
    }
    Ok(best)
}
