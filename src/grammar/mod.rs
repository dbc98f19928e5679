//! Grammars: their notation, the matcher, and the learners.

mod graph;
mod learn;
mod lists;
mod matcher;
mod syntax;
#[cfg(test)]
mod tests;

pub use learn::{Algorithm, Learnt, Options, learn};
pub use matcher::{Expected, Matcher, Rejection, Scanner};
pub use syntax::{Expr, Grammar, MOST_NESTING, Repetition, Rule, is_invisible};
