//! Learns a grammar from sequences. docs/grammars.md describes the methods.

mod automaton;
mod crx;
mod fold;
mod rules;
mod sample;
mod sore;

use std::cell::LazyCell;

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

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub algorithm: Algorithm,
    /// The share of the sequences that must be accepted, if not all.
    pub core: Option<Fraction>,
    /// Rules generalise until they hold no more symbols than this, or than the alphabet does.
    pub most_size: Option<usize>,
}

impl Default for Options {
    fn default() -> Self {
        Self { algorithm: Algorithm::Auto, core: None, most_size: None }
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
    /// The sum of the counts, with what [`Options::core`] left out.
    pub sequences: u64,
    /// From 0 for a bag of symbols to 1 for a fixed chain.
    pub structure: f64,
}

/// Learns a grammar that accepts the sequences.
///
/// Each sequence comes with its count. Their order changes nothing. Ties go to the symbol with the
/// lower number, so number them with [`Alphabet::sorted`].
pub fn learn<'a>(
    sequences: impl Iterator<Item = (&'a [SymbolId], u64)> + Clone,
    alphabet: &Alphabet,
    options: Options,
) -> Result<Learnt> {
    let total = sequences.clone().try_fold(0, |sum, (_, count)| add_counts(sum, count))?;
    let (mut sample, mut symbols) = Sample::renumbered(sequences);
    if let Some(share) = options.core {
        let stays = sample.core(share);
        let kept: Vec<_> = sample.iter().zip(stays).filter_map(|(one, stays)| stays.then_some(one)).collect();
        let (core, old) = Sample::renumbered(kept.into_iter());
        (sample, symbols) = (core, old.iter().map(|&symbol| symbols[symbol as usize]).collect());
    }
    let spell = |symbol: SymbolId| alphabet.get(symbols[symbol as usize]);
    let Candidate { mut grammar, algorithm, data_cost, .. } = best(&sample, &spell, options)?;
    for rule in &mut grammar.rules {
        rule.body.change_leaves(&mut |leaf| {
            if let Expr::Symbol(symbol) = leaf {
                *symbol = symbols[*symbol as usize];
            }
        });
    }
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

    fn or_shorter(self, other: Self) -> Self {
        let [own, others] = [&self, &other].map(|one| one.grammar_cost + one.data_cost);
        // The margin keeps rounding from deciding between equals.
        if others < own * (1.0 - 1e-9) { other } else { self }
    }
}

fn best(sample: &Sample, spell: fold::Spell, options: Options) -> Result<Candidate> {
    let steps = LazyCell::new(|| sample.steps());
    let crx = || Candidate::new(crx::learn(sample, &steps).into(), Algorithm::Crx, sample);
    let sore = || Candidate::new(sore::learn(sample.symbols, &steps).into(), Algorithm::Sore, sample);
    let rules = |may_interleave| {
        let grammar = rules::learn(sample, spell, options.most_size.unwrap_or(usize::MAX), may_interleave);
        Candidate::new(grammar, Algorithm::Rules, sample)
    };
    let chain = match options.algorithm {
        Algorithm::Crx => return crx(),
        Algorithm::Sore => return sore(),
        Algorithm::Rules => return rules(true),
        Algorithm::Auto => crx()?,
    };
    // Nothing is shorter than a fixed chain.
    if chain.data_cost == 0.0 {
        return Ok(chain);
    }
    let simple = chain.or_shorter(sore()?);
    if sample.novelty() > MOST_NOVELTY {
        return Ok(simple);
    }
    // Parts that ignore each other can leave so many choices open that one automaton would be shorter.
    let learnt = rules(true)?;
    let is_interleaved = learnt.grammar.count(|expr| matches!(expr, Expr::Interleave(_))) > 0;
    let best = simple.or_shorter(learnt);
    Ok(if is_interleaved && best.algorithm != Algorithm::Rules {
        best.or_shorter(rules(false)?)
    } else {
        best
    })
}
