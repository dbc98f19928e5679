//! The large, random steps of the search. Most take a part out of the model and put it back another way.

use std::ops::Range;

use super::cases::{OTHER, Symbol, Symbols, symbols_of};
use super::edit::{erase, nodes};
use super::model::Model;
use super::search::Search;
use crate::grammar::learn::bits::members;
use crate::grammar::learn::effort::is_bag;
use crate::grammar::tree::{Expr, Kind};

impl Search<'_> {
    /// A model near this one, which may be worse. The cheap and fruitful steps are the likeliest.
    pub fn leap(&mut self, model: &Model) -> Model {
        let symbol = self.suspect(model);
        if model.rules.is_empty() {
            return self.sprout(model, symbol);
        }
        let index = self.random.usize(..model.rules.len());
        let (rule, mut next) = (&model.rules[index], model.clone());
        let part = self.part_of(&rule.expr);
        match self.random.u8(..27) {
            0..8 => next = self.sprout(model, symbol),
            8..12 => self.place_all(&mut next, 1 << symbol, None),
            12..14 => {
                next = self.erased(model, index, part);
                self.place_all(&mut next, part, Some(rule.symbols));
            }
            14..16 => {
                next = self.erased(model, index, part);
                self.place_all(&mut next, part, None);
            }
            16..18 => {
                next = self.freed(model, 1 << symbol);
                self.place(&mut next, symbol, !0);
            }
            18..20 => {
                next = self.freed(model, 1 << symbol);
                next = self.sprout(&next, symbol);
            }
            20 => next = self.admit(model),
            21..23 => _ = self.improve(&mut next, index, |focus| focus.copy_symbols(part)),
            23..25 => next = self.join(model, index),
            _ => next = self.split(model, index, part),
        }
        next
    }

    /// Adds a rule that grows from one symbol, by whichever of its neighbours help most.
    pub fn sprout(&mut self, model: &Model, seed: Symbol) -> Model {
        let (mut rule, mut symbols, mut loss) = (Expr::bag([seed.into()]), 1 << seed, f64::INFINITY);
        loop {
            let (mut best, is_first) = (None, symbols == 1 << seed);
            for partner in members(self.neighbours(symbols)) {
                let wanted = symbols | 1 << partner;
                let Some(mut focus) = self.focus(model, wanted) else { break };
                let worthwhile = if is_first { f64::INFINITY } else { loss };
                if focus.floor + focus.price(&rule) < loss && focus.insert(&rule, partner, worthwhile) {
                    focus.polish(if is_first { wanted } else { 0 });
                    let is_one_rule = focus.best.kind() != Kind::Interleave && !is_bag(&focus.best);
                    if focus.loss < loss && is_one_rule && symbols_of(&focus.best) == wanted {
                        (loss, best) = (focus.loss, Some(focus.best));
                    }
                }
            }
            let Some(grown) = best else { return self.with(model.clone(), &rule, symbols) };
            (symbols, rule) = (symbols_of(&grown), grown);
        }
    }

    /// Places symbols in the rules that have one of `hosts`, or else in those of their neighbours.
    pub fn place_all(&mut self, model: &mut Model, symbols: Symbols, hosts: Option<Symbols>) {
        let mut order: Vec<Symbol> = members(symbols).collect();
        if self.random.bool() {
            self.random.shuffle(&mut order);
        }
        for symbol in order {
            let hosts = hosts.unwrap_or_else(|| self.neighbours(1 << symbol));
            self.place(model, symbol, hosts | symbols);
        }
    }

    /// Makes room for an example that is rejected. Its rare symbols often only pay together.
    fn admit(&mut self, model: &Model) -> Model {
        let Some(case) = self.mistake(model, 0..self.cases.examples) else { return model.clone() };
        let own = self.cases.symbols[case] & self.cases.alphabet;
        let barred = own & model.barred(self.cases);
        let rare = if barred != 0 { barred } else { members(own).last().map_or(0, |rarest| 1 << rarest) };
        let (mut next, usual) = (self.freed(model, rare), self.loss);
        self.loss.rejection *= 3.0;
        for index in (0..next.rules.len()).rev() {
            if next.rules[index].rejects(case) {
                self.improve(&mut next, index, |focus| focus.polish(!0));
            }
        }
        self.place_all(&mut next, rare, None);
        self.loss = usual;
        next
    }

    /// Grafts another rule onto this one.
    fn join(&mut self, model: &Model, index: usize) -> Model {
        let (host, others) = (&model.rules[index], model.without(index));
        let Some(other) = self.random.choice(0..others.rules.len()) else { return model.clone() };
        let guest = erase(&others.rules[other].expr, host.symbols);
        let (symbols, others) = (host.symbols | symbols_of(&guest), others.without(other));
        let Some(mut focus) = self.focus(&others, symbols) else { return model.clone() };
        if !focus.adopt(Expr::interleave([host.expr.clone(), guest.clone()])) {
            return model.clone();
        }
        focus.graft(&host.expr, &guest);
        focus.polish(symbols_of(&guest));
        let joined = focus.best;
        self.with(others, &joined, symbols)
    }

    /// Makes two rules of one, which share a symbol: one for `part` or for a start, and one for the rest.
    fn split(&mut self, model: &Model, index: usize, part: Symbols) -> Model {
        let rule = &model.rules[index].expr;
        let words = rule.symbols();
        let cut = self.random.usize(..words.len());
        let own = if self.random.bool() { part } else { set_of(&words[..cut]) };
        [own, !own].into_iter().fold(model.without(index), |next, kept| {
            let half = erase(rule, !(kept | 1 << words[cut]));
            self.with(next, &half, symbols_of(&half))
        })
    }

    /// The symbols of a random node, or of a few words in a row.
    fn part_of(&mut self, rule: &Expr) -> Symbols {
        if self.random.u8(..4) == 0 {
            return self.random.choice(nodes(rule)).map_or(0, |(node, _)| symbols_of(node.expr));
        }
        let words = rule.symbols();
        let start = self.random.usize(..words.len());
        set_of(&words[start..words.len().min(start + self.random.usize(1..=3))])
    }

    /// A random symbol, most often one at the fault of a near miss that gets through.
    fn suspect(&mut self, model: &Model) -> Symbol {
        let leak = self.mistake(model, self.cases.examples..self.cases.len());
        let culprit = leak.map(|case| self.cases.culprits[case - self.cases.examples]);
        let any = self.random.u8(..self.cases.alphabet.count_ones() as Symbol);
        culprit.filter(|&symbol| symbol != OTHER && self.random.u8(..4) > 0).unwrap_or(any)
    }

    /// Draws a case on which the model is wrong.
    fn mistake(&mut self, model: &Model, among: Range<usize>) -> Option<usize> {
        let cases = self.cases;
        let mut is_accepted = vec![false; cases.len()];
        model.accepted(cases, 0).for_each(|case| is_accepted[case] = true);
        self.machine.work += 1000 + 3 * cases.len() as u64;
        let wrong = among.filter(|&case| is_accepted[case] == (case >= cases.examples));
        let keyed = wrong.map(|case| (self.random.f64() / cases.shares[case], case));
        keyed.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, case)| case)
    }

    /// Draws up to two symbols that stand next to one of `symbols` in the examples.
    fn neighbours(&mut self, symbols: Symbols) -> Symbols {
        let adjacency = &self.cases.adjacency;
        let share =
            |other: Symbol| members(symbols).map(|own| adjacency[own as usize][other as usize]).sum::<f64>();
        let found = members(self.cases.alphabet & !symbols).filter(|&other| share(other) > 0.0);
        let mut keyed: Vec<_> = found.map(|other| (self.random.f64() / share(other).sqrt(), other)).collect();
        keyed.sort_by(|a, b| a.0.total_cmp(&b.0));
        keyed.iter().take(2).fold(0, |all, (_, other)| all | 1 << other)
    }
}

fn set_of(words: &[u32]) -> Symbols {
    words.iter().fold(0, |all, symbol| all | 1 << symbol)
}
