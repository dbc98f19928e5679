//! Tries candidates for one rule while the others stay as they are.
//!
//! Only the cases that the others accept matter, and only as the rule sees them, so a few distinct words are
//! left. A candidate races the best so far on a growing random share of them, and most lose after a few.

use std::ops::Range;

use fastrand::Rng;

use super::cases::{Cases, Symbols, mix_symbols, symbols_of};
use super::memo::Memo;
use super::model::{Model, columns};
use crate::grammar::learn::bits::{members, mix};
use crate::grammar::learn::effort::{MAX_WORDS, is_bag};
use crate::grammar::learn::loss::Loss;
use crate::grammar::learn::machine::{Batch, Column, Columns, Machine, UNSEEN};
use crate::grammar::tree::{Expr, Kind};
use crate::symbol::{Interner, grown_to};

/// Past this depth, a rule cannot be read at a glance.
const MAX_PARENTHESES: usize = 4;

/// Smaller gains are rounding.
pub const EPSILON: f64 = 1e-9;

/// How many words a candidate is tried on first.
const FIRST_WORDS: usize = 8;
/// A candidate is given up when it is behind by this many standard errors.
const CONFIDENCE: f64 = 1.2;
/// The chance allowed for a gain among the untried words, where none has shown.
const UNSEEN_GAIN: f64 = 0.3;

/// What the rule sees of some cases.
#[derive(Clone, Copy)]
pub struct Word {
    id: u32,
    /// What rejecting it adds to the loss. That is negative if its near misses outweigh its examples.
    pub weight: f64,
    examples: f64,
    /// Random, and the lower the heavier the word is. Words are tried in this order.
    key: f64,
}

/// Some words in a row, as the machine runs them.
struct Stage {
    words: Range<usize>,
    batch: Batch,
    /// One bit for each word that the best so far accepts, and the same for the candidate at hand.
    best: u64,
    candidate: u64,
}

/// The first stages double in size.
fn stages(words: &[Word], texts: &Interner<Vec<Column>>) -> Vec<Stage> {
    let (mut stages, mut start) = (Vec::new(), 0);
    while start < words.len() {
        let end = words.len().min(start + start.clamp(FIRST_WORDS, Batch::MAX_WORDS));
        let batch = Batch::new(words[start..end].iter().map(|word| texts.get(word.id)));
        stages.push(Stage { words: start..end, batch, best: 0, candidate: 0 });
        start = end;
    }
    stages
}

pub struct Focus<'a> {
    pub best: Expr,
    /// The loss of the whole model with `best` in it.
    pub loss: f64,
    /// No candidate has a lower loss than this, plus its price.
    pub floor: f64,
    pub machine: &'a mut Machine,
    memo: &'a mut Memo,
    /// A hash that tells this focus from others in the memo.
    setting: u64,
    pub columns: Columns,
    texts: Interner<Vec<Column>>,
    pub words: Vec<Word>,
    /// The words in their order.
    stages: Vec<Stage>,
    /// The sum of the weights on which `best` is wrong.
    wrong: f64,
    /// For each word on which the candidate at hand differs from `best`, what that adds to the loss.
    flips: Vec<f64>,
    rest: Rest<'a>,
}

/// What the other rules contribute.
struct Rest<'a> {
    loss: &'a Loss,
    named: Symbols,
    /// The columns of the symbols that are not barred if the rule leaves them out.
    shared: u32,
    has_wildcard: bool,
    size: usize,
    rejected: f64,
}

