//! Refuses what a finite automaton of modest size cannot match.

use super::token::{Fault, fault};
use super::{Expr, Grammar, Repetition};
use crate::grammar::graph::Components;

/// Where things stand in the text, from left to right.
#[derive(Default)]
pub struct Offsets {
    pub references: Vec<usize>,
    /// The first `&` of each interleaving.
    pub interleaves: Vec<usize>,
}

struct Reference {
    from: usize,
    to: usize,
    is_last: bool,
}

pub fn check(grammar: &Grammar, offsets: &Offsets) -> Result<(), Fault> {
    let mut references = Vec::new();
    for (from, rule) in grammar.rules.iter().enumerate() {
        collect_references(&rule.body, from, true, &mut references);
    }
    if !offsets.interleaves.is_empty() {
        check_interleaves(grammar, offsets)?;
        if let Some(index) = references.iter().position(|reference| reference.to == 0) {
            return fault(offsets.references[index], "a rule that holds '&' cannot be used in a rule");
        }
    }
    check_recursion(grammar, &references, offsets)
}

fn collect_references(expr: &Expr, from: usize, is_last: bool, references: &mut Vec<Reference>) {
    if let Expr::Rule(to) = *expr {
        references.push(Reference { from, to, is_last });
    }
    for (index, part) in expr.parts().iter().enumerate() {
        let ends_expr = match expr {
            Expr::Sequence(parts) => index + 1 == parts.len(),
            Expr::Repeat(_, how) => *how == Repetition::Optional,
            _ => true,
        };
        collect_references(part, from, is_last && ends_expr, references);
    }
}

fn check_recursion(grammar: &Grammar, references: &[Reference], offsets: &Offsets) -> Result<(), Fault> {
    if references.is_empty() {
        return Ok(());
    }
    let uses = references.iter().map(|r| (r.from as u32, r.to as u32));
    let component = Components::strong(grammar.rules.len(), uses).of_node;
    let Some(index) = references.iter().position(|r| !r.is_last && component[r.from] == component[r.to])
    else {
        return Ok(());
    };
    let name = &grammar.rules[references[index].to].name;
    let advice = "recursion is supported only at the end of a rule, so write the loop with * or +";
    fault(offsets.references[index], format!("<{name}> is recursive here, with more to follow; {advice}"))
}

fn check_interleaves(grammar: &Grammar, offsets: &Offsets) -> Result<(), Fault> {
    let mut allowed = Vec::new();
    for (number, rule) in grammar.rules.iter().enumerate() {
        for alternative in rule.body.alternatives() {
            collect_interleaves(alternative, number == 0, &mut allowed);
        }
    }
    match allowed.iter().position(|&allowed| !allowed) {
        Some(index) => fault(
            offsets.interleaves[index],
            "'&' can only join whole sequences, in the first rule; write a (b & c) d as a b d & a c d",
        ),
        None => Ok(()),
    }
}

/// Notes for each interleaving, in the order of their first `&`, whether it may stand where it does.
fn collect_interleaves(expr: &Expr, is_outermost: bool, allowed: &mut Vec<bool>) {
    for (index, part) in expr.parts().iter().enumerate() {
        if index == 1 && matches!(expr, Expr::Interleave(_)) {
            allowed.push(is_outermost);
        }
        collect_interleaves(part, false, allowed);
    }
}
