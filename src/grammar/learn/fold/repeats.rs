//! Gives a rule to each class of symbols or phrase that would be written out again and again.

use std::collections::BTreeMap;

use super::{REFERENCE_COST, RULE_COST, RuleSet, cost};
use crate::grammar::Expr;

pub fn name_repeats(set: &mut RuleSet) {
    while let Some(phrase) = most_saving(set) {
        let reference = Expr::Rule(set.rules.len());
        set.rules.iter_mut().for_each(|rule| replace(&mut rule.body, &phrase, &reference));
        set.add("", phrase);
    }
}

fn most_saving(set: &RuleSet) -> Option<Expr> {
    let mut uses: BTreeMap<&Expr, usize> = BTreeMap::new();
    for rule in &set.rules {
        rule.body.visit(&mut |expr| {
            // A rule for one symbol would hide it and save the reader nothing.
            if expr.parts().len() > 1 && !matches!(expr, Expr::Interleave(_)) {
                *uses.entry(expr).or_default() += 1;
            }
        });
    }
    let saving = |(phrase, uses): (&Expr, usize)| {
        ((uses - 1) * cost(phrase)).saturating_sub(uses * REFERENCE_COST + RULE_COST)
    };
    uses.into_iter().filter(|&one| saving(one) > 0).max_by_key(|&one| saving(one)).map(|one| one.0.clone())
}

fn replace(expr: &mut Expr, phrase: &Expr, reference: &Expr) {
    if expr == phrase {
        return expr.clone_from(reference);
    }
    expr.parts_mut().iter_mut().for_each(|part| replace(part, phrase, reference));
}
