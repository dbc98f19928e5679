//! Turns grammars into one automaton with empty moves, after Thompson.

use hashbrown::HashMap;

use super::letters::{ANY, END, Letter, Letters};
use crate::grammar::{Expr, Grammar, Repetition};
use crate::{Error, Result};

pub type State = u32;

/// A rule is copied for each place that it returns to. This bounds the copies of all grammars together,
/// in symbols, references and operators.
pub const MOST_COPIED: usize = 20_000_000;

/// Has an empty move to the start of every grammar.
pub const ANY_GRAMMAR: State = 0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Plain,
    /// Reached by the first symbol of the interleaving with this number, whose parts then take it.
    Launch(u32),
    /// Lies in the part with this number.
    InPart(u32),
}

/// One part of an interleaving.
pub struct Part {
    pub interleaving: u32,
    /// In ascending order, and with [`END`].
    letters: Vec<Letter>,
}

impl Part {
    pub fn sees(&self, letter: Letter) -> bool {
        self.letters[0] == ANY || self.letters.binary_search(&letter).is_ok()
    }
}

#[derive(Default)]
pub struct Draft {
    pub roles: Vec<Role>,
    pub edges: Vec<(State, Letter, State)>,
    pub empty_moves: Vec<(State, State)>,
    /// Where each group of grammars starts.
    pub starts: Vec<State>,
    pub parts: Vec<Part>,
    /// Where the parts of each interleaving start.
    pub interleavings: Vec<Vec<State>>,
    allowance: usize,
}

impl Draft {
    pub fn of(grammars: &[Grammar], groups: &[Option<u32>], letters: &Letters) -> Result<Self> {
        let mut draft = Self { roles: vec![Role::Plain], allowance: MOST_COPIED, ..Self::default() };
        for (grammar, group) in grammars.iter().zip(groups) {
            let from = group.map_or(ANY_GRAMMAR, |group| draft.group_start(group as usize));
            let bodies: Vec<Expr> = grammar.rules.iter().map(|rule| letters.rewrite(&rule.body)).collect();
            draft.allowance += grammar.count(|_| true);
            draft.add_grammar(&bodies, from).map_err(|rule| {
                Error::new(format_args!(
                    "rule <{}> of the grammar: written out wherever they are used, the rules exceed \
                     {MOST_COPIED} symbols and operators; write repeats with * or +",
                    grammar.rules[rule].name
                ))
            })?;
        }
        Ok(draft)
    }

    fn group_start(&mut self, group: usize) -> State {
        while self.starts.len() <= group {
            let start = self.state(Role::Plain);
            self.starts.push(start);
            self.empty_moves.push((ANY_GRAMMAR, start));
        }
        self.starts[group]
    }

    fn state(&mut self, role: Role) -> State {
        self.roles.push(role);
        self.roles.len() as State - 1
    }

    /// An error is the number of the rule that was one copy too many.
    fn add_grammar(&mut self, bodies: &[Expr], from: State) -> Result<(), usize> {
        let is_interleave = |expr: &&Expr| matches!(expr, Expr::Interleave(_));
        let alternatives = bodies[0].alternatives().iter();
        let start =
            self.add_whole(alternatives.clone().filter(|e| !is_interleave(e)), bodies, Role::Plain)?;
        self.empty_moves.push((from, start));
        alternatives.filter(is_interleave).try_for_each(|e| self.add_interleaving(e.parts(), bodies, start))
    }

    fn add_interleaving(&mut self, parts: &[Expr], bodies: &[Expr], from: State) -> Result<(), usize> {
        let interleaving = self.interleavings.len() as u32;
        let (mut starts, mut all_letters) = (Vec::new(), Vec::new());
        for part in parts {
            let (role, first_edge) = (Role::InPart(self.parts.len() as u32), self.edges.len());
            starts.push(self.add_whole(std::iter::once(part), bodies, role)?);
            let letters = distinct(self.edges[first_edge..].iter().map(|edge| edge.1).collect());
            all_letters.extend(&letters);
            self.parts.push(Part { interleaving, letters });
        }
        self.interleavings.push(starts);
        let launch = self.state(Role::Launch(interleaving));
        self.edges.extend(distinct(all_letters).into_iter().map(|letter| (from, letter, launch)));
        Ok(())
    }

    /// Adds states that read one of the alternatives and then the end. Returns the first.
    fn add_whole<'a>(
        &mut self,
        alternatives: impl Iterator<Item = &'a Expr>,
        bodies: &[Expr],
        role: Role,
    ) -> Result<State, usize> {
        let [start, last, ended] = [(); 3].map(|()| self.state(role));
        self.edges.push((last, END, ended));
        let mut wiring = Wiring { draft: self, role, copies: HashMap::new(), pending: Vec::new() };
        alternatives.for_each(|alternative| wiring.connect(alternative, start, last));
        while let Some((rule, from, to)) = wiring.pending.pop() {
            if wiring.draft.allowance == 0 {
                return Err(rule);
            }
            wiring.connect(&bodies[rule], from, to);
        }
        Ok(start)
    }
}

fn distinct(mut letters: Vec<Letter>) -> Vec<Letter> {
    letters.sort_unstable();
    letters.dedup();
    letters
}

struct Wiring<'a> {
    draft: &'a mut Draft,
    role: Role,
    /// The start of the copy of a rule that returns to a state. Recursion at the end finds its own copy.
    copies: HashMap<(usize, State), State>,
    pending: Vec<(usize, State, State)>,
}

impl Wiring<'_> {
    /// Nothing added here enters `from` or leaves `to`, so other expressions may share the two.
    fn connect(&mut self, expr: &Expr, from: State, to: State) {
        self.draft.allowance = self.draft.allowance.saturating_sub(1);
        match expr {
            Expr::Empty => self.draft.empty_moves.push((from, to)),
            Expr::Any => self.draft.edges.push((from, ANY, to)),
            Expr::Symbol(letter) => self.draft.edges.push((from, *letter, to)),
            Expr::Rule(rule) => {
                let start = *self.copies.entry((*rule, to)).or_insert_with(|| {
                    let start = self.draft.state(self.role);
                    self.pending.push((*rule, start, to));
                    start
                });
                self.draft.empty_moves.push((from, start));
            }
            Expr::Sequence(parts) => {
                let mut before = from;
                for (index, part) in parts.iter().enumerate() {
                    let after = if index + 1 == parts.len() { to } else { self.draft.state(self.role) };
                    self.connect(part, std::mem::replace(&mut before, after), after);
                }
            }
            Expr::Choice(parts) => parts.iter().for_each(|part| self.connect(part, from, to)),
            Expr::Repeat(inner, Repetition::Optional) => {
                self.draft.empty_moves.push((from, to));
                self.connect(inner, from, to);
            }
            Expr::Repeat(inner, Repetition::ZeroOrMore) => {
                let hub = self.draft.state(self.role);
                self.draft.empty_moves.extend([(from, hub), (hub, to)]);
                self.connect(inner, hub, hub);
            }
            Expr::Repeat(inner, Repetition::OneOrMore) => {
                let [first, last] = [(); 2].map(|()| self.draft.state(self.role));
                self.draft.empty_moves.extend([(from, first), (last, first), (last, to)]);
                self.connect(inner, first, last);
            }
            Expr::Interleave(_) => unreachable!("an interleaving stands only at the top of the first rule"),
        }
    }
}
