//! Learns a short list of short rules, by local search. docs/grammars.md describes the method.
//!
//! `focus` compares candidates for one rule, and `edit` and `climb` come up with those.
//! `search` and `leap` change a whole `model`, in the order that `schedule` gives.

mod budget;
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

pub use budget::Budget;
use cases::{Cases, OTHER};
use model::Model;
use search::Search;

use super::bits::members;
use super::evidence::Evidence;
use super::loss::Loss;
use super::sample::Sample;
use crate::grammar::tree::Expr;

/// Under a limit on rejections, their cost in `loss` is lowered or raised to suit it.
pub fn learn(sample: &Sample, evidence: &Evidence, loss: &mut Loss, budget: Budget) -> Expr {
    if sample.symbols == 0 {
        return Expr::EMPTY;
    }
    let originals = sample.by_support();
    let less = (budget.evidence_scale() > 1).then(|| Evidence::new(sample, 1));
    let steering = less.as_ref().unwrap_or(evidence);
    let cases = Cases::new(&steering.examples, steering, &originals);
    let has_core = loss.max_rejected < 1.0;
    let unlimited = |loss: &Loss| Loss { max_size: usize::MAX, ..*loss };
    let mut model = if has_core {
        let (model, rejection) = limits::core(&cases, unlimited(loss), budget.most);
        loss.rejection = rejection;
        model
    } else {
        let model = schedule::search(&cases, unlimited(loss), budget.usual, None);
        match budget.overtime(model.errors(&cases).1) {
            0 => model,
            more => schedule::search(&cases, unlimited(loss), more, Some(&model)),
        }
    };

    // A limit on rejections must hold for the whole sample.
    let (steering, cases) =
        (cases, Cases::new(if has_core { sample } else { &evidence.examples }, evidence, &originals));
    model = finished(&model, Search::new(&cases, unlimited(loss), 0, budget.usual / 16));
    if model.size(&cases) > loss.max_size {
        let mut search = Search::new(&steering, *loss, 0, budget.most);
        model = model.on(&steering, &mut search.machine);
        model =
            schedule::search(&steering, *loss, budget.most / 2, Some(&limits::shrunk(&mut search, &model)));
        model = finished(&model, Search::new(&cases, *loss, 0, budget.usual / 16));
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
