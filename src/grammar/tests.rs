//! Holds the matcher against a naive one, and the learners against what they promise.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::{Algorithm, Expected, Expr, Grammar, Matcher, Options, Repetition, Rule, learn};
use crate::symbol::{Alphabet, SymbolId};

type Word = Vec<SymbolId>;

/// In bytewise order, and mostly in need of quotes.
const SYMBOLS: [&str; 12] = ["", " ", "#", "(", ".", "<a>", "a", "a.b", "a|b", "x\n\"", "é\u{200b}", "中"];
const REPETITIONS: [Repetition; 3] = [Repetition::Optional, Repetition::OneOrMore, Repetition::ZeroOrMore];

fn alphabet() -> Alphabet {
    let mut alphabet = Alphabet::default();
    for symbol in SYMBOLS {
        alphabet.intern(symbol);
    }
    alphabet
}

/// Where in `word` a match of `expr` that starts at `from` can end.
fn ends(grammar: &Grammar, expr: &Expr, word: &[SymbolId], from: usize) -> BTreeSet<usize> {
    let on = |expr, starts: &BTreeSet<usize>| -> BTreeSet<usize> {
        starts.iter().flat_map(|&start| ends(grammar, expr, word, start)).collect()
    };
    let here = BTreeSet::from([from]);
    match expr {
        Expr::Empty => here,
        Expr::Any => word.get(from).map(|_| from + 1).into_iter().collect(),
        Expr::Symbol(symbol) => (word.get(from) == Some(symbol)).then_some(from + 1).into_iter().collect(),
        Expr::Rule(rule) => on(&grammar.rules[*rule].body, &here),
        Expr::Sequence(parts) => parts.iter().fold(here, |starts, part| on(part, &starts)),
        Expr::Choice(parts) => parts.iter().flat_map(|part| on(part, &here)).collect(),
        Expr::Repeat(inner, how) => {
            let mut reached = on(inner, &here);
            let mut fresh = reached.clone();
            while how.may_repeat() && !fresh.is_empty() {
                fresh = &on(inner, &fresh) - &reached;
                reached.extend(&fresh);
            }
            reached.extend(how.may_skip().then_some(from));
            reached
        }
        Expr::Interleave(parts) => {
            let part_accepts = |part| {
                let seen: Word = word.iter().copied().filter(|&symbol| sees(part, symbol)).collect();
                ends(grammar, part, &seen, 0).contains(&seen.len())
            };
            let is_match = word.iter().all(|&symbol| sees(expr, symbol)) && parts.iter().all(part_accepts);
            is_match.then_some(word.len()).into_iter().collect()
        }
    }
}

/// The random parts refer to no rules.
fn sees(expr: &Expr, symbol: SymbolId) -> bool {
    [Expr::Any, Expr::Symbol(symbol)].contains(expr) || expr.parts().iter().any(|part| sees(part, symbol))
}

fn accepts(grammar: &Grammar, word: &[SymbolId]) -> bool {
    ends(grammar, &grammar.rules[0].body, word, 0).contains(&word.len())
}

fn random_expr(random: &mut Rng, depth: u32, symbols: &[SymbolId], rules: &[usize]) -> Expr {
    let parts = |random: &mut Rng| {
        (0..random.usize(2..5)).map(|_| random_expr(random, depth - 1, symbols, rules)).collect()
    };
    match random.u8(..if depth == 0 { 12 } else { 36 }) {
        0 => Expr::Empty,
        1 => Expr::Any,
        2 | 3 if !rules.is_empty() => Expr::Rule(rules[random.usize(..rules.len())]),
        2..12 => Expr::Symbol(symbols[random.usize(..symbols.len())]),
        12..20 => Expr::Sequence(parts(random)),
        20..26 => Expr::Choice(parts(random)),
        _ => random_expr(random, depth - 1, symbols, rules).repeated(REPETITIONS[random.usize(..3)]),
    }
}

/// Rules 1 and 2 lead to each other at their ends, and rule 3 is used anywhere.
fn random_grammar(random: &mut Rng, symbols: &[SymbolId]) -> Grammar {
    let mut first = random_expr(random, 3, symbols, &[1, 2, 3]);
    if random.u8(..3) == 0 {
        let parts = (0..random.usize(2..4)).map(|_| random_expr(random, 2, symbols, &[])).collect();
        first = Expr::Choice(vec![Expr::Interleave(parts), first]);
    }
    let mut looping = |next| {
        let round =
            vec![random_expr(random, 1, symbols, &[3]), Expr::Symbol(symbols[next]), Expr::Rule(next)];
        Expr::Choice(vec![Expr::Sequence(round), random_expr(random, 1, symbols, &[3])])
    };
    let bodies = [first, looping(2), looping(1), random_expr(random, 2, symbols, &[])];
    let rule = |(body, number)| Rule { name: format!("rule {number}"), body };
    Grammar { rules: bodies.into_iter().zip(0..).map(rule).collect() }
}

