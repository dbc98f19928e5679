//! Names rules after the symbols that they hold.

use hashbrown::HashMap;

use super::{RuleSet, references};
use crate::grammar::Expr;
use crate::symbol::SymbolId;

/// A name takes whole words of a symbol up to about this many characters.
const MOST_CHARS: usize = 20;
/// How many references are followed in search of a rule's first symbols.
const DEEPEST: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Name {
    Given(&'static str),
    /// After the symbols that the rule begins with or, if those are many, the one that leads to it.
    Content,
    /// After the symbols that a part of an interleaving sees.
    Order,
}

/// The names of the rules in `order`. Those that would be the same are numbered.
pub fn names(set: &RuleSet, order: &[usize]) -> Vec<String> {
    let leads = leads(set, order);
    let mut uses: HashMap<String, usize> = HashMap::new();
    let name = |&rule: &usize| {
        let stem = stem(set, rule, leads.get(&rule).copied());
        let uses = uses.entry(stem.clone()).or_default();
        *uses += 1;
        // No stem holds a '#', so these names are distinct.
        if *uses == 1 { stem } else { format!("{stem}#{uses}") }
    };
    order.iter().map(name).collect()
}

fn stem(set: &RuleSet, rule: usize, lead: Option<SymbolId>) -> String {
    let word = |symbol| word((set.spell)(symbol));
    let mut symbols = Vec::new();
    match set.names[rule] {
        Name::Given(name) => return name.into(),
        Name::Content => collect_firsts(&set.bodies[rule], set, 0, &mut symbols),
        Name::Order => {
            for rule in set.reading_order(rule) {
                set.bodies[rule].visit(&mut |expr| note(expr, &mut symbols));
            }
        }
    }
    match (set.names[rule], &symbols[..], lead) {
        (_, [], _) => "end".into(),
        (_, &[only], _) => word(only),
        (Name::Order, &[first, second], _) => format!("{} and {}", word(first), word(second)),
        (Name::Order, &[first, second, ..], _) => format!("{}, {} etc", word(first), word(second)),
        (_, _, Some(lead)) if symbols.len() > 2 || !references(&set.bodies[rule]).is_empty() => {
            format!("after {}", word(lead))
        }
        (_, &[first, second], _) => format!("{} or {}", word(first), word(second)),
        (_, &[first, ..], _) => format!("{} etc", word(first)),
    }
}

fn word(symbol: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "_-+.:/@$%".contains(c);
    let mut words = symbol.split(|c| !is_plain(c)).filter(|word| !word.is_empty());
    let mut name: String = words.next().unwrap_or("symbol").chars().take(2 * MOST_CHARS).collect();
    while let Some(word) = words.next().filter(|word| name.chars().chain(word.chars()).count() <= MOST_CHARS)
    {
        name.extend([" ", word]);
    }
    name
}

/// Keeps the first three distinct symbols.
fn note(expr: &Expr, symbols: &mut Vec<SymbolId>) {
    match *expr {
        Expr::Symbol(symbol) if symbols.len() < 3 && !symbols.contains(&symbol) => symbols.push(symbol),
        _ => {}
    }
}

fn collect_firsts(expr: &Expr, set: &RuleSet, depth: usize, firsts: &mut Vec<SymbolId>) {
    match expr {
        _ if firsts.len() == 3 || depth == DEEPEST => {}
        Expr::Symbol(_) => note(expr, firsts),
        Expr::Rule(rule) => collect_firsts(&set.bodies[*rule], set, depth + 1, firsts),
        Expr::Sequence(parts) => {
            let skippable = parts.iter().take_while(|part| part.may_be_empty()).count();
            parts.iter().take(skippable + 1).for_each(|part| collect_firsts(part, set, depth, firsts));
        }
        _ => expr.parts().iter().for_each(|part| collect_firsts(part, set, depth, firsts)),
    }
}

/// For each rule that ends a sequence after a symbol, that symbol, if it is always the same.
fn leads(set: &RuleSet, order: &[usize]) -> HashMap<usize, SymbolId> {
    let mut leads: HashMap<usize, Option<SymbolId>> = HashMap::new();
    for &rule in order {
        set.bodies[rule].visit(&mut |expr| {
            if let (Expr::Sequence(_), [.., Expr::Symbol(symbol), Expr::Rule(used)]) = (expr, expr.parts()) {
                leads.entry(*used).or_insert(Some(*symbol)).take_if(|lead| lead != symbol);
            }
        });
    }
    leads.into_iter().filter_map(|(rule, lead)| Some((rule, lead?))).collect()
}
