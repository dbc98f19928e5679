//! The syntax tree of a grammar. seqgram-grammar(5) describes the notation.

mod check;
mod parse;
mod print;
mod simplify;
mod token;

pub use token::is_invisible;

use crate::symbol::SymbolId;

/// How deep parentheses may nest. Code that walks an [`Expr`] may therefore recurse.
pub const MOST_NESTING: usize = 200;

/// Rules, of which the first describes the whole sequence.
///
/// Symbols are numbers in an alphabet that the caller keeps, so that many grammars can share one.
///
/// ```
/// use seqgram::{grammar::Grammar, symbol::Alphabet};
///
/// let mut alphabet = Alphabet::default();
/// let grammar = Grammar::parse("open <io>* close; <io> = write | read", &mut alphabet)?;
/// assert_eq!((grammar.rules[1].name.as_str(), grammar.size()), ("io", 4));
/// assert_eq!(grammar.text(&alphabet), "<start> = open <io>* close; <io> = read|write");
/// # Ok::<(), seqgram::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grammar {
    pub rules: Vec<Rule>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rule {
    /// Without the angle brackets.
    pub name: String,
    pub body: Expr,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Expr {
    /// `()`
    Empty,
    /// `.`
    Any,
    Symbol(SymbolId),
    /// `<name>`, as an index into [`Grammar::rules`].
    Rule(usize),
    /// `a b`
    Sequence(Vec<Expr>),
    /// `a|b`
    Choice(Vec<Expr>),
    /// `a & b`: the parts run side by side, each seeing only the symbols that it names.
    /// It occurs only as the body of the first rule, or as an alternative of that body.
    Interleave(Vec<Expr>),
    /// `a?`, `a+`, `a*`
    Repeat(Box<Expr>, Repetition),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Repetition {
    Optional,
    OneOrMore,
    ZeroOrMore,
}

impl Repetition {
    pub fn may_skip(self) -> bool {
        self != Self::OneOrMore
    }

    pub fn may_repeat(self) -> bool {
        self != Self::Optional
    }
}

/// The name of a first rule that was given none.
pub(super) const START: &str = "start";

impl Grammar {
    /// The number of occurrences of symbols.
    pub fn size(&self) -> usize {
        self.count(|expr| matches!(expr, Expr::Symbol(_)))
    }

    pub(super) fn count(&self, counts: impl Fn(&Expr) -> bool) -> usize {
        let mut count = 0;
        for rule in &self.rules {
            rule.body.visit(&mut |expr| count += usize::from(counts(expr)));
        }
        count
    }
}

impl From<Expr> for Grammar {
    fn from(body: Expr) -> Self {
        Self { rules: vec![Rule { name: START.into(), body }] }
    }
}

impl Expr {
    /// The expressions directly inside this one.
    pub fn parts(&self) -> &[Expr] {
        match self {
            Self::Sequence(parts) | Self::Choice(parts) | Self::Interleave(parts) => parts,
            Self::Repeat(inner, _) => std::slice::from_ref(inner),
            Self::Empty | Self::Any | Self::Symbol(_) | Self::Rule(_) => &[],
        }
    }

    pub(super) fn parts_mut(&mut self) -> &mut [Expr] {
        match self {
            Self::Sequence(parts) | Self::Choice(parts) | Self::Interleave(parts) => parts,
            Self::Repeat(inner, _) => std::slice::from_mut(inner),
            Self::Empty | Self::Any | Self::Symbol(_) | Self::Rule(_) => &mut [],
        }
    }

    /// Calls `each` on everything inside this expression that has no parts.
    pub(super) fn change_leaves(&mut self, each: &mut impl FnMut(&mut Expr)) {
        match self.parts_mut() {
            [] => each(self),
            parts => parts.iter_mut().for_each(|part| part.change_leaves(each)),
        }
    }

    /// Calls `each` on this expression and on everything inside it, from left to right.
    pub fn visit<'a>(&'a self, each: &mut impl FnMut(&'a Expr)) {
        each(self);
        for part in self.parts() {
            part.visit(each);
        }
    }

    /// The alternatives of a choice, or else the expression itself.
    pub fn alternatives(&self) -> &[Expr] {
        match self {
            Self::Choice(parts) => parts,
            _ => std::slice::from_ref(self),
        }
    }

    /// Repetitions of repetitions fold into one: `(a+)?` is `a*`.
    pub fn repeated(self, how: Repetition) -> Self {
        match self {
            Self::Empty => Self::Empty,
            Self::Repeat(inner, before) if before == how => Self::Repeat(inner, how),
            Self::Repeat(inner, _) => Self::Repeat(inner, Repetition::ZeroOrMore),
            other => Self::Repeat(Box::new(other), how),
        }
    }

    /// Joins two or more parts with `operator`. One part stands for itself, and none is `()`.
    pub(super) fn joined(mut parts: Vec<Expr>, operator: fn(Vec<Expr>) -> Expr) -> Self {
        if parts.len() > 1 { operator(parts) } else { parts.pop().unwrap_or(Self::Empty) }
    }
}
