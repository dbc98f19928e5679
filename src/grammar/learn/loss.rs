//! What the learners minimise: examples rejected, plus near misses accepted, plus a price for reading.

use super::effort::{Reading, is_bag};
use super::evidence::Evidence;
use super::sample::Sample;
use crate::Result;
use crate::grammar::automaton::Automaton;
use crate::grammar::tree::{Expr, Grammar, Kind};

/// What breaking a limit costs: more than anything can gain.
const PROHIBITIVE: f64 = 1e4;

/// What it costs to write each symbol once.
const ALPHABET: f64 = 0.002;

/// What a last rule `.*` costs, for the unknown symbols that it lets through.
pub const WILDCARD: f64 = 0.02;

/// Costs, where accepting all near misses costs 1.
#[derive(Clone, Copy)]
pub struct Loss {
    /// For rejecting all examples.
    pub rejection: f64,
    /// For the first word that names a symbol.
    pub name: f64,
    /// For each other word.
    pub word: f64,
    /// For each unit of [`Reading::effort`].
    pub effort: f64,
    pub rule: f64,
    /// For the near misses that a rule accepts though they add or drop one of its own symbols, even if another rule
    /// rejects them. Without this, rules lean on each other, and none makes sense alone.
    pub vagueness: f64,
    /// The share of the examples that may be rejected.
    pub max_rejected: f64,
    pub max_size: usize,
}

impl Loss {
    /// With no limits.
    pub fn new(sample: &Sample) -> Self {
        let (total, symbols) = (sample.total() as f64, sample.symbols.max(1) as f64);
        let singletons = sample.counts.iter().filter(|&&count| count == 1).count() as f64;
        // The smaller and the more varied a sample is, the likelier a word is to fit it by chance.
        let chance = (0.2 + 6.0 / total.max(20.0)) * (singletons / total).sqrt() / total;
        Self {
            // In a small sample, what was seen once may well be common.
            rejection: 1.25 + 30.0 / total,
            name: ALPHABET / symbols,
            word: ALPHABET / symbols.min(64.0) + chance,
            effort: 0.00011,
            rule: 0.0003 + (0.4 + 20.0 / total.max(30.0)) / total.max(30.0),
            vagueness: 0.04,
            max_rejected: 1.0,
            max_size: usize::MAX,
        }
    }

    /// Whoever gives up more of the examples cares more for a short text.
    pub fn with_core(self, max_rejected: f64) -> Self {
        let factor = 1.0 + 20.0 * max_rejected;
        Self { max_rejected, word: self.word * factor.sqrt(), effort: self.effort * factor, ..self }
    }

    /// The cost of reading a rule that is no bag, as if other rules named all its distinct `symbols`.
    pub fn price(&self, rule: &Expr, symbols: usize) -> f64 {
        let Reading { threads, effort, .. } = Reading::of(rule, symbols);
        self.rule * threads as f64 + self.word * rule.size() as f64 + self.effort * effort
    }

    /// What is taken off that for each symbol that no other rule names.
    pub fn rebate(&self) -> f64 {
        self.word - self.name
    }

    /// What is added for breaking the limit on size.
    pub fn oversize(&self, size: usize) -> f64 {
        PROHIBITIVE * size.saturating_sub(self.max_size) as f64
    }

    /// What is added for breaking the limit on rejections.
    pub fn overdraft(&self, rejected: f64) -> f64 {
        if rejected > self.max_rejected + 1e-12 { PROHIBITIVE * (1.0 + rejected) } else { 0.0 }
    }

    /// The cost of reading any list of rules.
    pub fn price_of_all(&self, rules: &Expr) -> f64 {
        let distinct = |expr: &Expr| expr.symbols().into_iter().collect::<foldhash::HashSet<_>>().len();
        let price = |rule: &Expr| match rule.unrepeated().0.kind() {
            Kind::Any => WILDCARD,
            _ if is_bag(rule) => self.word * rule.size() as f64,
            _ => self.price(rule, distinct(rule)),
        };
        rules.parts_as(Kind::Interleave).iter().map(price).sum::<f64>()
            - self.rebate() * distinct(rules) as f64
    }

    /// The cost of the mistakes of any list of rules, and of the limits that it breaks.
    pub fn mistakes(&self, rules: &Expr, evidence: &Evidence) -> Result<f64> {
        let automaton = Automaton::new(&[Grammar::plain(rules.clone())?])?;
        let mut dfa = automaton.dfa();
        let mut accepted = |sample: &Sample| {
            let passing = sample.iter().filter(|(sequence, _)| dfa.scan(sequence.iter().copied()).is_ok());
            passing.map(|(_, count)| count).sum::<u64>() as f64 / sample.total().max(1) as f64
        };
        let (rejected, leaked) = (1.0 - accepted(&evidence.examples), accepted(&evidence.misses));
        Ok(self.rejection * rejected + leaked + self.oversize(rules.size()))
    }
}
