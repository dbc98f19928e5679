//! Writes automata as rules that a person can read.

mod equations;
mod inline;
mod names;
mod repeats;

use equations::Equations;
pub use names::Name;

use super::automaton::Automaton;
use crate::grammar::syntax::START;
use crate::grammar::{Expr, Grammar, Rule};
use crate::symbol::SymbolId;

/// What a word costs the reader. A rule is kept only where it makes the whole grammar cheaper.
const SYMBOL_COST: usize = 4;
const REFERENCE_COST: usize = 2;
const RULE_COST: usize = 5;
/// About how many characters a reference takes.
const REFERENCE_WIDTH: usize = 16;

fn cost(expr: &Expr) -> usize {
    match expr {
        Expr::Symbol(_) => SYMBOL_COST,
        Expr::Rule(_) => REFERENCE_COST,
        _ => expr.parts().iter().map(cost).sum(),
    }
}

/// Gives the text of a symbol.
pub type Spell<'a> = &'a dyn Fn(SymbolId) -> &'a str;

/// Collects the rules of one grammar. The first is set last, by [`RuleSet::finish`].
pub struct RuleSet<'a> {
    bodies: Vec<Expr>,
    names: Vec<Name>,
    spell: Spell<'a>,
}

impl<'a> RuleSet<'a> {
    pub fn new(spell: Spell<'a>) -> Self {
        Self { bodies: vec![Expr::Empty], names: vec![Name::Given(START)], spell }
    }

    /// Adds a rule and returns a reference to it.
    pub fn add(&mut self, name: Name, body: Expr) -> Expr {
        self.names.push(name);
        self.bodies.push(body);
        Expr::Rule(self.bodies.len() - 1)
    }

    /// Adds the rules that an automaton needs, and returns the expression for its start.
    /// `words` has the expression for each of its symbols.
    pub fn add_automaton(&mut self, automaton: &Automaton, words: &[Expr]) -> Expr {
        let mut equations = Equations::of(automaton);
        equations.reduce();
        let (start, bodies) = equations.into_bodies(self.bodies.len(), words);
        self.bodies.extend(bodies);
        self.names.resize(self.bodies.len(), Name::Content);
        start
    }

    /// Gives an expression a line of its own, or a name to the line that it refers to.
    pub fn set_apart(&mut self, name: Name, expr: Expr) -> Expr {
        let Expr::Rule(rule) = expr else { return self.add(name, expr) };
        self.names[rule] = name;
        expr
    }

    pub fn finish(mut self, start: Expr) -> Grammar {
        self.bodies[0] = start;
        inline::inline(&mut self);
        repeats::name_repeats(&mut self);
        let first = match self.bodies[0] {
            Expr::Rule(rule) if self.names[rule] == Name::Content => rule,
            _ => 0,
        };
        self.names[first] = Name::Given(START);
        let order = self.reading_order(first);
        let mut numbers = vec![0; self.bodies.len()];
        order.iter().enumerate().for_each(|(number, &rule)| numbers[rule] = number);
        let names = names::names(&self, &order);
        let rules = order.into_iter().zip(names).map(|(rule, name)| {
            let mut body = std::mem::replace(&mut self.bodies[rule], Expr::Empty);
            body.change_leaves(&mut |leaf| {
                if let Expr::Rule(used) = leaf {
                    *used = numbers[*used];
                }
            });
            Rule { name, body }
        });
        Grammar { rules: rules.collect() }
    }

    /// About how many characters an expression takes.
    fn width(&self, expr: &Expr) -> usize {
        match expr {
            Expr::Symbol(symbol) => (self.spell)(*symbol).chars().count() + 1,
            Expr::Rule(_) => REFERENCE_WIDTH,
            _ => 1 + expr.parts().iter().map(|part| self.width(part)).sum::<usize>(),
        }
    }

    /// Whether a name would hide what an expression says without making it shorter.
    fn is_slight(&self, expr: &Expr) -> bool {
        cost(expr) <= SYMBOL_COST && references(expr).len() <= 1
            || cost(expr) == 2 * SYMBOL_COST && self.width(expr) <= REFERENCE_WIDTH
    }

    /// The rules that `first` leads to, each soon after its first use.
    fn reading_order(&self, first: usize) -> Vec<usize> {
        let mut is_placed = vec![false; self.bodies.len()];
        let (mut order, mut pending) = (Vec::new(), vec![first]);
        while let Some(rule) = pending.pop() {
            if !std::mem::replace(&mut is_placed[rule], true) {
                order.push(rule);
                pending.extend(references(&self.bodies[rule]).into_iter().rev());
            }
        }
        order
    }
}

fn references(body: &Expr) -> Vec<usize> {
    let mut references = Vec::new();
    body.visit(&mut |expr| {
        if let Expr::Rule(used) = *expr {
            references.push(used);
        }
    });
    references
}
