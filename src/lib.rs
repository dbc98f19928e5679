//! Learn grammars that a person can read from behavioural sequences, and check sequences against them.
//!
//! ```
//! use seqgram::grammar::{Automaton, Checker, Options, learn};
//! use seqgram::symbol::Alphabet;
//!
//! let mut alphabet = Alphabet::default();
//! let mut encode = |text: &str| text.split(' ').map(|symbol| alphabet.intern(symbol)).collect::<Vec<_>>();
//! let sessions = ["open read close", "open read read close", "open close"].map(&mut encode);
//! let new = encode("open close read");
//!
//! // Each sequence comes with its count.
//! let grammar = learn(sessions.iter().map(|session| (&session[..], 1)), Options::default())?.grammar;
//! assert_eq!(grammar.text(&alphabet), "open read* close");
//!
//! let automaton = Automaton::new(&[grammar])?;
//! let first_break = Checker::new(&automaton).first_break(0, new).expect("read comes after close");
//! assert_eq!(first_break.accepted, 2);
//! # Ok::<(), seqgram::Error>(())
//! ```
//!
//! The package's command-line tools also cut, cluster and split sequences; see `man seqgram`.

pub mod grammar;
pub mod symbol;

pub use error::{Error, Result};
pub use fraction::Fraction;

// For the tools alone, and free to change.
#[doc(hidden)]
pub mod app;
#[doc(hidden)]
pub mod cluster;
#[doc(hidden)]
pub mod decompose;
#[doc(hidden)]
pub mod error;
#[doc(hidden)]
pub mod forest;
#[doc(hidden)]
pub mod io;
#[doc(hidden)]
pub mod matrix;
#[doc(hidden)]
pub mod score;

mod cache;
mod fraction;
mod lists;
mod named;
mod observer;
mod split;
