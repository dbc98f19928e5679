//! Names rules after the symbols that they begin with.

use hashbrown::HashMap;

use crate::grammar::syntax::START;
use crate::grammar::{Expr, Grammar};
use crate::symbol::{Alphabet, SymbolId};

const MOST_CHARS: usize = 24;

/// Names the rules that have no name yet, and numbers those that share one.
pub fn name_rules(grammar: &mut Grammar, alphabet: &Alphabet) {
    let mut uses: HashMap<String, usize> = HashMap::new();
    for index in 0..grammar.rules.len() {
        let rule = &grammar.rules[index];
        let stem = match index {
            0 => START.into(),
            _ if rule.name.is_empty() => describe(&rule.body, grammar, alphabet),
            _ => rule.name.clone(),
        };
        let uses = uses.entry(stem.clone()).or_default();
        *uses += 1;
        // No stem holds a '#', so these names are distinct.
        grammar.rules[index].name = if *uses == 1 { stem } else { format!("{stem}#{uses}") };
    }
}

fn describe(body: &Expr, grammar: &Grammar, alphabet: &Alphabet) -> String {
    let mut firsts = Vec::new();
    collect_firsts(body, grammar, 0, &mut firsts);
    let word = |symbol: SymbolId| {
        let is_plain = |c: char| c.is_alphanumeric() || "_-+.:/@$%!?*()[]{}".contains(c);
        let words: Vec<_> = alphabet.get(symbol).split(|c| !is_plain(c)).filter(|w| !w.is_empty()).collect();
        if words.is_empty() { "symbol".into() } else { words.join(" ").chars().take(MOST_CHARS).collect() }
    };
    match firsts[..] {
        [] => "end".into(),
        [only] => word(only),
        [first, second] => format!("{} or {}", word(first), word(second)),
        [first, ..] => format!("{} etc", word(first)),
    }
}

/// Finds up to three symbols that an expression plainly begins with.
fn collect_firsts(expr: &Expr, grammar: &Grammar, depth: usize, firsts: &mut Vec<SymbolId>) {
    match expr {
        _ if firsts.len() == 3 || depth == 4 => {}
        Expr::Symbol(symbol) if !firsts.contains(symbol) => firsts.push(*symbol),
        Expr::Rule(rule) => collect_firsts(&grammar.rules[*rule].body, grammar, depth + 1, firsts),
        Expr::Sequence(parts) => collect_firsts(&parts[0], grammar, depth, firsts),
        _ => expr.parts().iter().for_each(|part| collect_firsts(part, grammar, depth, firsts)),
    }
}
