//! Finds sets of symbols that follow an order of their own, whatever happens between them.

use hashbrown::HashMap;

use super::merge::merge;
use super::trial::{Scope, Trial, View};
use crate::grammar::learn::automaton::Automaton;
use crate::grammar::learn::sample::Sample;

const PENALTY: f32 = 2.0;
const MOST_SCOPES: usize = 6;
const MOST_TRIED: usize = 400;
/// The search runs on about this many symbols of the sample, and this many near misses.
const SEARCHED_SYMBOLS: usize = 8000;
const SEARCHED_MISSES: usize = 1500;
/// Scopes grow from single symbols and pairs, among this many of the most frequent.
const SEED_SYMBOLS: usize = 16;
/// The loss that one more part of the grammar must save.
pub const PART_PRICE: f64 = 0.005;

/// Takes the best scope, grows it while that helps, and goes on to the next.
pub fn find_scopes(sample: &Sample) -> Vec<Scope> {
    let most_tried = MOST_TRIED.min(sample.sequences.items().len() / 4);
    let stride = sample.sequences.items().len().div_ceil(SEARCHED_SYMBOLS).max(1);
    let shortened =
        sample.iter().step_by(stride).map(|(one, count)| (&one[..one.len().min(SEARCHED_SYMBOLS)], count));
    let thinned = Sample::new(sample.symbols, shortened);
    let trial = Trial::new(&thinned, SEARCHED_MISSES);
    let all = vec![true; sample.symbols];
    let bag = Automaton::bag(sample.symbols);
    let mut search = Search { chosen: vec![trial.judge(all, bag)], trial, tried: HashMap::new(), most_tried };
    let frequent = sample.by_frequency();
    let seeds = &frequent[..frequent.len().min(SEED_SYMBOLS)];
    for (index, &a) in seeds.iter().enumerate() {
        for &b in &seeds[..=index] {
            search.consider((0..sample.symbols as u32).map(|symbol| symbol == a || symbol == b).collect());
        }
    }
    while search.chosen.len() <= MOST_SCOPES {
        let Some((loss, view)) = search.grow_best() else { break };
        if loss + PART_PRICE >= search.trial.loss(&search.chosen) {
            break;
        }
        search.chosen.push(view);
    }
    search.chosen.into_iter().skip(1).map(|view| view.scope).collect()
}

/// A view that is quickly made, and not polished.
pub fn sketch(trial: &Trial, scope: Scope) -> View {
    let automaton = merge(trial.tree(&scope), PENALTY);
    trial.judge(scope, automaton)
}

struct Search<'a> {
    trial: Trial<'a>,
    chosen: Vec<View>,
    tried: HashMap<Scope, View>,
    most_tried: usize,
}

impl Search<'_> {
    fn consider(&mut self, scope: Scope) {
        let is_proper = scope.contains(&true) && scope.contains(&false);
        if is_proper && self.tried.len() < self.most_tried && !self.tried.contains_key(&scope) {
            let view = sketch(&self.trial, scope.clone());
            self.tried.insert(scope, view);
        }
    }

    fn best(&self) -> Option<(f64, &View)> {
        let losses =
            self.tried.values().map(|view| (self.trial.loss(self.chosen.iter().chain([view])), view));
        losses.min_by(|a, b| a.0.total_cmp(&b.0).then_with(|| a.1.scope.cmp(&b.1.scope)))
    }

    /// Adds or drops one symbol at a time.
    fn grow_best(&mut self) -> Option<(f64, View)> {
        loop {
            let (known, (loss, best)) = (self.tried.len(), self.best()?);
            let best = best.clone();
            for symbol in 0..best.scope.len() {
                let mut scope = best.scope.clone();
                scope[symbol] ^= true;
                self.consider(scope);
            }
            if self.tried.len() == known {
                return Some((loss, best));
            }
        }
    }
}