fn random_word(random: &mut Rng, symbols: &[SymbolId], longest: usize) -> Word {
    (0..random.usize(..=longest)).map(|_| symbols[random.usize(..symbols.len())]).collect()
}

fn some_symbols(random: &mut Rng, count: usize) -> Word {
    let mut symbols: Word = (0..SYMBOLS.len() as SymbolId).collect();
    random.shuffle(&mut symbols);
    symbols[..count].to_vec()
}

fn reread(grammar: &Grammar) -> Grammar {
    let text = grammar.text(&alphabet());
    Grammar::parse(&text, &mut alphabet()).unwrap_or_else(|error| panic!("{text}: {error}"))
}

#[test]
fn printing_parsing_and_matching_keep_the_language() {
    let (mut random, mut accepted) = (Rng::with_seed(1), 0);
    for _ in 0..400 {
        let symbols = some_symbols(&mut random, 4);
        let grammars = [(); 3].map(|()| random_grammar(&mut random, &symbols[..3]));
        let matcher = Matcher::grouped(&grammars.each_ref().map(reread), &[Some(0), None, Some(0)]).unwrap();
        let mut scanner = matcher.scanner();
        for _ in 0..60 {
            let word = random_word(&mut random, &symbols, 6);
            let [a, b, c] = grammars.each_ref().map(|grammar| accepts(grammar, &word));
            let found = [Some(0), None].map(|group| scanner.scan(group, word.clone()).is_ok());
            assert_eq!(found, [a || c, a || b || c], "{word:?} in {grammars:?}");
            accepted += usize::from(a);
        }
    }
    assert!((2000..20_000).contains(&accepted), "{accepted}");
}

#[test]
fn what_is_expected_gets_further() {
    let mut random = Rng::with_seed(2);
    for _ in 0..600 {
        let symbols = some_symbols(&mut random, 4);
        let matcher = Matcher::new(&[random_grammar(&mut random, &symbols[..3])]).unwrap();
        let mut scanner = matcher.scanner();
        let word = random_word(&mut random, &symbols, 6);
        let Err(rejection) = scanner.scan(None, word.clone()) else { continue };
        let Expected { symbols: listed, any, end, omitted } = scanner.expected(rejection).clone();
        let good = &word[..rejection.accepted];
        assert_eq!((end, omitted), (scanner.scan(None, good.to_vec()).is_ok(), 0));
        for &next in &symbols {
            let longer = scanner.scan(None, [good, &[next]].concat());
            let gets_further = longer.err().is_none_or(|rejection| rejection.accepted > good.len());
            assert!(gets_further == listed.contains(&next) || any);
        }
    }
}

fn learnt(sample: &[Word], options: Options) -> Grammar {
    reread(&learn(sample.iter().map(|word| (&word[..], 1)), &alphabet(), options).unwrap().grammar)
}

fn using(algorithm: Algorithm) -> Options {
    Options { algorithm, ..Options::default() }
}

/// A random word of an expression without rules.
fn draw(expr: &Expr, random: &mut Rng, word: &mut Word) {
    match expr {
        Expr::Symbol(symbol) => word.push(*symbol),
        Expr::Choice(parts) => draw(&parts[random.usize(..parts.len())], random, word),
        Expr::Repeat(inner, how) => {
            let rounds = random.u8(u8::from(!how.may_skip())..=1 + u8::from(how.may_repeat()));
            (0..rounds).for_each(|_| draw(inner, random, word));
        }
        _ => expr.parts().iter().for_each(|part| draw(part, random, word)),
    }
}

fn drawn(expr: &Expr, random: &mut Rng, count: usize) -> Vec<Word> {
    let mut words = vec![Word::new(); count];
    words.iter_mut().for_each(|word| draw(expr, random, word));
    words
}

