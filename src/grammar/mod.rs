//! Grammars: their notation, the matcher, and the learners.

mod syntax;

pub use syntax::{Expr, Grammar, MOST_NESTING, Repetition, Rule};
