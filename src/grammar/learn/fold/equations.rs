//! An automaton as equations, `x = a <y> | b <z>`, which are substituted into each other for as long
//! as that makes them shorter.

use std::collections::{BTreeMap, BTreeSet};

use super::{RULE_COST, SYMBOL_COST, cost};
use crate::grammar::Expr;
use crate::grammar::learn::automaton::{Automaton, State};

/// A rule grows by substitution only up to this cost, which is a line or two.
const MOST_COST: usize = 20 * SYMBOL_COST;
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
    pub fn of(automaton: &Automaton, words: &[Expr]) -> Self {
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
            moves.entry((target, sources)).or_default().push(words[symbol as usize].clone());
        }
        let mut move_rows = Vec::new();
        for ((target, sources), words) in moves {
            for source in sources {
                choices[source].insert(1 + states + move_rows.len());
            }
            move_rows.push(Row::from([(1 + target as usize, Expr::choice(words))]));
        }
        let start = Row::from([(1, Expr::Empty)]);
        let state_rows = (0..states).map(|state| {
            with_shared_choices(state, &choices).into_iter().map(|unknown| (unknown, Expr::Empty)).collect()
        });
        let rows: Vec<Row> = [start].into_iter().chain(state_rows).chain(move_rows).collect();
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
        let mut changed: BTreeSet<(usize, usize)> =
            (1..self.rows.len()).map(|u| (self.paths(u), u)).collect();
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

    /// How many ways lead through an unknown.
    fn paths(&self, unknown: usize) -> usize {
        self.users[unknown].len() * self.rows[unknown].keys().filter(|&&next| next != unknown).count()
    }

    fn substitute_if_shorter(&mut self, unknown: usize) -> bool {
        let own = &self.rows[unknown];
        let rounds = own.get(&unknown).cloned().map_or(Expr::Empty, Expr::starred);
        let mut saved = (self.costs[unknown] + RULE_COST) as isize;
        let mut new_rows = Vec::new();
        for &user in &self.users[unknown] {
            let mut row = self.rows[user].clone();
            let lead = row.remove(&unknown).unwrap_or(Expr::Empty);
            for (&next, tail) in own.iter().filter(|&(&next, _)| next != unknown) {
                let path = Expr::sequence([lead.clone(), rounds.clone(), tail.clone()]);
                let all_paths = Expr::choice(row.remove(&next).into_iter().chain([path]));
                row.insert(next, all_paths);
            }
            let cost = cost(&body(user, &row));
            saved += self.costs[user] as isize - cost as isize;
            let is_too_long = cost > MOST_COST.max(self.costs[user].max(self.costs[unknown]) + SYMBOL_COST);
            if is_too_long || saved < -(MOST_COST as isize) {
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
    pub fn into_bodies(self, first: usize) -> (Expr, Vec<Expr>) {
        let left: Vec<usize> = (1..self.rows.len()).filter(|&u| !self.rows[u].is_empty()).collect();
        let numbered_body = |&unknown: &usize| {
            let mut body = body(unknown, &self.rows[unknown]);
            body.change_leaves(&mut |leaf| {
                if let Expr::Rule(used) = leaf {
                    *used = first + left.partition_point(|other| other < used);
                }
            });
            body
        };
        (numbered_body(&0), left.iter().map(numbered_body).collect())
    }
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