#[test]
fn learners_accept_their_samples_in_any_order() {
    let mut random = Rng::with_seed(3);
    for round in 0..120 {
        let symbols = some_symbols(&mut random, 1 + round % 7);
        let source = random_expr(&mut random, 4, &symbols, &[]);
        let mut sample = drawn(&source, &mut random, [1, 4, 30, 120][round % 4]);
        sample.extend((0..round % 5).map(|_| random_word(&mut random, &symbols, 9)));
        for algorithm in [Algorithm::Crx, Algorithm::Sore, Algorithm::Rules, Algorithm::Auto] {
            let options = Options { most_size: (round % 6 == 0).then_some(10), ..using(algorithm) };
            let grammar = learnt(&sample, options);
            assert!(grammar.size() <= options.most_size.unwrap_or(usize::MAX));
            let matcher = Matcher::new(std::slice::from_ref(&grammar)).unwrap();
            let mut scanner = matcher.scanner();
            assert!(sample.iter().all(|word| scanner.scan(None, word.clone()).is_ok()), "{grammar:?}");
            random.shuffle(&mut sample);
            assert_eq!(learnt(&sample, options), grammar);
        }
    }
}

fn maybe_repeated(expr: Expr, random: &mut Rng) -> Expr {
    REPETITIONS.get(random.usize(..6)).into_iter().copied().fold(expr, Expr::repeated)
}

fn random_chain(random: &mut Rng, symbols: &[SymbolId]) -> Expr {
    let classes: Vec<_> = symbols.chunk_by(|_, _| random.bool()).collect();
    let choice = |class: &[SymbolId]| Expr::choice(class.iter().copied().map(Expr::Symbol));
    Expr::sequence(classes.into_iter().map(|class| maybe_repeated(choice(class), random)))
}

fn random_single_occurrence(random: &mut Rng, symbols: &[SymbolId]) -> Expr {
    let expr = if let [only] = symbols {
        Expr::Symbol(*only)
    } else {
        let halves: [_; 2] = symbols.split_at(random.usize(1..symbols.len())).into();
        let parts = halves.map(|half| random_single_occurrence(random, half)).to_vec();
        if random.u8(..3) == 0 { Expr::Choice(parts) } else { Expr::Sequence(parts) }
    };
    maybe_repeated(expr, random)
}

/// The sample is large enough to hold every step.
fn assert_recovers(algorithm: Algorithm, source: fn(&mut Rng, &[SymbolId]) -> Expr) {
    let mut random = Rng::with_seed(4);
    for round in 0..300 {
        let symbols = some_symbols(&mut random, 1 + round % 8);
        let truth = Grammar::from(source(&mut random, &symbols));
        let grammar = learnt(&drawn(&truth.rules[0].body, &mut random, 3000), using(algorithm));
        let texts = [&truth, &grammar].map(|grammar| grammar.text(&alphabet()));
        for (one, other) in [(&truth, &grammar), (&grammar, &truth)] {
            let matcher = Matcher::new(std::slice::from_ref(other)).unwrap();
            let mut scanner = matcher.scanner();
            let words = drawn(&one.rules[0].body, &mut random, 500);
            assert!(words.into_iter().all(|word| scanner.scan(None, word).is_ok()), "{texts:#?}");
        }
    }
}

#[test]
fn crx_recovers_chains() {
    assert_recovers(Algorithm::Crx, random_chain);
}

#[test]
fn sore_recovers_single_occurrence_expressions() {
    assert_recovers(Algorithm::Sore, random_single_occurrence);
}

#[test]
fn simplifying_keeps_the_language() {
    fn simplified(expr: &Expr) -> Expr {
        let parts = expr.parts().iter().map(simplified);
        match expr {
            Expr::Sequence(_) => Expr::sequence(parts),
            Expr::Choice(_) => Expr::choice(parts),
            Expr::Repeat(_, Repetition::Optional) => Expr::sequence(parts).optional(),
            Expr::Repeat(_, Repetition::ZeroOrMore) => Expr::sequence(parts).starred(),
            Expr::Repeat(_, how) => Expr::sequence(parts).repeated(*how),
            _ => expr.clone(),
        }
    }
    let mut random = Rng::with_seed(5);
    for _ in 0..3000 {
        let expr = random_expr(&mut random, 3, &[0, 1], &[]);
        let [after, before] = [simplified(&expr), expr].map(Grammar::from);
        for word in (0..20).map(|_| random_word(&mut random, &[0, 1, 2], 5)) {
            assert_eq!(accepts(&after, &word), accepts(&before, &word), "{before:?} became {after:?}");
        }
    }
}
