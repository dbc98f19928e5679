//! Learns a grammar from sequences. docs/grammars.md describes the methods.

mod bits;
mod conventions;
mod counts;
mod crx;
mod effort;
mod evidence;
mod loss;
mod machine;
mod rules;
mod sample;
mod sore;
mod variants;

use std::cmp::Reverse;

use counts::{FLAT_BAG, Fit};
pub use counts::{RuleCounts, is_flat_bag};
use effort::is_bag;
use evidence::Evidence;
use loss::Loss;
use sample::Sample;

use super::tree::{Expr, Grammar, Kind, Repetition};
use crate::Result;
use crate::error::add_counts;
use crate::fraction::Fraction;
use crate::lists::Lists;
use crate::symbol::SymbolId;

crate::named_enum! {
    pub enum Algorithm {
        /// Whichever of the others has the lowest loss.
        Auto = "auto",
        Crx = "crx",
        Sore = "sore",
        Rules = "rules",
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub algorithm: Algorithm,
    /// The share of the sequences that must fit. The others are given up, and are no exceptions.
    pub core: Option<Fraction>,
    pub max_size: Option<usize>,
    /// Asks for this many of the most telling short rules, whatever the algorithm. All else is left free.
    pub top: Option<usize>,
    /// The share of the usual effort to spend on the search for rules, where many grammars share that.
    /// A grammar gets at least an effort in proportion to its distinct sequences.
    pub effort: f64,
}

impl Default for Options {
    fn default() -> Self {
        Self { algorithm: Algorithm::Auto, core: None, max_size: None, top: None, effort: 1.0 }
    }
}

#[derive(Clone, Debug)]
pub struct Learnt {
    /// Has no definitions beside the first.
    pub grammar: Grammar,
    /// Never [`Algorithm::Auto`].
    pub algorithm: Algorithm,
    /// The sum of the counts.
    pub sequences: u64,
    /// How many of those the grammar accepts.
    pub fit: u64,
    /// How many of the others have a symbol that no rule names.
    pub unnamed: u64,
    /// From 0 for a bag of symbols to 1 for a fixed chain.
    pub structure: f64,
    /// One for each of [`Grammar::rules`].
    pub rules: Vec<RuleCounts>,
    /// The distinct sequences that do not fit, the commonest first. Empty with [`Options::core`].
    pub exceptions: Vec<Vec<SymbolId>>,
}

impl Learnt {
    /// Whether it says little more than which symbols occur.
    pub fn is_flat_bag(&self) -> bool {
        is_flat_bag(&self.grammar, self.structure)
    }
}

/// Learns a grammar that accepts the sequences, but for a few exceptions.
///
/// Each sequence comes with its count. Their order changes nothing. Ties go to the symbol with the
/// lower number, so number them with [`Alphabet::sorted`](crate::symbol::Alphabet::sorted).
pub fn learn<'a>(
    sequences: impl Iterator<Item = (&'a [SymbolId], u64)> + Clone,
    options: Options,
) -> Result<Learnt> {
    learn_with_sources(sequences, std::iter::empty(), options)
}

/// Like [`learn`], where each sequence is also listed with each of its sources, such as files or users. In a list
/// of the most telling rules, those rank higher that more sources bear out.
pub fn learn_with_sources<'a>(
    sequences: impl Iterator<Item = (&'a [SymbolId], u64)> + Clone,
    sources: impl Iterator<Item = (&'a [SymbolId], u32)>,
    options: Options,
) -> Result<Learnt> {
    let total = sequences.clone().try_fold(0, |sum, (_, count)| add_counts(sum, count))?;
    let (sample, originals) = Sample::renumbered(sequences);
    let (algorithm, expr, mut fit) = chosen(&sample, sources, options)?;
    // Those who ask for a published algorithm get its order too.
    let keeps_order = matches!(options.algorithm, Algorithm::Crx | Algorithm::Sore);
    let rules = expr.parts_as(Kind::Interleave).iter().zip(&mut fit.rules);
    let rules: Vec<Expr> = rules
        .map(|(rule, counts)| if keeps_order { rule.clone() } else { counts.commonest_first(rule) })
        .collect();
    let original = |symbol: SymbolId| originals[symbol as usize];
    fit.rejected.sort_by_key(|&(_, count)| Reverse(count));
    let exceptions = fit.rejected.iter().filter(|_| options.core.is_none());
    Ok(Learnt {
        grammar: Grammar::plain(
            Expr::interleave(rules).map_symbols(&|symbol| Expr::symbol(original(symbol))),
        )?,
        algorithm,
        sequences: total,
        fit: total - fit.rejected.iter().map(|(_, count)| count).sum::<u64>(),
        unnamed: fit.unnamed,
        structure: fit.structure,
        rules: fit.rules,
        exceptions: exceptions
            .map(|(sequence, _)| sequence.iter().copied().map(original).collect())
            .collect(),
    })
}

/// A grammar of whole sequences, or else a list of the most telling rules.
fn chosen<'s, 'a>(
    sample: &'s Sample,
    sources: impl Iterator<Item = (&'a [SymbolId], u32)>,
    options: Options,
) -> Result<(Algorithm, Expr, Fit<'s>)> {
    /// What fits a page.
    const PAGE_WORDS: usize = 100;
    const PAGE_RULES: usize = 20;

    let fitted =
        |(algorithm, expr): (Algorithm, Expr)| Fit::new(&expr, sample).map(|fit| (algorithm, expr, fit));
    let whole = match options.top {
        _ if sample.counts.is_empty() => return fitted((Algorithm::Crx, Expr::EMPTY)),
        Some(_) => None,
        None => Some(fitted(best(sample, options)?)?),
    };
    if let Some((_, expr, fit)) = &whole {
        let is_flat = fit.structure < FLAT_BAG;
        let is_large_bag = expr.size() > PAGE_WORDS && (is_flat || 2 * free_words(expr) > expr.size());
        let is_cut_to_nothing = is_flat && expr.parts_as(Kind::Interleave).iter().any(Expr::is_anything);
        match options.algorithm {
            Algorithm::Auto if is_large_bag => {}
            Algorithm::Auto | Algorithm::Rules if is_cut_to_nothing => {}
            _ => return Ok(whole.expect("it was just looked at")),
        }
    }
    let mut sources: Vec<_> = sources.collect();
    sources.sort_unstable();
    let mut by_sequence = Lists::default();
    sources.chunk_by(|a, b| a.0 == b.0).for_each(|same| by_sequence.push(same.iter().map(|source| source.1)));
    assert!(sources.is_empty() || by_sequence.len() == sample.counts.len(), "a source for each sequence");
    let limits = conventions::Limits {
        rules: options.top.unwrap_or(PAGE_RULES),
        size: options.max_size.unwrap_or(usize::MAX),
        is_for_alerts: options.core.is_some(),
        rejected: match (options.core, options.top) {
            (Some(core), _) => sample.spare(core),
            (_, Some(_)) => u64::MAX,
            // In place of a grammar, the list must pass nearly all as well.
            _ => sample.total() / 20,
        },
    };
    let rules = conventions::learn(sample, Some(&by_sequence).filter(|_| !sources.is_empty()), limits);
    match whole {
        Some(whole) if rules.is_empty() => Ok(whole),
        _ => fitted((Algorithm::Rules, Expr::interleave(rules.into_iter().chain([Expr::anything()])))),
    }
}

/// The number of words in loops that only list symbols.
fn free_words(expr: &Expr) -> usize {
    let is_listing = |expr: &Expr| is_bag(&expr.clone().repeat(Repetition::Optional));
    if is_listing(expr) { expr.size() } else { expr.parts().iter().map(free_words).sum() }
}

fn best(sample: &Sample, options: Options) -> Result<(Algorithm, Expr)> {
    /// Where the simple algorithms make fewer mistakes than this, a search is not worth its time.
    const NEGLIGIBLE: f64 = 0.002;
    /// A trace that is written out is tedious and not hard, so its price does not grow past this.
    const TEDIOUS: f64 = 0.2;

    let simple = match options.algorithm {
        Algorithm::Auto => &[Algorithm::Crx, Algorithm::Sore][..],
        Algorithm::Rules => &[],
        only => return Ok((only, single_occurrence(only, sample, options))),
    };
    // Nothing is shorter or tighter than one chain of distinct symbols.
    if !simple.is_empty() && sample.counts.len() == 1 && sample.sequences.items().len() == sample.symbols {
        return Ok((Algorithm::Crx, single_occurrence(Algorithm::Crx, sample, options)));
    }
    let mut loss = Loss { max_size: options.max_size.unwrap_or(usize::MAX), ..Loss::new(sample) };
    let budget = rules::Budget::new(sample, options.effort);
    let evidence = Evidence::new(sample, budget.evidence_scale());
    let mut candidates: Vec<_> =
        simple.iter().map(|&one| (one, single_occurrence(one, sample, options), f64::INFINITY)).collect();
    candidates.dedup_by(|a, b| a.1 == b.1);
    let mut mistakes: Vec<f64> =
        candidates.iter().map(|one| loss.mistakes(&one.1, &evidence)).collect::<Result<_>>()?;
    if options.core.is_some() || mistakes.iter().all(|&mistakes| mistakes > NEGLIGIBLE) {
        if let Some(core) = options.core {
            loss = loss.with_core(sample.spare(core) as f64 / sample.total() as f64);
        }
        let found = rules::learn(sample, &evidence, &mut loss, budget);
        candidates.push((Algorithm::Rules, found, f64::INFINITY));
        let spare = options.core.map_or(sample.total() / 4, |core| sample.spare(core));
        candidates
            .extend(variants::candidates(sample, spare).map(|written| (Algorithm::Rules, written, TEDIOUS)));
        mistakes = candidates.iter().map(|one| loss.mistakes(&one.1, &evidence)).collect::<Result<_>>()?;
    }
    let losses = candidates.into_iter().zip(mistakes).map(|((algorithm, expr, max_price), mistakes)| {
        (mistakes + loss.price_of_all(&expr).min(max_price), (algorithm, expr))
    });
    // The margin keeps rounding from deciding between equals, of which the simpler algorithm comes first.
    Ok(losses.reduce(|best, next| if next.0 < best.0 - 1e-9 { next } else { best }).expect("a candidate").1)
}

/// Runs `crx` or `sore`, which accept all that they are given and name each symbol once. To keep within the
/// limits, they are given fewer sequences, or only the commonest symbols.
fn single_occurrence(algorithm: Algorithm, sample: &Sample, options: Options) -> Expr {
    let from_part = |part: Sample, options| {
        let (part, originals) = Sample::renumbered(part.iter());
        single_occurrence(algorithm, &part, options)
            .map_symbols(&|symbol| Expr::symbol(originals[symbol as usize]))
    };
    match (options.core, options.max_size) {
        (Some(share), _) => from_part(sample.core(share), Options { core: None, ..options }),
        (_, Some(max_size)) if sample.symbols > max_size => {
            let mut is_kept = vec![false; sample.symbols];
            sample.by_support()[..max_size].iter().for_each(|&symbol| is_kept[symbol as usize] = true);
            let kept = from_part(sample.projected(|&symbol| is_kept[symbol as usize]), options);
            Expr::interleave([kept, Expr::anything()])
        }
        _ if algorithm == Algorithm::Crx => crx::learn(sample, &sample.steps()),
        _ => sore::learn(sample.symbols, &sample.steps()),
    }
}
