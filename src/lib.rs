//! Cut, cluster and split behavioural sequences, and learn readable grammars from them.

pub mod cluster;
pub mod error;
pub mod forest;
pub mod fraction;
pub mod grammar;
pub mod import;
pub mod matrix;
pub mod progress;
pub mod report;
pub mod symbol;

pub use error::{Error, Result};
