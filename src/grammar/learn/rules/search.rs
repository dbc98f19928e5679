//! The small steps of the search for a list of rules, each of which only ever lowers the loss.

use fastrand::Rng;

use super::cases::{Cases, Symbol, Symbols, symbols_of};
use super::edit::erase;
use super::focus::{EPSILON, Focus};
use super::memo::Memo;
use super::model::{MAX_RULES, Model};
use crate::grammar::learn::bits::members;
use crate::grammar::learn::loss::Loss;
use crate::grammar::learn::machine::{MAX_COLUMNS, Machine};
use crate::grammar::tree::Expr;

/// One thread's search.
pub struct Search<'a> {
    pub cases: &'a Cases,
    pub loss: Loss,
    pub machine: Machine,
    memo: Memo,
    pub random: Rng,
    /// The work at which it stops.
    pub budget: u64,
}

impl<'a> Search<'a> {
    pub fn new(cases: &'a Cases, loss: Loss, seed: u64, budget: u64) -> Self {
        Self {
            cases,
            loss,
            machine: Machine::default(),
            memo: Memo::new(budget),
            random: Rng::with_seed(seed),
            budget,
        }
    }

    pub fn has_time(&self) -> bool {
        self.machine.work < self.budget
    }

    pub fn loss_of(&mut self, model: &Model) -> f64 {
        self.machine.work += 300 * model.rules.len() as u64 + self.cases.len() as u64;
        model.loss(self.cases, &self.loss)
    }

    /// Takes `other` if it is better.
    pub fn keep_better(&mut self, model: &mut Model, other: Model) -> bool {
        let is_better = self.loss_of(&other) < self.loss_of(model) - EPSILON;
        if is_better {
            *model = other;
        }
        is_better
    }

    /// A focus on one more rule, unless that would have too many symbols or there are too many rules.
    pub fn focus(&mut self, others: &Model, symbols: Symbols) -> Option<Focus<'_>> {
        (symbols.count_ones() as usize <= MAX_COLUMNS && others.rules.len() < MAX_RULES)
            .then(|| Focus::new(others, symbols, self.cases, &self.loss, &mut self.machine, &mut self.memo))
    }

    /// See [`Model::with`].
    pub fn with(&mut self, others: Model, rule: &Expr, symbols: Symbols) -> Model {
        others.with(rule, symbols, self.cases, &mut self.machine)
    }

    /// Adds a symbol where that lowers the loss most: to a rule that has one of `hosts`, or as a rule of its own.
    pub fn place(&mut self, model: &mut Model, symbol: Symbol, hosts: Symbols) {
        /// In the other rules, a symbol must show some gain at once.
        const THOROUGH: usize = 2;
        let is_host = |symbols: Symbols| symbols & 1 << symbol == 0 && symbols & hosts != 0;
        let mut options: Vec<_> =
            (0..model.rules.len()).filter(|&index| is_host(model.rules[index].symbols)).map(Some).collect();
        self.random.shuffle(&mut options);
        options.extend((model.named() & 1 << symbol == 0).then_some(None));
        let (mut bound, mut best) = (self.loss_of(model) - EPSILON, None);
        for (nth, host) in options.into_iter().enumerate() {
            let (others, rule) = match host {
                Some(index) => (model.without(index), &model.rules[index].expr),
                None => (model.clone(), &Expr::EMPTY),
            };
            let symbols = symbols_of(rule) | 1 << symbol;
            let worthwhile = if nth < THOROUGH { f64::INFINITY } else { bound };
            if let Some(mut focus) = self.focus(&others, symbols)
                && focus.floor + focus.price(rule) < bound
                && focus.insert(rule, symbol, worthwhile)
                && focus.loss < bound
            {
                (bound, best) = (focus.loss - EPSILON, Some((others, focus.best, symbols)));
            }
        }
        if let Some((others, rule, symbols)) = best {
            let extended = self.with(others, &rule, symbols);
            self.keep_better(model, extended);
        }
    }

    /// Changes one rule by `climb`. A rule that changes moves to the end.
    pub fn improve(&mut self, model: &mut Model, index: usize, climb: impl FnOnce(&mut Focus)) -> bool {
        let (rule, others) = (model.rules[index].clone(), model.without(index));
        let Some(mut focus) = self.focus(&others, rule.symbols) else { return false };
        if focus.adopt(rule.expr.clone()) {
            climb(&mut focus);
        }
        let best = focus.best;
        best != rule.expr && {
            let changed = self.with(others, &best, rule.symbols);
            self.keep_better(model, changed)
        }
    }

    /// Drops or polishes each rule that has one of `symbols`. Those of them that no rule names are freed or barred.
    pub fn tidy(&mut self, model: &mut Model, symbols: Symbols) {
        for index in (0..model.rules.len()).rev() {
            if model.rules[index].symbols & symbols != 0 && !self.keep_better(model, model.without(index)) {
                self.improve(model, index, |focus| focus.polish(symbols));
            }
        }
        let unnamed = if model.has_wildcard { 0 } else { self.cases.alphabet & !model.named() };
        for symbol in members(symbols & unnamed) {
            self.keep_better(model, Model { free: model.free ^ 1 << symbol, ..model.clone() });
        }
    }

    /// Erases symbols from one rule. Those that no other rule names become free.
    pub fn erased(&mut self, model: &Model, index: usize, symbols: Symbols) -> Model {
        let rest = erase(&model.rules[index].expr, symbols);
        self.with(model.without(index), &rest, symbols_of(&rest))
    }

    /// Erases symbols from all rules, and frees them.
    pub fn freed(&mut self, model: &Model, symbols: Symbols) -> Model {
        let naming = (0..model.rules.len()).rev().filter(|&index| model.rules[index].symbols & symbols != 0);
        let rest = naming.fold(model.clone(), |rest, index| self.erased(&rest, index, symbols));
        Model { free: rest.free | symbols, ..rest }
    }

    /// Each model that lacks one symbol in one rule, or one rule, or that frees one barred symbol.
    pub fn loosenings(&mut self, model: &Model) -> Vec<Model> {
        let barred = members(model.barred(self.cases));
        let mut all: Vec<Model> = barred.map(|symbol| self.freed(model, 1 << symbol)).collect();
        for (index, rule) in model.rules.iter().enumerate() {
            all.extend(members(rule.symbols).map(|symbol| self.erased(model, index, 1 << symbol)));
            all.push(model.without(index));
        }
        all
    }

    /// Adds those of another model's rules that help.
    pub fn borrow(&mut self, model: &mut Model, other: &Model) {
        for rule in &other.rules {
            if !model.has(rule) {
                let mut next = Model { free: model.free & !rule.symbols, ..model.clone() };
                next.rules.push(rule.clone());
                for index in (0..model.rules.len()).rev() {
                    let fewer = next.without(index);
                    self.keep_better(&mut next, fewer);
                }
                self.settle(&mut next, model);
                self.keep_better(model, next);
            }
        }
    }

    /// Tidies what has changed since `before`, unless the loss has risen too far for that to pay.
    pub fn settle(&mut self, model: &mut Model, before: &Model) {
        const WORDS: f64 = 10.0;
        let changed = model.differences(before);
        if changed != 0
            && self.loss_of(model) < self.loss_of(before) + WORDS * (self.loss.word + self.loss.effort)
        {
            self.tidy(model, changed);
        }
    }
}
