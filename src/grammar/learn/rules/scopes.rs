//! Finds sets of symbols that follow an order of their own, whatever happens between them.

use hashbrown::HashSet;

use super::merge::merge;
use super::trial::{Scope, Trial, View};
use crate::grammar::learn::sample::Sample;

const PENALTY: f32 = 2.0;
const MOST_SCOPES: usize = 8;
/// How many scopes are tried: at most, and at most one for so many symbols of the sample.
const MOST_TRIED: usize = 500;
const SYMBOLS_PER_TRY: usize = 3;
/// The search runs on about this many symbols of the sample, and this many near misses.
const SEARCHED_SYMBOLS: usize = 8000;
const SEARCHED_MISSES: usize = 1500;
/// Scopes grow from single symbols and pairs, among this many of the most frequent.
const SEED_SYMBOLS: usize = 16;
/// The loss that one more part of the grammar must save.
pub const PART_PRICE: f64 = 0.002;

/// Adds, drops, widens or narrows one scope at a time, while that lowers the loss.
pub fn find_scopes(sample: &Sample, thrift: f64) -> Vec<Scope> {
    let length = sample.sequences.items().len();
    let some = sample.iter().step_by(length.div_ceil(SEARCHED_SYMBOLS).max(1));
    let shortened = some.map(|(one, count)| (&one[..one.len().min(SEARCHED_SYMBOLS)], count));
    let thinned = Sample::new(sample.symbols, shortened);
    let trial = Trial::new(&thinned, SEARCHED_MISSES, thrift);
    let most_tried = MOST_TRIED.min(length / SYMBOLS_PER_TRY);
    let mut search = Search { trial, views: Vec::new(), tried: HashSet::new(), most_tried };
    let frequent = sample.by_frequency();
    let seeds = &frequent[..frequent.len().min(SEED_SYMBOLS)];
    for (index, &a) in seeds.iter().enumerate() {
        for &b in &seeds[..=index] {
            search.consider((0..sample.symbols as u32).map(|symbol| symbol == a || symbol == b).collect());
        }
    }
    let mut chosen = Vec::new();
    while let Some(better) = search.improved(&chosen) {
        chosen = better;
        search.consider_neighbours(&chosen);
    }
    chosen.into_iter().map(|view| search.views[view].scope.clone()).collect()
}

/// A view that is quickly made, and not polished.
pub fn sketch(trial: &Trial, scope: Scope) -> View {
    let automaton = merge(trial.tree(&scope), PENALTY);
    trial.judge(scope, automaton)
}

/// A choice of views is a list of places in `views`, the newest last.
struct Search<'a> {
    trial: Trial<'a>,
    views: Vec<View>,
    tried: HashSet<Scope>,
    most_tried: usize,
}

impl Search<'_> {
    fn consider(&mut self, scope: Scope) {
        let is_proper = scope.contains(&true) && scope.contains(&false);
        if is_proper && self.views.len() < self.most_tried && self.tried.insert(scope.clone()) {
            self.views.push(sketch(&self.trial, scope));
        }
    }

    /// The newest scope joined with each other one, and with one symbol more or less.
    fn consider_neighbours(&mut self, chosen: &[usize]) {
        let Some((&newest, others)) = chosen.split_last() else { return };
        let newest = self.views[newest].scope.clone();
        for &other in others {
            self.consider(newest.iter().zip(&self.views[other].scope).map(|(a, b)| a | b).collect());
        }
        for changed in 0..newest.len() {
            self.consider(
                newest.iter().enumerate().map(|(symbol, sees)| sees ^ (symbol == changed)).collect(),
            );
        }
    }

    fn loss(&self, chosen: &[usize]) -> f64 {
        self.trial.loss(chosen.iter().map(|&view| &self.views[view])) + PART_PRICE * chosen.len() as f64
    }

    /// A view that is added replaces those that it holds or lies within.
    fn improved(&self, chosen: &[usize]) -> Option<Vec<usize>> {
        let is_within =
            |a: usize, b: usize| self.views[a].scope.iter().zip(&self.views[b].scope).all(|(a, b)| a <= b);
        let with = |new| {
            let others = chosen.iter().copied().filter(|&old| !is_within(old, new) && !is_within(new, old));
            others.chain([new]).collect::<Vec<_>>()
        };
        let without = |gone| chosen.iter().filter(|&view| view != gone).copied().collect();
        let options = (0..self.views.len()).map(with).chain(chosen.iter().map(without));
        let priced = options.filter(|one| one.len() <= MOST_SCOPES).map(|one| (self.loss(&one), one));
        let (loss, best) = priced.min_by(|a, b| a.0.total_cmp(&b.0))?;
        (loss < self.loss(chosen)).then_some(best)
    }
}