impl<'a> Focus<'a> {
    /// For a rule about `symbols` beside those of `others`. It starts with no candidate.
    pub fn new(
        others: &Model,
        symbols: Symbols,
        cases: &Cases,
        loss: &'a Loss,
        machine: &'a mut Machine,
        memo: &'a mut Memo,
    ) -> Self {
        let columns = columns(symbols);
        let (mut texts, mut shares, mut text) =
            (Interner::<Vec<Column>>::default(), Vec::<[f64; 2]>::new(), Vec::new());
        // A case may thus count twice: for the model, and for the rule's own vagueness.
        let slips = members(symbols).flat_map(|symbol| &cases.slips[symbol.into()]);
        let slips = slips.map(|&case| (case as usize, loss.vagueness));
        for (case, factor) in others.accepted(cases, symbols).map(|case| (case, 1.0)).chain(slips) {
            let word = if cases.symbols[case] & symbols == 0 { &[] } else { &cases.words[case as u32] };
            text.resize(word.len().max(text.len()), 0);
            let length = word.iter().fold(0, |length, &symbol| {
                text[length] = columns[symbol as usize % 128];
                length + usize::from(text[length] != UNSEEN)
            });
            grown_to(&mut shares, texts.intern(&text[..length]))[usize::from(case >= cases.examples)] +=
                factor * cases.shares[case];
            machine.work += 20 + word.len() as u64 / 2;
        }
        let mut random = Rng::with_seed(texts.len() as u64);
        let word = |(&[examples, misses], id): (&[f64; 2], u32)| {
            let weight = loss.rejection * examples - misses;
            Word { id, weight, examples, key: (0.1 + 0.9 * random.f64()) / weight.abs().max(EPSILON) }
        };
        let mut words: Vec<Word> = shares.iter().zip(0..).map(word).collect();
        words.sort_unstable_by(|a, b| a.key.total_cmp(&b.key).then(a.id.cmp(&b.id)));
        let stages = stages(&words, &texts);
        machine.work += 500 + 40 * words.len() as u64;

        let rejected = 1.0 - shares.iter().map(|shares| shares[0]).sum::<f64>();
        let unavoidable: f64 =
            shares.iter().map(|&[examples, misses]| misses.min(loss.rejection * examples)).sum();
        let others = Model { free: others.free & !symbols, ..others.clone() };
        let floor = loss.rejection * rejected + unavoidable + others.price(cases, loss);
        let named = others.named();
        let shared = members(if others.has_wildcard { symbols } else { named & symbols })
            .fold(0, |all, symbol| all | 1 << columns[symbol as usize]);
        let rest = Rest {
            loss,
            named,
            shared,
            has_wildcard: others.has_wildcard,
            size: others.size(cases),
            rejected,
        };
        // The floor stands for the other rules and the cases.
        let costs = [floor, loss.rejection, loss.word, loss.max_rejected].map(f64::to_bits);
        let setting = costs.into_iter().fold(mix_symbols(loss.max_size as u64, symbols), mix);
        let flips = Vec::new();
        let (best, loss) = (Expr::EMPTY, f64::INFINITY);
        Self {
            best,
            loss,
            floor,
            machine,
            memo,
            setting,
            columns,
            texts,
            words,
            stages,
            wrong: 0.0,
            flips,
            rest,
        }
    }

    pub fn text(&self, word: &Word) -> &[Column] {
        self.texts.get(word.id)
    }

    /// Gets the machine ready for a candidate, unless that is too long or cannot be run.
    #[must_use]
    pub fn load(&mut self, rule: &Expr) -> bool {
        let is_short = |rule: &Expr| {
            rule.size() <= MAX_WORDS
                && rule.nesting() + usize::from(rule.kind() == Kind::Choice) <= MAX_PARENTHESES
        };
        rule.parts_as(Kind::Interleave).iter().all(is_short)
            && self.machine.load(rule, &self.columns, self.rest.shared)
    }

    /// Makes a candidate the best so far, however bad it is.
    #[must_use]
    pub fn adopt(&mut self, rule: Expr) -> bool {
        let is_fit = self.load(&rule);
        if is_fit {
            self.stages.iter_mut().for_each(|stage| stage.candidate = self.machine.accepted(&stage.batch));
            let errors = self.errors();
            self.settle(rule, errors);
        }
        is_fit
    }

    /// Makes a candidate the best so far if it has a lower loss.
    pub fn offer(&mut self, rule: Expr) {
        self.machine.work += 100 + 10 * u64::from(rule.nodes());
        self.once(rule.fingerprint().into(), |focus| focus.compare(rule));
    }

