//! The fewest symbols to drop or add so that a sequence fits.
//!
//! Only the rules that are broken are searched, in sets that share no symbol. If the edits break other rules, those
//! join the search. Edits that are the fewest for some rules and suit all the others are the fewest for all.

mod bounds;
mod distance;
mod search;

use distance::Graph;
use hashbrown::HashMap;
use search::{Outcome, Problem, Step};

use super::Automaton;
use super::checker::Checker;
use super::dfa::Dfa;
use super::letters::{END, Letter};
use super::nfa::{NfaState, Part};
use crate::grammar::graph::Components;
use crate::symbol::{Runs, SymbolId};

/// Past this many symbols in the sequences and edits that are remembered, they are forgotten.
const MAX_REMEMBERED: usize = 1 << 21;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Alignment {
    /// As few as there can be, in order.
    Edits(Vec<Edit>),
    /// The search used up its budget, and found that it takes at least this many edits.
    AtLeast(usize),
    /// The grammar accepts nothing.
    Impossible,
}

/// Positions count from 0 in the sequence as given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edit {
    /// The symbol at this position must go.
    Extra(usize),
    /// A symbol must come before this position. `None` is any symbol.
    Missing(usize, Option<SymbolId>),
}

/// One thread's means of aligning sequences with an [`Automaton`], in bounded memory.
///
/// ```
/// use seqgram::grammar::{Aligner, Alignment, Automaton, Edit, Grammar};
/// use seqgram::symbol::Alphabet;
///
/// let mut alphabet = Alphabet::default();
/// let automaton = Automaton::new(&[Grammar::parse("a b & b c", &mut alphabet)?])?;
/// let [a, b, c] = ["a", "b", "c"].map(|symbol| alphabet.intern(symbol));
/// let mut aligner = Aligner::new(&automaton, false);
/// assert_eq!(aligner.align(0, &[a, c]), &Alignment::Edits(vec![Edit::Missing(1, Some(b))]));
/// # Ok::<(), seqgram::Error>(())
/// ```
pub struct Aligner<'a> {
    checker: Checker<'a>,
    dfa: Dfa<'a>,
    /// By the start of each rule. A rule with too many states has none.
    graphs: HashMap<NfaState, Option<Graph>>,
    is_prefix: bool,
    /// The group and the letters of each sequence that was aligned, with its result.
    known: Runs,
    results: Vec<Alignment>,
    remembered: usize,
}

impl<'a> Aligner<'a> {
    /// The states that the search for one sequence may visit, beside two for each symbol.
    pub const BUDGET: usize = 2_000_000;

    /// With `is_prefix`, whatever is missing at the end is no edit.
    pub fn new(automaton: &'a Automaton, is_prefix: bool) -> Self {
        let (graphs, known, results) = Default::default();
        Self {
            checker: Checker::new(automaton),
            dfa: automaton.dfa(),
            graphs,
            is_prefix,
            known,
            results,
            remembered: 0,
        }
    }

    /// Of several shortest lists of edits, it is always the same one, and one that keeps a long start as it is.
    pub fn align(&mut self, group: u32, sequence: &[SymbolId]) -> &Alignment {
        let automaton = self.dfa.automaton;
        if self.remembered > MAX_REMEMBERED {
            (self.known, self.results, self.remembered) = Default::default();
        }
        let key: Vec<u32> =
            [group].into_iter().chain(sequence.iter().map(|&symbol| automaton.letters.get(symbol))).collect();
        let number = self.known.intern(&key) as usize;
        if number == self.results.len() {
            if self.dfa.is_full() {
                self.dfa = automaton.dfa();
                // Finding that a rule is too large takes as long as making the largest graph.
                self.graphs.retain(|_, graph| graph.is_none());
            }
            let result = self.search(group, &key[1..]);
            self.remembered +=
                16 + key.len() + if let Alignment::Edits(edits) = &result { 4 * edits.len() } else { 0 };
            self.results.push(result);
        }
        &self.results[number]
    }

    fn search(&mut self, group: u32, word: &[Letter]) -> Alignment {
        let automaton = self.dfa.automaton;
        let list = &automaton.rule_lists[group as usize];
        let unseen =
            (0..word.len()).filter(|&at| list.is_unseen(word[at])).map(|at| Step { at, added: None });
        let unseen: Vec<Step> = unseen.collect();
        let (mut searched, mut outcomes) = (Vec::new(), HashMap::<Vec<u32>, Outcome>::new());
        let mut budget = Self::BUDGET + 2 * word.len();
        loop {
            let (mut steps, mut bound, mut is_exact) = (unseen.clone(), unseen.len(), true);
            for set in independent_sets(&searched, &list.rules) {
                let rules: Vec<&Part> = set.iter().map(|&rule| &list.rules[rule as usize]).collect();
                let outcome = outcomes.entry(set).or_insert_with(|| {
                    for rule in &rules {
                        self.graphs.entry(rule.start).or_insert_with(|| Graph::new(rule, &mut self.dfa));
                    }
                    let graphs = rules.iter().map(|rule| self.graphs[&rule.start].as_ref()).collect();
                    Problem::new(rules, graphs, word, self.is_prefix, &mut self.dfa).solve(&mut budget)
                });
                match outcome {
                    Outcome::Found(cost, own) => {
                        bound += *cost;
                        steps.extend(&*own);
                    }
                    Outcome::AtLeast(cost) => (bound, is_exact) = (bound + *cost, false),
                    Outcome::Impossible => return Alignment::Impossible,
                }
            }
            if !is_exact {
                return Alignment::AtLeast(bound);
            }
            steps.sort_by_key(|step| (step.at, step.added.is_none()));
            let breaks = self.checker.run(group, mended(word, &steps).into_iter(), false);
            if breaks.is_empty() {
                let edit = |&Step { at, added }: &Step| match added {
                    Some(letter) => Edit::Missing(at, automaton.letters.symbols[letter].first().copied()),
                    None => Edit::Extra(at),
                };
                // Only what completes a prefix is free, and that comes last.
                return Alignment::Edits(steps[..bound].iter().map(edit).collect());
            }
            searched.extend(breaks.iter().filter_map(|broken| broken.rule));
            searched.sort_unstable();
        }
    }
}

/// Splits some of the rules into sets that see no letter in common.
fn independent_sets(some: &[u32], all: &[Part]) -> Vec<Vec<u32>> {
    let rules = || some.iter().map(|&rule| &all[rule as usize]).zip(0..);
    if rules().any(|(rule, _)| rule.sees_all()) {
        return vec![some.to_vec()];
    }
    let (mut first_to_see, mut links) = (HashMap::new(), Vec::new());
    for (rule, index) in rules() {
        let letters = rule.letters.iter().filter(|&&letter| letter != END);
        links.extend(letters.map(|letter| (index, *first_to_see.entry(letter).or_insert(index))));
    }
    let sets = Components::weak(some.len(), links.into_iter()).members();
    sets.iter().map(|set| set.iter().map(|&index| some[index as usize]).collect()).collect()
}

fn mended(word: &[Letter], steps: &[Step]) -> Vec<Letter> {
    let (mut mended, mut copied) = (Vec::with_capacity(word.len() + steps.len()), 0);
    for &Step { at, added } in steps {
        mended.extend(&word[copied..at]);
        mended.extend(added);
        copied = at + usize::from(added.is_none());
    }
    mended.extend(&word[copied..]);
    mended
}
