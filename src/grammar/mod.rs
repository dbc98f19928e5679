//! Grammars: their notation, the matcher, and the learners.

mod graph;
mod learn;
mod lists;
mod matcher;
mod syntax;

pub use learn::{Algorithm, Learnt, learn};
pub use matcher::{Expected, Matcher, Rejection, Scanner};
pub use syntax::{Expr, Grammar, MOST_NESTING, Repetition, Rule};
