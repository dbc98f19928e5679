//! Hill climbing on one rule.

use fastrand::Rng;

use super::cases::{Symbol, Symbols, mix_symbols, symbols_of};
use super::edit::{Join, Place, REPETITIONS, nodes, replace, required, rewrites};
use super::focus::Focus;
use crate::grammar::learn::bits::{members, mix};
use crate::grammar::learn::machine::{Batch, Column};
use crate::grammar::tree::{Expr, Kind, Repetition};
use crate::lists::Lists;

/// How many occurrences of a symbol are looked at to find its places.
const PROBES: usize = 48;
/// How many places one symbol is given at a time.
const MAX_COPIES: usize = 5;

/// Examples with only one occurrence of the symbol, and the same with that at a random place.
struct Probes {
    true_places: Batch,
    decoys: Batch,
    weights: Vec<f64>,
}

impl Probes {
    fn weight(&self, bits: u64) -> f64 {
        members(bits.into()).map(|index| self.weights[index as usize]).sum()
    }
}

impl Focus<'_> {
    /// Rewrites the nodes that have a symbol of `near`, for as long as that helps.
    pub fn polish(&mut self, near: Symbols) {
        self.each_node(|focus, root, id, expr| {
            let own = symbols_of(expr) & near;
            if own != 0 {
                // Offers that have lost are known by their place, before the whole rule is built.
                let place = mix(root.fingerprint().into(), mix(id.into(), expr.fingerprint().into()));
                focus.once(mix_symbols(place, own), |focus| {
                    focus.offer(replace(root, id, None));
                    rewrites(expr, near, &mut |new| {
                        focus.machine.work += 100;
                        let name = mix(place, new.fingerprint().into());
                        focus.once(name, |focus| focus.offer(replace(root, id, Some(new))));
                    });
                });
            }
        });
    }

    /// Moves each node to every other place, for as long as that helps.
    pub fn rearrange(&mut self) {
        self.each_node(|focus, root, id, expr| {
            focus.graft(&replace(root, id, None), expr);
        });
    }

    /// Tries `guest` at every place in `host`.
    pub fn graft(&mut self, host: &Expr, guest: &Expr) {
        let mut forms = vec![required(guest), guest.clone(), guest.clone().repeat(Repetition::Optional)];
        forms.dedup();
        for place in Place::all(host) {
            forms.iter().for_each(|form| self.offer(place.put(host, form.clone())));
        }
    }

    /// Tries one more occurrence of each symbol at every place.
    pub fn copy_symbols(&mut self, symbols: Symbols) {
        for symbol in members(symbols) {
            let (root, before) = (self.best.clone(), self.loss);
            let once = Expr::symbol(symbol.into());
            for place in Place::all(&root) {
                self.offer(
                    place
                        .put(&root, once.clone().repeat(Repetition::new(place.join != Join::Instead, false))),
                );
            }
            if self.loss < before {
                self.polish(1 << symbol);
            }
        }
    }

    /// Goes round the nodes until a whole round has gained nothing. A repeat and its body count as one node.
    fn each_node(&mut self, mut change: impl FnMut(&mut Self, &Expr, u32, &Expr)) {
        let mut next = 0;
        loop {
            let (root, before) = (self.best.clone(), self.loss);
            let mut all = nodes(&root);
            all.retain(|(_, outer)| !matches!(outer, Some(Kind::Repeat(_))));
            let first = next % all.len();
            let gain = (first..first + all.len()).find(|index| {
                let node = all[all.len() - 1 - index % all.len()].0;
                change(self, &root, node.id, node.expr);
                self.loss < before
            });
            let Some(index) = gain else { return };
            next = index % all.len();
        }
    }

    /// Starts over from `rule`, which lacks `symbol`, and finds the best place for that. If the loss then is
    /// below `worthwhile`, it goes on to polish, and to try the symbol at several places.
    #[must_use]
    pub fn insert(&mut self, rule: &Expr, symbol: Symbol, worthwhile: f64) -> bool {
        let (probes, repeats) = self.probes(self.columns[symbol as usize]);
        let form = |how| Expr::symbol(symbol.into()).repeat(how);
        let forms: Vec<Expr> =
            REPETITIONS[..if repeats { 4 } else { 2 }].iter().map(|&how| form(how)).collect();
        if !self.adopt(Expr::interleave([rule.clone(), form(Some(Repetition::ZeroOrMore))])) {
            return false;
        }
        let coverable = self.machine.accepted(&probes.true_places);
        let much = 0.75 * probes.weight(coverable);
        for place in Place::all(rule) {
            let is_likely = place.join == Join::Instead
                || self.load(&place.put(rule, forms[1].clone()))
                    && probes.weight(self.machine.accepted(&probes.true_places) & coverable) >= much;
            // An alternative that may be skipped is the same as one that may not, in a choice that may be.
            let is_apt = |form: &&Expr| is_likely && !(place.join == Join::Instead && form.is_nullable());
            for form in forms.iter().filter(is_apt) {
                self.offer(place.put(rule, form.clone()));
            }
        }
        if self.loss >= worthwhile {
            return true;
        }
        self.polish(1 << symbol);
        let single = (self.best.clone(), self.loss);
        if self.has_room()
            && let Some(copied) = self.with_copies(rule, &forms[forms.len() - 1], &probes, coverable)
            && self.adopt(copied)
        {
            self.polish(1 << symbol);
            if self.loss >= single.1 {
                return self.adopt(single.0);
            }
        }
        true
    }

    /// Also tells whether an example has the symbol twice.
    fn probes(&self, column: Column) -> (Probes, bool) {
        let (mut true_places, mut decoys, mut weights) = (Lists::default(), Lists::default(), Vec::new());
        let (mut repeats, mut random) = (false, Rng::with_seed(column.into()));
        for word in self.words.iter().filter(|word| word.weight > 0.0) {
            let text = self.text(word);
            let mut places: Vec<usize> = (0..text.len()).filter(|&place| text[place] == column).collect();
            repeats |= places.len() > 1;
            let rest: Vec<Column> = text.iter().copied().filter(|&other| other != column).collect();
            let with = |place: usize| rest[..place].iter().chain([&column]).chain(&rest[place..]).copied();
            places.iter_mut().enumerate().for_each(|(earlier, place)| *place -= earlier);
            random.shuffle(&mut places);
            for &place in places.iter().take(MAX_COPIES) {
                true_places.push(with(place));
                decoys.push(with(random.usize(..=rest.len())));
                weights.push(word.weight.sqrt());
            }
            if weights.len() >= PROBES {
                break;
            }
        }
        (
            Probes {
                true_places: Batch::new(true_places.iter()),
                decoys: Batch::new(decoys.iter()),
                weights,
            },
            repeats,
        )
    }

    /// Covers the probes greedily, by the places that explain most for the decoys that they let through.
    /// `None` if that takes fewer than two places.
    fn with_copies(&mut self, rule: &Expr, form: &Expr, probes: &Probes, coverable: u64) -> Option<Expr> {
        let total = probes.weight(coverable);
        let (mut rule, mut covered, mut leaked, mut copies) = (rule.clone(), 0, 0, 0);
        while copies < MAX_COPIES && probes.weight(coverable & !covered) > 0.03 * total {
            let mut best = (0.0, None);
            for place in Place::all(&rule).iter().filter(|place| place.join != Join::Instead) {
                let candidate = place.put(&rule, form.clone());
                if !self.load(&candidate) {
                    continue;
                }
                let covers = self.machine.accepted(&probes.true_places);
                let gain = probes.weight(covers & !covered);
                if gain > (0.03 * total).max(best.0 * 0.1 * total) {
                    let leaks = self.machine.accepted(&probes.decoys);
                    let ratio = gain / (probes.weight(leaks & !leaked) + 0.1 * total);
                    if ratio > best.0 {
                        best = (ratio, Some((candidate, covers, leaks)));
                    }
                }
            }
            let Some(found) = best.1 else { break };
            (rule, covered, leaked) = found;
            copies += 1;
        }
        (copies > 1).then_some(rule)
    }
}
