//! The search for a model: one automaton, or several that each see some symbols and must all accept.

use super::exceptions::set_aside;
use super::merge::{MOST_STATES, merge};
use super::polish::polish;
use super::scopes::{PART_PRICE, find_scopes, sketch};
use super::trial::{Scope, Trial, View};
use crate::grammar::learn::automaton::Automaton;
use crate::grammar::learn::sample::Sample;

const MOST_MISSES: usize = 12_000;
/// From the coarsest automaton to the finest.
const PENALTIES: [f32; 7] = [8.0, 4.0, 2.0, 1.0, 0.5, 0.25, 0.1];
/// Finer automata are not tried after one whose loss is this many times the best.
const PAST_BEST: f64 = 1.3;
/// How many cells polishing may look at for one view: for each symbol of the sample, and at most.
const WORK_PER_SYMBOL: usize = 5000;
const MOST_WORK: usize = 20_000_000;
/// One automaton is good enough if it lets no more than this share of the near misses through.
const TOLERABLE_LEAK: f64 = 0.03;
/// Among more symbols than this, no parts are looked for.
const MOST_INTERLEAVED: usize = 128;

pub struct Model {
    pub views: Vec<View>,
    /// Whether each sequence of the sample is listed by itself.
    pub is_exception: Vec<bool>,
    loss: f64,
}

impl Model {
    /// `thrift` multiplies the price of the size.
    pub fn best(sample: &Sample, thrift: f64, may_interleave: bool) -> Self {
        let trial = Trial::new(sample, MOST_MISSES, thrift);
        let singles = views_of(&trial, &vec![true; sample.symbols], &[]).into_iter().map(|view| vec![view]);
        let single = Self::best_of(&trial, singles);
        let may_interleave = may_interleave && sample.symbols <= MOST_INTERLEAVED;
        if !may_interleave || trial.leaked(&trial.errors(&single.views)) <= TOLERABLE_LEAK {
            return single;
        }
        let parts: Vec<View> =
            find_scopes(sample, thrift).into_iter().map(|scope| sketch(&trial, scope)).collect();
        if parts.is_empty() {
            return single;
        }
        // The symbols that no part sees get a part of their own, or else a part that sees everything.
        let unseen: Scope = (0..sample.symbols).map(|symbol| !is_seen(&parts, symbol)).collect();
        let complete = |scope: Scope| {
            let mut views = parts.clone();
            views.extend(scope.contains(&true).then(|| best_view(&trial, &scope, &parts, None)));
            relearnt(&trial, views)
        };
        let both = rayon::join(|| complete(unseen), || complete(vec![true; sample.symbols]));
        let interleaved = Self::best_of(&trial, <[_; 2]>::from(both).into_iter());
        if interleaved.loss < single.loss { interleaved } else { single }
    }

    fn best_of(trial: &Trial, candidates: impl Iterator<Item = Vec<View>>) -> Self {
        let model = |mut views: Vec<View>| {
            let loss = trial.loss(&views) + PART_PRICE * views.len() as f64;
            let (is_exception, saved) = set_aside(trial, &mut views);
            // A part may have lost all its symbols to the exceptions.
            let sees_any =
                |View { automaton, .. }: &View| automaton.all_moves().any(|(s, _)| s != automaton.end());
            if views.iter().any(sees_any) {
                views.retain(sees_any);
            }
            Self { views, is_exception, loss: loss - saved }
        };
        candidates.map(model).min_by(|a, b| a.loss.total_cmp(&b.loss)).expect("a candidate")
    }
}

fn is_seen(views: &[View], symbol: usize) -> bool {
    views.iter().any(|view| view.scope[symbol])
}

/// Learns each view again beside the others, and drops it if they do as well without it.
fn relearnt(trial: &Trial, mut views: Vec<View>) -> Vec<View> {
    for _ in 0..views.len() {
        let old = views.remove(0);
        let new = best_view(trial, &old.scope.clone(), &views, Some(old));
        let is_needed = views.is_empty() || (0..new.scope.len()).any(|symbol| !is_seen(&views, symbol));
        if is_needed || trial.loss(views.iter().chain([&new])) + PART_PRICE < trial.loss(&views) {
            views.push(new);
        }
    }
    views
}

fn best_view(trial: &Trial, scope: &Scope, others: &[View], known: Option<View>) -> View {
    let views = known.into_iter().chain(views_of(trial, scope, others));
    let priced = views.map(|view| (trial.loss(others.iter().chain([&view])), view));
    priced.min_by(|a, b| a.0.total_cmp(&b.0)).expect("a view").1
}

/// Merges with ever lower penalties, while the polished automata get better beside the other views.
fn views_of(trial: &Trial, scope: &Scope, others: &[View]) -> Vec<View> {
    let (tree, errors) = (trial.tree(scope), trial.errors(others));
    let mut budget = MOST_WORK.min(WORK_PER_SYMBOL * tree.nodes.len());
    let mut views = vec![trial.judge(scope.clone(), Automaton::bag(scope))];
    let (mut best, mut last_states) = (f64::INFINITY, 0);
    for penalty in PENALTIES {
        let automaton = merge(tree.clone(), penalty);
        let states = automaton.states();
        if std::mem::replace(&mut last_states, states) == states {
            continue;
        }
        let view = polish(trial, scope, automaton, &errors.leaks, &mut budget);
        let loss = trial.loss(others.iter().chain([&view]));
        views.push(view);
        best = best.min(loss);
        if loss > PAST_BEST * best || budget == 0 || states >= MOST_STATES {
            break;
        }
    }
    views
}
