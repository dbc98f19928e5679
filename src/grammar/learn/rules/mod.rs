//! Rules, from automata that are learnt by state merging.

mod exceptions;
mod joins;
mod merge;
mod misses;
mod model;
mod polish;
mod scopes;
mod tree;
mod trial;

use model::Model;

use super::automaton::Automaton;
use super::fold::{Name, RuleSet, Spell};
use super::sample::Sample;
use crate::grammar::{Expr, Grammar};
use crate::symbol::SymbolId;

/// The symbols past this many, by frequency, are one class.
const MOST_SYMBOLS: usize = 255;
/// What the price of the size is multiplied by, in turn, until a grammar is small enough.
const THRIFTS: [f64; 9] = [1.0, 2.5, 5.0, 10.0, 20.0, 40.0, 80.0, 200.0, 1e6];

/// No grammar is smaller than its alphabet, whatever `most_size` is.
pub fn learn(sample: &Sample, spell: Spell, most_size: usize, may_interleave: bool) -> Grammar {
    let mut grammars = THRIFTS
        .into_iter()
        .map(|thrift| learn_with(sample, spell, |sample| Model::best(sample, thrift, may_interleave)));
    grammars.find(|grammar| grammar.size() <= most_size.max(sample.symbols)).expect("a bag at the last")
}

fn learn_with(sample: &Sample, spell: Spell, best: impl Fn(&Sample) -> Model) -> Grammar {
    let mut rules = RuleSet::new(spell);
    let mut words: Vec<Expr> = (0..sample.symbols as SymbolId).map(Expr::Symbol).collect();
    if sample.symbols <= MOST_SYMBOLS {
        return write(best(sample), sample, &words, rules);
    }
    let mut frequent = sample.by_frequency();
    let others = frequent.split_off(MOST_SYMBOLS);
    words = frequent.iter().copied().map(Expr::Symbol).collect();
    words.push(rules.add(Name::Given("other"), Expr::choice(others.into_iter().map(Expr::Symbol))));
    let mut numbers = vec![MOST_SYMBOLS as SymbolId; sample.symbols];
    frequent.iter().zip(0..).for_each(|(&symbol, number)| numbers[symbol as usize] = number);
    let mut pooled = sample.clone();
    pooled.sequences.items_mut().iter_mut().for_each(|symbol| *symbol = numbers[*symbol as usize]);
    let pooled = Sample::new(words.len(), pooled.iter());
    write(best(&pooled), &pooled, &words, rules)
}

/// `words` has the expression for each symbol.
fn write(mut model: Model, sample: &Sample, words: &[Expr], mut rules: RuleSet) -> Grammar {
    let has_exceptions = model.is_exception.contains(&true);
    let mut alternatives = Vec::new();
    if model.is_exception.contains(&false) {
        let is_alone = model.views.len() == 1 && !has_exceptions;
        model.views.sort_by_key(|view| view.scope.iter().filter(|&&sees| !sees).count());
        let parts = model.views.iter().map(|view| {
            let expr = rules.add_automaton(&view.automaton.minimal(), words);
            let name = if view.scope.contains(&false) { Name::Order } else { Name::Given("main") };
            if is_alone { expr } else { rules.set_apart(name, expr) }
        });
        alternatives.push(Expr::joined(parts.collect(), Expr::Interleave));
    }
    if has_exceptions {
        let listed =
            sample.sequences.iter().zip(model.is_exception).filter_map(|(one, is)| is.then_some(one));
        let expr = rules.add_automaton(&Automaton::of_exactly(sample.symbols, listed), words);
        let is_alone = alternatives.is_empty();
        alternatives.push(if is_alone { expr } else { rules.set_apart(Name::Given("exceptions"), expr) });
    }
    rules.finish(Expr::joined(alternatives, Expr::Choice))
}
