//! Gives a rule to each class of symbols or phrase that would be written out again and again.

use std::collections::BTreeMap;

use super::{Name, REFERENCE_COST, RULE_COST, RuleSet, cost};
use crate::grammar::Expr;

pub fn name_repeats(set: &mut RuleSet) {
    while let Some(phrase) = most_saving(set) {
        let reference = Expr::Rule(set.bodies.len());
        set.bodies.iter_mut().for_each(|body| replace(body, &phrase, &reference));
        set.add(Name::Content, phrase);
    }
}

fn most_saving(set: &RuleSet) -> Option<Expr> {
    let mut uses: BTreeMap<&Expr, usize> = BTreeMap::new();
    for body in &set.bodies {
        body.visit(&mut |expr| {
            if expr.parts().len() > 1 && !matches!(expr, Expr::Interleave(_)) && !set.is_slight(expr) {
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
