//! Joins states, the best pair first, for as long as that lowers the expected loss.

use std::collections::BinaryHeap;

use super::joins::{Effect, Joins};
use super::trial::{Scope, Trial, View};
use crate::grammar::learn::automaton::{Automaton, State};

/// Joins that leak little for what they save go first, so that they are not blocked by worse ones.
const CAUTIONS: [f64; 2] = [9.0, 3.0];

/// `leaks` tells which near misses the other views let through. The search stops early if it uses up `budget`.
pub fn polish(
    trial: &Trial,
    scope: &Scope,
    automaton: Automaton,
    leaks: &[bool],
    budget: &mut usize,
) -> View {
    // Only states that the same symbol leads to are joined, since only that saves writing a symbol.
    let mut entered_by = vec![Vec::new(); automaton.columns];
    for (symbol, target) in automaton.all_moves() {
        entered_by[symbol as usize].push(target);
    }
    for states in &mut entered_by {
        states.sort_unstable();
        states.dedup();
    }
    let pairs = entered_by.iter().flat_map(|states| {
        states.iter().enumerate().flat_map(move |(index, &a)| states[..index].iter().map(move |&b| (a, b)))
    });
    let mut joins = Joins::new(trial, scope, automaton, leaks);
    join_best_first(&mut joins, pairs, *budget);
    *budget = budget.saturating_sub(joins.work);
    trial.judge(scope.clone(), joins.finish())
}

fn join_best_first(joins: &mut Joins, pairs: impl Iterator<Item = (State, State)>, budget: usize) {
    let mut queue = BinaryHeap::new();
    for (a, b) in pairs {
        if joins.work >= budget {
            break;
        }
        queue.extend(joins.attempt(a, b).map(|effect| (rank(effect), a, b)));
        joins.undo();
    }
    // Each join changes the effect of others, so a pair is priced again when its turn comes.
    while let Some((old, a, b)) = queue.pop().filter(|_| joins.work < 2 * budget) {
        let (a, b) = (joins.find(a), joins.find(b));
        match (a != b).then(|| joins.attempt(a, b)).flatten().map(rank) {
            Some(new) if new >= old || queue.peek().is_none_or(|next| new >= next.0) => joins.keep(),
            new => {
                queue.extend(new.map(|new| (new, a, b)));
                joins.undo();
            }
        }
    }
}

fn rank(Effect { saved, leaked }: Effect) -> (usize, u64) {
    let cautions_met = CAUTIONS.iter().filter(|&caution| caution * leaked < saved).count();
    (cautions_met, (saved - leaked).to_bits())
}
