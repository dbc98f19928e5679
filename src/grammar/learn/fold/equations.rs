//! An automaton as equations, `x = a <y> | b <z>`, which are substituted into each other for as long
//! as that makes them shorter.

use std::collections::{BTreeMap, BTreeSet};

use super::{RULE_COST, SYMBOL_COST, cost};
use crate::grammar::Expr;
use crate::grammar::learn::automaton::{Automaton, State};

/// A rule grows by substitution only up to this cost, which is a line or two.
const MOST_COST: usize = 13 * SYMBOL_COST;
/// Nor do its operators nest deeper than this.
const MOST_DEPTH: usize = 16;
/// The unknown that stands for the end of the sequence.
const END: usize = usize::MAX;

/// For each unknown, what leads to it.
type Row = BTreeMap<usize, Expr>;

/// Unknown 0 is the start, and no other equation uses it.
pub struct Equations {
    /// Empty once it has been substituted.
    rows: Vec<Row>,
    costs: Vec<usize>,
    /// The other equations that use each unknown.
    users: Vec<BTreeSet<usize>>,
}

impl Equations {
    /// A state becomes a choice of moves. A move, which is symbols and then a state, is an unknown of
    /// its own that all the states with that move share.
    pub fn of(automaton: &Automaton) -> Self {
        let states = automaton.states();
        let mut choices = vec![BTreeSet::new(); states];
        let mut sources: BTreeMap<(State, u32), Vec<usize>> = BTreeMap::new();
        for (state, choice) in choices.iter_mut().enumerate() {
            for (symbol, target) in automaton.moves_of(state as State) {
                if symbol == automaton.end() {
                    choice.insert(END);
                } else {
                    sources.entry((target, symbol)).or_default().push(state);
                }
            }
        }
        let mut moves: BTreeMap<(State, Vec<usize>), Vec<Expr>> = BTreeMap::new();
        for ((target, symbol), sources) in sources {
            moves.entry((target, sources)).or_default().push(Expr::Symbol(symbol));
        }
        let mut rows = vec![Row::new(); 1 + states];
        let mut is_shared = vec![true; 1 + states];
        rows[0].insert(1, Expr::Empty);
        for ((target, sources), symbols) in moves {
            for &source in &sources {
                choices[source].insert(rows.len());
            }
            rows.push(Row::from([(1 + target as usize, Expr::choice(symbols))]));
            is_shared.push(sources.len() > 1);
        }
        for state in 0..states {
            for unknown in with_shared_choices(state, &choices) {
                // A move that no other state has is written out at once.
                let is_own = is_shared.get(unknown) == Some(&false);
                let own = if is_own { rows[unknown].pop_first() } else { None };
                let (next, lead) = own.unwrap_or((unknown, Expr::Empty));
                add(&mut rows[1 + state], next, lead);
            }
        }
        let count = rows.len();
        let mut equations = Self {
            rows: vec![Row::new(); count],
            costs: vec![0; count],
            users: vec![BTreeSet::new(); count],
        };
        for (unknown, row) in rows.into_iter().enumerate() {
            let cost = cost(&body(unknown, &row));
            equations.set(unknown, row, cost);
        }
        equations
    }

    fn set(&mut self, unknown: usize, row: Row, cost: usize) {
        for used in others(unknown, &self.rows[unknown]) {
            self.users[used].remove(&unknown);
        }
        for used in others(unknown, &row) {
            self.users[used].insert(unknown);
        }
        (self.rows[unknown], self.costs[unknown]) = (row, cost);
    }

    /// Plain stretches go first, so that the rules that stay are those where paths meet.
    pub fn reduce(&mut self) {
        let mut changed: BTreeSet<_> = (1..self.rows.len()).map(|u| (self.paths(u), u)).collect();
        while let Some((paths, unknown)) = changed.pop_first() {
            if self.rows[unknown].is_empty() {
                continue;
            }
            if paths < self.paths(unknown) {
                changed.insert((self.paths(unknown), unknown));
                continue;
            }
            let neighbours: Vec<usize> =
                others(unknown, &self.rows[unknown]).chain(self.users[unknown].iter().copied()).collect();
            if self.substitute_if_shorter(unknown) {
                changed.extend(neighbours.into_iter().filter(|&u| u != 0).map(|u| (self.paths(u), u)));
            }
        }
    }

