//! Learns a short list of short rules, by local search. docs/grammars.md describes the method.
//!
//! `focus` compares candidates for one rule, and `edit` and `climb` come up with those.
//! `search` and `leap` change a whole `model`, in the order that `schedule` gives.

mod cases;
mod climb;
mod edit;
mod focus;
mod leap;
mod limits;
mod memo;
mod model;
mod schedule;
mod search;
#[cfg(test)]
mod tests;

use cases::{Cases, OTHER, members};
use model::Model;
use search::Search;

use super::evidence::Evidence;
use super::loss::Loss;
use super::sample::Sample;
use crate::grammar::tree::Expr;

/// The work to spend on a sample, in steps of one or two nanoseconds. See [`Options::effort`](super::Options).
pub fn budget(sample: &Sample, effort: f64) -> u64 {
    /// Each symbol needs a place, up to as many as a page of rules has room for.
    const FOR_EACH_SYMBOL: f64 = 3e7;
    const MAX_SYMBOLS: usize = 40;
    const MIN_FOR_EACH_DISTINCT: f64 = 30_000.0;
    /// A long search on a small sample only finds its accidents.
    const MAX_FOR_EACH: f64 = 2.5e6;
    let usual = FOR_EACH_SYMBOL * sample.symbols.clamp(1, MAX_SYMBOLS) as f64;
    // Many small searches have more to set up than one large one, so together they get less.
    let share = (usual * effort.powf(1.2)).min(MAX_FOR_EACH * sample.total() as f64);
    share.max(MIN_FOR_EACH_DISTINCT * sample.counts.len().max(8) as f64).min(usual) as u64
}

/// How much more evidence the last choices get than the search does, so that they do not fit its accidents.
pub fn evidence_scale(budget: u64) -> usize {
    (budget / 12_000_000).clamp(1, 5) as usize
}

/// Under a limit on rejections, their cost in `loss` is lowered or raised to suit it.
pub fn learn(sample: &Sample, evidence: &Evidence, loss: &mut Loss, budget: u64) -> Expr {
    if sample.symbols == 0 {
        return Expr::EMPTY;
    }
    let originals = sample.by_support();
    let less = (evidence_scale(budget) > 1).then(|| Evidence::new(sample, 1));
    let steering = less.as_ref().unwrap_or(evidence);
    let cases = Cases::new(&steering.examples, steering, &originals);
    let has_core = loss.max_rejected < 1.0;
    let unlimited = |loss: &Loss| Loss { max_size: usize::MAX, ..*loss };
    let mut model = if has_core {
        let (model, rejection) = limits::core(&cases, unlimited(loss), budget);
        loss.rejection = rejection;
        model
    } else {
        schedule::search(&cases, unlimited(loss), budget, None)
    };

    // A limit on rejections must hold for the whole sample.
    let (steering, cases) =
        (cases, Cases::new(if has_core { sample } else { &evidence.examples }, evidence, &originals));
    model = finished(&model, Search::new(&cases, unlimited(loss), 0, budget / 16));
    if model.size(&cases) > loss.max_size {
        let mut search = Search::new(&steering, *loss, 0, budget);
        model = model.on(&steering, &mut search.machine);
        model = schedule::search(&steering, *loss, budget / 2, Some(&limits::shrunk(&mut search, &model)));
        model = finished(&model, Search::new(&cases, *loss, 0, budget / 16));
    }

    let caught = |rule: &model::Rule| {
        (cases.examples..cases.len())
            .filter(|&case| rule.rejects(case))
            .map(|case| cases.shares[case])
            .sum::<f64>()
    };
    model.rules.sort_by(|a, b| caught(b).total_cmp(&caught(a)));
    let free = members(model.free).map(u32::from).chain(OTHER.into()..originals.len() as u32);
    let last = if model.has_wildcard { Expr::anything() } else { Expr::bag(free) };
    let rules = model.rules.into_iter().map(|rule| rule.expr).chain([last]);
    Expr::interleave(rules).map_symbols(&|symbol| Expr::symbol(originals[symbol as usize]))
}

/// Takes out every word and operator that does not pay on the search's cases, and moves parts while there is time.
fn finished(model: &Model, mut search: Search) -> Model {
    let mut model = model.on(search.cases, &mut search.machine);
    limits::loosen(&mut search, &mut model);
    loop {
        let before = model.clone();
        search.tidy(&mut model, !0);
        for index in (0..model.rules.len()).rev() {
            if search.has_time() {
                search.improve(&mut model, index, |focus| focus.rearrange());
            }
        }
        if model.differences(&before) == 0 || !search.has_time() {
            return model;
        }
    }
}