    /// Makes some offers, unless those of this name have been made before and would all lose again.
    pub fn once(&mut self, name: u64, offers: impl FnOnce(&mut Self)) {
        let key = mix(self.setting, name);
        if !self.memo.has_lost(key, self.loss - EPSILON) {
            offers(self);
            self.memo.note(key, self.loss);
        }
    }

    fn compare(&mut self, rule: Expr) {
        self.machine.work += 10 * u64::from(rule.nodes());
        // What the words may add to the loss.
        let slack = self.loss - EPSILON - (self.floor + self.wrong + self.price(&rule));
        if slack + self.wrong <= 0.0 || !self.load(&rule) || !self.race(slack) {
            return;
        }
        let (wrong, rejected) = self.errors();
        if wrong - self.wrong + self.rest.loss.overdraft(rejected) < slack {
            self.settle(rule, (wrong, rejected));
        }
    }

    /// What a candidate adds to the price of the model.
    pub fn price(&self, rule: &Expr) -> f64 {
        let Rest { loss, named, size, has_wildcard, .. } = self.rest;
        let (mut price, mut size, mut own, mut free) = (0.0, size, 0, 0);
        for part in rule.parts_as(Kind::Interleave) {
            if is_bag(part) {
                free |= if has_wildcard { 0 } else { symbols_of(part) & !named };
            } else {
                let symbols = symbols_of(part);
                price += loss.price(part, symbols.count_ones() as usize);
                (size, own) = (size + part.size(), own | symbols);
            }
        }
        price +=
            loss.name * f64::from(free.count_ones()) - loss.rebate() * f64::from((own & !named).count_ones());
        price + loss.oversize(size + free.count_ones() as usize)
    }

    /// Whether the mistakes of the best so far are worth a few more words.
    pub fn has_room(&self) -> bool {
        self.wrong > 3.0 * (self.rest.loss.word + self.rest.loss.effort)
    }

    /// The weight of the words on which the candidate at hand is wrong, and the share of all examples that the model
    /// then rejects.
    fn errors(&mut self) -> (f64, f64) {
        self.machine.work += 2 * self.words.len() as u64;
        let (mut wrong, mut rejected) = (0.0, self.rest.rejected);
        for stage in &self.stages {
            for (bit, word) in self.words[stage.words.clone()].iter().enumerate() {
                let rejects = f64::from(stage.candidate >> bit & 1 == 0);
                wrong += rejects * word.weight - word.weight.min(0.0);
                rejected += rejects * word.examples;
            }
        }
        (wrong, rejected)
    }

    fn settle(&mut self, rule: Expr, (wrong, rejected): (f64, f64)) {
        self.stages.iter_mut().for_each(|stage| stage.best = stage.candidate);
        self.wrong = wrong;
        self.loss = self.floor + wrong + self.price(&rule) + self.rest.loss.overdraft(rejected);
        self.memo.note(mix(self.setting, rule.fingerprint().into()), self.loss);
        self.best = rule;
    }

    /// Runs the loaded candidate on all words, unless it is very likely to add more than `slack` to the loss.
    fn race(&mut self, slack: f64) -> bool {
        let Self { words, stages, flips, machine, .. } = self;
        flips.clear();
        for stage in stages {
            stage.candidate = machine.accepted(&stage.batch);
            for bit in members((stage.candidate ^ stage.best).into()) {
                let weight = words[stage.words.start + bit as usize].weight;
                flips.push(if stage.best >> bit & 1 == 1 { weight } else { -weight });
            }
            // A word has been tried if its key is less than this.
            let reach = words.get(stage.words.end).map_or(f64::INFINITY, |word| word.key);
            // Each flip stands for the untried words like it (Horvitz and Thompson).
            let least = 1.0 / reach;
            let (mut change, mut variance) = (0.0, UNSEEN_GAIN * least * least);
            for flip in flips.iter() {
                let stands_for = flip.abs().max(least);
                change += stands_for.copysign(*flip);
                variance += stands_for * (stands_for - flip.abs());
            }
            machine.work += 20 + flips.len() as u64;
            if change - CONFIDENCE * variance.sqrt() >= slack {
                return false;
            }
        }
        true
    }
}
