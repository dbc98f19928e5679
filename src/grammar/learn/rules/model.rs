//! A list of rules, with the cases that each rejects.

use std::sync::Arc;

use super::cases::{Cases, Symbols, symbols_of};
use crate::grammar::learn::bits::members;
use crate::grammar::learn::effort::is_bag;
use crate::grammar::learn::loss::{Loss, WILDCARD};
use crate::grammar::learn::machine::{Columns, Machine, UNSEEN};
use crate::grammar::tree::{Expr, Kind};

/// With the bag, a grammar has twelve lines at most.
pub const MAX_RULES: usize = 11;

#[derive(Clone)]
pub struct Rule {
    pub expr: Expr,
    pub symbols: Symbols,
    /// The share of the near misses that add or drop one of its symbols, and that it accepts all the same.
    vagueness: f64,
    /// One bit for each case.
    rejects: Arc<[u64]>,
}

/// A symbol that is neither free nor in a rule is barred, and a sequence that has it is rejected.
#[derive(Clone)]
pub struct Model {
    pub rules: Vec<Rule>,
    /// The symbols that may come anywhere. No rule names them.
    pub free: Symbols,
    /// Whether the last rule is `.*` and not a bag. The free symbols then take no words, and none is barred.
    pub has_wildcard: bool,
}

/// The column of each symbol, for a rule about `symbols`.
pub fn columns(symbols: Symbols) -> Columns {
    let mut columns = [UNSEEN; 128];
    members(symbols).zip(0..).for_each(|(symbol, column)| columns[symbol as usize] = column);
    columns
}

impl Rule {
    pub fn new(expr: Expr, cases: &Cases, machine: &mut Machine) -> Self {
        let symbols = symbols_of(&expr);
        let columns = columns(symbols);
        assert!(machine.load(&expr, &columns, 0), "a rule that has been tried");
        let mut rejects = vec![0; cases.len().div_ceil(64)];
        machine.work += 2 * cases.len() as u64;
        for (case, word) in cases.words.iter().enumerate() {
            let holds = if cases.symbols[case] & symbols == 0 {
                expr.is_nullable()
            } else {
                machine.accepts(word.iter().map(|&symbol| columns[symbol as usize]))
            };
            rejects[case / 64] |= u64::from(!holds) << (case % 64);
        }
        let slips =
            members(symbols).flat_map(|symbol| &cases.slips[symbol.into()]).map(|&case| case as usize);
        let vagueness = slips
            .filter(|case| rejects[case / 64] & 1 << (case % 64) == 0)
            .map(|case| cases.shares[case])
            .sum();
        Self { expr, symbols, vagueness, rejects: rejects.into() }
    }

    pub fn rejects(&self, case: usize) -> bool {
        self.rejects[case / 64] & 1 << (case % 64) != 0
    }
}

impl Model {
    pub fn has(&self, rule: &Rule) -> bool {
        self.rules.iter().any(|own| own.expr == rule.expr)
    }

    /// The symbols of the rules that only one of the two has, and those that are free in only one.
    pub fn differences(&self, other: &Self) -> Symbols {
        let unshared =
            self.rules.iter().chain(&other.rules).filter(|rule| !self.has(rule) || !other.has(rule));
        unshared.fold(self.free ^ other.free, |all, rule| all | rule.symbols)
    }

    /// The same model, held against other cases.
    pub fn on(&self, cases: &Cases, machine: &mut Machine) -> Self {
        let rules = self.rules.iter().map(|rule| Rule::new(rule.expr.clone(), cases, machine));
        Self { rules: rules.collect(), ..*self }
    }

    /// The model that accepts everything.
    pub fn bag(cases: &Cases) -> Self {
        Self { rules: Vec::new(), free: cases.alphabet, has_wildcard: false }
    }

    /// The symbols in its rules.
    pub fn named(&self) -> Symbols {
        self.rules.iter().fold(0, |all, rule| all | rule.symbols)
    }

    pub fn barred(&self, cases: &Cases) -> Symbols {
        cases.alphabet & !(self.named() | self.free)
    }

    /// Takes a rule out. The symbols that only it names become free.
    pub fn without(&self, index: usize) -> Self {
        let mut rest = self.clone();
        let rule = rest.rules.remove(index);
        rest.free |= rule.symbols & !rest.named();
        rest
    }

    /// Adds the rules in `expr`. Those of `symbols` that it leaves out are barred, where they can be.
    pub fn with(mut self, expr: &Expr, symbols: Symbols, cases: &Cases, machine: &mut Machine) -> Self {
        self.free &= !symbols;
        let mut free = if self.has_wildcard { symbols } else { 0 };
        for part in expr.parts_as(Kind::Interleave) {
            if is_bag(part) {
                free |= symbols_of(part);
            } else {
                self.rules.push(Rule::new(part.clone(), cases, machine));
            }
        }
        self.free |= free & !self.named();
        self
    }

    /// The cases that it accepts, if the symbols in `excused` are not barred.
    pub fn accepted<'a>(&'a self, cases: &'a Cases, excused: Symbols) -> impl Iterator<Item = usize> + 'a {
        let barred = self.barred(cases) & !excused;
        let blocks = (0..cases.len().div_ceil(64)).flat_map(|block| {
            let rejected = self.rules.iter().fold(0, |all, rule| all | rule.rejects[block]);
            members((!rejected).into()).map(move |bit| 64 * block + bit as usize)
        });
        blocks.filter(move |&case| cases.symbols.get(case).is_some_and(|symbols| symbols & barred == 0))
    }

    /// The number of words in the rules and the bag.
    pub fn size(&self, cases: &Cases) -> usize {
        let bag = if self.has_wildcard { 0 } else { self.free.count_ones() as usize + cases.others };
        self.rules.iter().map(|rule| rule.expr.size()).sum::<usize>() + bag
    }

    /// All of the loss but the mistakes and the limits.
    pub fn price(&self, cases: &Cases, loss: &Loss) -> f64 {
        let rules = self.rules.iter().map(|rule| {
            loss.price(&rule.expr, rule.symbols.count_ones() as usize) + loss.vagueness * rule.vagueness
        });
        let free = members(self.free).map(|symbol| loss.vagueness * cases.slip_shares[symbol as usize]);
        let bag = if self.has_wildcard { WILDCARD } else { loss.name * f64::from(self.free.count_ones()) };
        rules.chain(free).sum::<f64>() + bag - loss.rebate() * f64::from(self.named().count_ones())
    }

    /// The share of the examples that it rejects, and that of the near misses that it accepts.
    pub fn errors(&self, cases: &Cases) -> (f64, f64) {
        let mut shares = [0.0; 2];
        self.accepted(cases, 0)
            .for_each(|case| shares[usize::from(case >= cases.examples)] += cases.shares[case]);
        (1.0 - shares[0], shares[1])
    }

    /// How often an example breaks a rule or has a barred symbol.
    pub fn breaks(&self, cases: &Cases) -> usize {
        let barred = self.barred(cases);
        let of_case = |case: usize| {
            let broken = self.rules.iter().filter(|rule| rule.rejects(case)).count();
            broken + (cases.symbols[case] & barred).count_ones() as usize
        };
        (0..cases.examples).map(of_case).sum()
    }

    pub fn loss(&self, cases: &Cases, loss: &Loss) -> f64 {
        if self.rules.len() > MAX_RULES {
            return f64::INFINITY;
        }
        let (rejected, leaked) = self.errors(cases);
        let limits = loss.overdraft(rejected) + loss.oversize(self.size(cases));
        loss.rejection * rejected + leaked + self.price(cases, loss) + limits
    }
}
