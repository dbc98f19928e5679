//! Parts of the search that a whole run seldom puts to the test.

use fastrand::Rng;

use super::cases::{Cases, symbols_of};
use super::limits::loosen;
use super::model::{Model, columns};
use super::search::Search;
use crate::grammar::learn::machine::{Batch, Machine};
use crate::grammar::learn::{Evidence, Loss, Sample};
use crate::grammar::tests::random;
use crate::grammar::{Automaton, Expr, Grammar, Kind};

#[test]
fn the_machine_accepts_what_the_automaton_does() {
    let (mut random, mut machine, mut compared) = (Rng::with_seed(1), Machine::default(), 0);
    for _ in 0..3000 {
        let rule = random::expr(&mut random, 3, &[0, 1, 2, 3, 4], &[], &[]);
        let (mut has_wildcard, columns) = (false, columns(symbols_of(&rule)));
        rule.visit(&mut |expr| has_wildcard |= expr.kind() == Kind::Any);
        if has_wildcard || !machine.load(&rule, &columns, 0) {
            continue;
        }
        let automaton =
            Automaton::new(&[Grammar::plain(Expr::interleave([rule.clone(), Expr::anything()])).unwrap()])
                .unwrap();
        let mut dfa = automaton.dfa();
        let words: Vec<_> = (0..random.usize(..=Batch::MAX_WORDS))
            .map(|_| random::word(&mut random, &[0, 1, 2, 3, 4], 5))
            .collect();
        let texts: Vec<Vec<_>> =
            words.iter().map(|word| word.iter().map(|&symbol| columns[symbol as usize]).collect()).collect();
        let together = machine.accepted(&Batch::new(texts.iter().map(Vec::as_slice)));
        // Each way must work out its own steps.
        assert!(machine.load(&rule, &columns, 0));
        for (index, (word, text)) in words.into_iter().zip(texts).enumerate() {
            let expected = dfa.scan(word).is_ok();
            assert_eq!((machine.accepts(text), together >> index & 1 == 1), (expected, expected), "{rule:?}");
        }
        compared += 1;
    }
    assert!(compared > 1000, "{compared}");
}

#[test]
fn a_limit_on_rejections_spares_sound_rules_where_examples_break_two_others_at_once() {
    let sequences: [(&[u32], u64); 2] = [(&[0, 1, 2, 3, 4, 5], 90), (&[1, 0, 2, 3, 4, 5], 10)];
    let (sample, originals) = Sample::renumbered(sequences.into_iter());
    let cases = Cases::new(&sample, &Evidence::new(&sample, 1), &originals);
    let mut search = Search::new(&cases, Loss::new(&sample).with_core(0.01), 0, 1_000_000);
    let chain = |symbols: &[u32]| Expr::sequence(symbols.iter().copied().map(Expr::symbol));
    let rules = Expr::interleave([chain(&[0, 1, 2]), chain(&[0, 1, 3]), chain(&[4, 5])]);
    let mut model = search.with(Model::bag(&cases), &rules, cases.alphabet);

    loosen(&mut search, &mut model);

    assert!(model.errors(&cases).0 < 0.01);
    assert!(model.rules.iter().any(|rule| rule.expr == chain(&[4, 5])));
}