    /// Whether paths meet at an unknown, and how many lead through it.
    fn paths(&self, unknown: usize) -> (bool, usize) {
        let ways_in = self.users[unknown].len();
        (ways_in > 1, ways_in * self.rows[unknown].keys().filter(|&&next| next != unknown).count())
    }

    fn substitute_if_shorter(&mut self, unknown: usize) -> bool {
        let is_long = |unknown: &usize| self.costs[*unknown] > MOST_COST;
        if self.costs[unknown] > 2 * SYMBOL_COST && self.users[unknown].iter().any(is_long) {
            return false;
        }
        let own = &self.rows[unknown];
        let rounds = own.get(&unknown).cloned().map_or(Expr::Empty, Expr::starred);
        let mut saved = (self.costs[unknown] + RULE_COST) as isize;
        let mut new_rows = Vec::new();
        for &user in &self.users[unknown] {
            let mut row = self.rows[user].clone();
            let lead = row.remove(&unknown).unwrap_or(Expr::Empty);
            for (&next, tail) in own.iter().filter(|&(&next, _)| next != unknown) {
                add(&mut row, next, Expr::sequence([lead.clone(), rounds.clone(), tail.clone()]));
            }
            let body = body(user, &row);
            let cost = cost(&body);
            saved += self.costs[user] as isize - cost as isize;
            let is_too_long = cost > MOST_COST.max(self.costs[user].max(self.costs[unknown]) + SYMBOL_COST);
            if is_too_long || depth(&body) > MOST_DEPTH || saved < -(MOST_COST as isize) {
                return false;
            }
            new_rows.push((user, row, cost));
        }
        if saved >= 0 {
            new_rows.into_iter().for_each(|(user, row, cost)| self.set(user, row, cost));
            self.set(unknown, Row::new(), 0);
        }
        saved >= 0
    }

    /// The expression for the start, and the bodies of the other rules, which are numbered from `first`.
    pub fn into_bodies(self, first: usize, words: &[Expr]) -> (Expr, Vec<Expr>) {
        let left: Vec<usize> = (1..self.rows.len()).filter(|&u| !self.rows[u].is_empty()).collect();
        let numbered_body = |&unknown: &usize| {
            let mut body = body(unknown, &self.rows[unknown]);
            body.change_leaves(&mut |leaf| match leaf {
                Expr::Rule(used) => *used = first + left.partition_point(|other| other < used),
                Expr::Symbol(symbol) => *leaf = words[*symbol as usize].clone(),
                _ => {}
            });
            body
        };
        (numbered_body(&0), left.iter().map(numbered_body).collect())
    }
}

fn depth(expr: &Expr) -> usize {
    expr.parts().iter().map(|part| 1 + depth(part)).max().unwrap_or(0)
}

fn add(row: &mut Row, next: usize, lead: Expr) {
    let all_leads = match row.remove(&next) {
        Some(other) => Expr::choice([other, lead]),
        None => lead,
    };
    row.insert(next, all_leads);
}

fn others(unknown: usize, row: &Row) -> impl Iterator<Item = usize> {
    row.keys().copied().filter(move |&used| used != unknown && used != END)
}

/// `x = a <x> | b <y>` is `a* b <y>`.
fn body(unknown: usize, row: &Row) -> Expr {
    let rounds = row.get(&unknown).cloned().map_or(Expr::Empty, Expr::starred);
    let ways_out = row.iter().filter(|&(&next, _)| next != unknown).map(|(&next, lead)| {
        Expr::sequence([lead.clone(), if next == END { Expr::Empty } else { Expr::Rule(next) }])
    });
    Expr::sequence([rounds, Expr::choice(ways_out)])
}

/// A state that has all the moves of another refers to that one: this is what turns into `a? b? c`.
fn with_shared_choices(state: usize, choices: &[BTreeSet<usize>]) -> BTreeSet<usize> {
    let mut own = choices[state].clone();
    let is_within = |other: usize, own: &BTreeSet<usize>| other != state && choices[other].is_subset(own);
    let mut shared = Vec::new();
    while own.len() > 1 {
        let within = (0..choices.len()).filter(|&other| is_within(other, &own));
        let Some(widest) = within.max_by_key(|&other| choices[other].len()) else { break };
        own.retain(|unknown| !choices[widest].contains(unknown));
        shared.push(1 + widest);
    }
    own.extend(shared);
    own
}
