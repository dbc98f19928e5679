//! The order of the search: two walkers build a model each, wander from it, and borrow each other's rules.
//! When both are stuck they start again, until they find nothing new or the budget is spent.

use rayon::prelude::*;

use super::cases::{Cases, Symbol};
use super::model::Model;
use super::search::Search;
use crate::grammar::learn::bits::members;
use crate::grammar::learn::loss::Loss;

/// How often the walkers meet within their budget.
const MEETINGS: u64 = 5;

/// A search with the model at which it stands, and the best that it has seen.
struct Walker<'a> {
    search: Search<'a>,
    model: Model,
    best: Model,
    /// The steps since the best was found.
    idle: u32,
}

/// The best model that `budget` finds. Each attempt begins with `start`, or else builds a model of its own.
pub fn search(cases: &Cases, loss: Loss, budget: u64, start: Option<&Model>) -> Model {
    /// Less than this is too little to share.
    const SMALL: u64 = 25_000_000;
    /// How many attempts in a row may fail to improve on the best.
    const PATIENCE: u32 = 3;

    let walkers = if budget < SMALL { 1 } else { 2 };
    let mut searches: Vec<Search> =
        (0..walkers).map(|seed| Search::new(cases, loss, seed, budget / walkers)).collect();
    let (mut champion, mut failures) = (start.cloned().unwrap_or_else(|| Model::bag(cases)), 0);
    for attempt in 0.. {
        let spent = searches.iter().map(|search| search.machine.work).max().unwrap_or(0);
        let meeting = spent + budget / walkers / MEETINGS;
        let begin = |(number, mut search): (usize, _)| {
            let model = start.cloned().unwrap_or_else(|| build(&mut search, number == 1, attempt > 0));
            let mut walker = Walker { search, best: model.clone(), model, idle: 0 };
            walker.walk_until(meeting);
            walker
        };
        let mut walkers: Vec<Walker> = searches.into_par_iter().enumerate().map(begin).collect();
        wander(&mut walkers, meeting);
        let before = champion.clone();
        let found: Vec<Model>;
        (searches, found) = walkers.into_iter().map(|walker| (walker.search, walker.best)).unzip();
        let search = &mut searches[0];
        for mut model in found {
            search.borrow(&mut model, &champion);
            search.borrow(&mut champion, &model);
            search.keep_better(&mut champion, model);
        }
        let gain = search.loss_of(&before) - search.loss_of(&champion);
        failures = if gain > loss.word { 0 } else { failures + 1 };
        if failures == PATIENCE || !searches.iter().all(Search::has_time) {
            break;
        }
    }
    champion
}

/// Adds the symbols one by one, the commonest first. That finds nested structure, as long as each symbol has its place
/// in a rule that is there. With `sprouts` a symbol may begin a rule instead, which finds threads that overlap.
pub fn build(search: &mut Search, sprouts: bool, is_jittered: bool) -> Model {
    let mut order: Vec<Symbol> = members(search.cases.alphabet).collect();
    if is_jittered {
        order.sort_by_cached_key(|&symbol| u32::from(symbol) + search.random.u32(..8));
    }
    let (mut model, usual) = (Model::bag(search.cases), search.loss);
    // While most symbols are free, a rule gains by rejecting rare examples only until the others are placed.
    search.loss.rejection *= if sprouts { 1.0 } else { 2.5 };
    for symbol in order {
        if model.free & 1 << symbol != 0 && search.has_time() {
            let sprouted = sprouts.then(|| search.sprout(&model, symbol));
            search.place_all(&mut model, 1 << symbol, (!sprouts).then_some(!0));
            sprouted.into_iter().for_each(|sprouted| _ = search.keep_better(&mut model, sprouted));
        }
    }
    search.loss = usual;
    search.tidy(&mut model, !0);
    model
}

/// Lets the walkers go on from their first `meeting` until all are stuck or out of time. They meet after equal amounts
/// of work, so the result does not depend on threads, and none waits long.
fn wander(walkers: &mut [Walker], mut meeting: u64) {
    while walkers.iter().any(Walker::goes_on) {
        meeting += walkers[0].search.budget / MEETINGS;
        let others: Vec<Model> = walkers.iter().rev().map(|walker| walker.best.clone()).collect();
        walkers.par_iter_mut().zip(others).for_each(|(walker, other)| {
            walker.search.borrow(&mut walker.model, &other);
            walker.search.keep_better(&mut walker.model, other);
            walker.note_best();
            walker.walk_until(meeting);
        });
    }
}

impl Walker<'_> {
    fn goes_on(&self) -> bool {
        let words = self.best.rules.iter().map(|rule| rule.expr.size() as u32).sum::<u32>();
        self.search.has_time() && self.idle < 5 * (words + 4)
    }

    fn walk_until(&mut self, meeting: u64) {
        while self.goes_on() && self.search.machine.work <= meeting {
            self.step();
        }
    }

    /// Takes a leap, and stays there unless the loss has risen by more than a word or two.
    fn step(&mut self) {
        let search = &mut self.search;
        let mut next = search.leap(&self.model);
        search.settle(&mut next, &self.model);
        let tolerance = 1.5 * (search.loss.word + search.loss.effort) * search.random.f64();
        self.idle += 1;
        if search.loss_of(&next) < search.loss_of(&self.model) + tolerance {
            self.model = next;
            self.note_best();
        }
    }

    fn note_best(&mut self) {
        if self.search.keep_better(&mut self.best, self.model.clone()) {
            self.idle = 0;
        }
    }
}
