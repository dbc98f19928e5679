//! Writes automata as rules that a person can read.

mod equations;
mod names;
mod repeats;

use equations::Equations;
pub use names::name_rules;

use super::automaton::Automaton;
use crate::grammar::{Expr, Grammar, Rule};

/// What a word costs the reader. A rule is kept only where it makes the whole grammar cheaper.
const SYMBOL_COST: usize = 4;
const REFERENCE_COST: usize = 2;
const RULE_COST: usize = 5;

fn cost(expr: &Expr) -> usize {
    match expr {
        Expr::Symbol(_) => SYMBOL_COST,
        Expr::Rule(_) => REFERENCE_COST,
        _ => expr.parts().iter().map(cost).sum(),
    }
}

/// Collects the rules of one grammar. The first is set last, by [`RuleSet::finish`].
pub struct RuleSet {
    rules: Vec<Rule>,
}

impl RuleSet {
    pub fn new() -> Self {
        Self { rules: vec![Rule { name: String::new(), body: Expr::Empty }] }
    }

    /// Adds a rule and returns a reference to it. With an empty name, [`name_rules`] finds one.
    pub fn add(&mut self, name: &str, body: Expr) -> Expr {
        self.rules.push(Rule { name: name.into(), body });
        Expr::Rule(self.rules.len() - 1)
    }

    /// Adds the rules that an automaton needs, and returns the expression for its start.
    /// `words` has the expression for each of its symbols.
    pub fn add_automaton(&mut self, automaton: &Automaton, words: &[Expr]) -> Expr {
        let mut equations = Equations::of(automaton, words);
        equations.reduce();
        let (start, bodies) = equations.into_bodies(self.rules.len());
        self.rules.extend(bodies.into_iter().map(|body| Rule { name: String::new(), body }));
        start
    }

    /// Gives an expression a line of its own, unless it is a reference already.
    pub fn set_apart(&mut self, name: &str, expr: Expr) -> Expr {
        let Expr::Rule(rule) = expr else { return self.add(name, expr) };
        self.rules[rule].name = name.into();
        expr
    }

    pub fn finish(mut self, start: Expr) -> Grammar {
        self.rules[0].body = start;
        repeats::name_repeats(&mut self);
        let first = if let Expr::Rule(rule) = self.rules[0].body { rule } else { 0 };
        self.in_reading_order(first)
    }

    /// Each rule comes soon after its first use.
    fn in_reading_order(mut self, first: usize) -> Grammar {
        let mut numbers = vec![None; self.rules.len()];
        let (mut order, mut pending) = (Vec::new(), vec![first]);
        while let Some(rule) = pending.pop() {
            if numbers[rule].is_none() {
                numbers[rule] = Some(order.len());
                order.push(rule);
                let known = pending.len();
                self.rules[rule].body.visit(&mut |expr| {
                    if let Expr::Rule(used) = *expr {
                        pending.push(used);
                    }
                });
                pending[known..].reverse();
            }
        }
        let rules = order.into_iter().map(|old| {
            let Rule { name, body } = &mut self.rules[old];
            body.change_leaves(&mut |leaf| {
                if let Expr::Rule(used) = leaf {
                    *used = numbers[*used].unwrap_or_default();
                }
            });
            Rule { name: std::mem::take(name), body: std::mem::replace(body, Expr::Empty) }
        });
        Grammar { rules: rules.collect() }
    }
}
