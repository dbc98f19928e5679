//! How hard a rule is to read, counted in the words of a plain chain.

use crate::grammar::tree::{Expr, Kind, Repetition};

/// Past this many words, a rule cannot be read at a glance.
pub const MAX_WORDS: usize = 25;

/// What a reader meets in a rule.
#[derive(Default)]
pub struct Reading {
    /// How many threads it follows, side by side or as optional stages. Each is priced as a rule, wherever it is
    /// written, or unrelated rules would be glued into one.
    pub threads: usize,
    pub effort: f64,
    /// How often the next word is another symbol than the last.
    turns: usize,
    last: Option<Kind>,
}

/// Whether a rule says nothing about the order or the number of its symbols.
pub fn is_bag(rule: &Expr) -> bool {
    let (body, how) = rule.unrepeated();
    rule.kind() == Kind::Empty
        || how == Some(Repetition::ZeroOrMore)
            && (body.nodes() == 1 || body.kind() == Kind::Choice && is_flat(body))
}

fn is_flat(expr: &Expr) -> bool {
    expr.nodes() as usize == expr.parts().len() + 1
}

impl Reading {
    /// Of a rule with this many distinct symbols.
    pub fn of(rule: &Expr, symbols: usize) -> Self {
        let threads = if rule.is_nullable() { rule.parts_as(Kind::Sequence).len() } else { 1 };
        let mut reading = Self { threads, ..Self::default() };
        let nested = reading.nested(rule);
        // How often the reader meets a symbol again, after others.
        let returns = (reading.turns - symbols) as f64;
        let words = rule.size().min(MAX_WORDS) as f64;
        Self { effort: nested + 0.25 * words * words + returns * (3.0 + returns), ..reading }
    }

    #[inline]
    fn nested(&mut self, expr: &Expr) -> f64 {
        if !expr.parts().is_empty() {
            return self.operator(expr);
        }
        self.turns += usize::from(self.last.replace(expr.kind()) != Some(expr.kind()));
        1.0
    }

    /// Each operator makes what is inside it harder to follow, and a long loop does so most of all.
    fn operator(&mut self, expr: &Expr) -> f64 {
        let inside: f64 = expr.parts().iter().map(|part| self.nested(part)).sum();
        match expr.kind() {
            // A choice of symbols is read as one class.
            Kind::Choice if is_flat(expr) => 1.3 + 0.4 * inside.min(8.0),
            Kind::Choice => 0.1 + 1.2 * inside,
            Kind::Interleave if is_flat(expr) => 0.3 + inside,
            Kind::Interleave => {
                self.threads += expr.parts().iter().filter(|part| part.size() > 1).skip(1).count();
                0.3 + 1.2 * inside
            }
            // Of two repeats that the sample cannot tell apart, the tighter costs less.
            Kind::Repeat(Repetition::Optional) => 0.1 + 1.05 * inside,
            Kind::Repeat(how) => {
                let skip = if how.may_skip() { 0.05 } else { 0.0 };
                0.15 + skip + inside + (inside - 2.5).max(0.0) + 0.1 * inside * inside
            }
            _ => inside,
        }
    }
}
