//! Writes a rule out in place if it is used once and fits the line, or if it is hardly more than a reference.

use super::{Name, RuleSet, references};
use crate::grammar::{Expr, Repetition};

/// The characters that a line may grow to.
const WIDEST: usize = 140;

pub fn inline(set: &mut RuleSet) {
    let mut users = vec![Vec::new(); set.bodies.len()];
    for (user, body) in set.bodies.iter().enumerate() {
        references(body).into_iter().for_each(|used| users[used].push(user));
    }
    for rule in (1..set.bodies.len()).rev() {
        let is_better_inline = match users[rule][..] {
            _ if set.names[rule] != Name::Content || users[rule].contains(&rule) => false,
            _ if set.is_slight(&set.bodies[rule]) => true,
            [user] => set.width(&set.bodies[user]) + set.width(&set.bodies[rule]) <= WIDEST,
            _ => false,
        };
        if is_better_inline {
            let body = std::mem::replace(&mut set.bodies[rule], Expr::Empty);
            let heirs = std::mem::take(&mut users[rule]);
            for used in references(&body) {
                users[used].retain(|&user| user != rule);
                users[used].extend(&heirs);
            }
            for user in heirs {
                set.bodies[user] = substituted(&set.bodies[user], rule, &body);
            }
        }
    }
}

fn substituted(expr: &Expr, rule: usize, body: &Expr) -> Expr {
    let parts = expr.parts().iter().map(|part| substituted(part, rule, body));
    match expr {
        Expr::Rule(used) if *used == rule => body.clone(),
        Expr::Repeat(_, Repetition::Optional) => Expr::sequence(parts).optional(),
        Expr::Repeat(_, how) => Expr::sequence(parts).repeated(*how),
        Expr::Sequence(_) => Expr::sequence(parts),
        Expr::Choice(_) => Expr::choice(parts),
        _ => expr.clone(),
    }
}
