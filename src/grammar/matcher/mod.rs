//! Holds sequences against grammars, in time linear in the sequence and in bounded memory.
//!
//! All grammars become one nondeterministic automaton, which threads share. Each thread has a
//! [`Scanner`], which remembers the steps that it has worked out.

mod build;
mod closure;
mod letters;
mod scanner;

use build::{Draft, Part, Role, State};
use closure::{Closures, Search};
use letters::{ANY, END, Letter, Letters};
pub use scanner::{Expected, Rejection, Scanner};

use super::Grammar;
use super::lists::Lists;
use crate::Result;

/// Grammars, ready for matching.
///
/// ```
/// use seqgram::grammar::{Grammar, Matcher};
/// use seqgram::symbol::Alphabet;
///
/// let mut alphabet = Alphabet::default();
/// let matcher = Matcher::new(&[Grammar::parse("open read* close", &mut alphabet)?])?;
/// let sequence = ["open", "write", "close"].map(|symbol| alphabet.intern(symbol));
/// assert_eq!(matcher.scanner().scan(None, sequence).unwrap_err().accepted, 1);
/// # Ok::<(), seqgram::Error>(())
/// ```
pub struct Matcher {
    letters: Letters,
    closures: Closures,
    /// The edges of each letter as (from, to), in ascending order.
    edges: Lists<(State, State)>,
    /// The letters on the edges that leave each state.
    leaving: Lists<Letter>,
    /// If no letter is on two edges: how many ways to go on the states before each one offer.
    ways_before: Option<Vec<u64>>,
    roles: Vec<Role>,
    starts: Vec<State>,
    parts: Vec<Part>,
    interleavings: Vec<Vec<State>>,
}

/// Buffers for [`Matcher::step`].
#[derive(Default)]
struct Workspace {
    search: Search,
    sources: Vec<State>,
    /// The result, in ascending order.
    targets: Vec<State>,
}

impl Matcher {
    /// The grammars must share one alphabet, and keep to what [`Grammar::parse`] allows.
    pub fn new(grammars: &[Grammar]) -> Result<Self> {
        Self::grouped(grammars, &vec![None; grammars.len()])
    }

    /// Like [`Matcher::new`], with the group of each grammar. Groups are numbered from 0.
    pub fn grouped(grammars: &[Grammar], groups: &[Option<u32>]) -> Result<Self> {
        let letters = Letters::of(grammars);
        let Draft { roles: old_roles, mut edges, empty_moves, mut starts, parts, mut interleavings, .. } =
            Draft::of(grammars, groups, &letters)?;
        let (closures, numbers) =
            Closures::new(&Lists::grouped(old_roles.len(), empty_moves.iter().copied()));
        let ends = edges.iter_mut().flat_map(|(from, _, to)| [from, to]);
        for state in ends.chain(&mut starts).chain(interleavings.iter_mut().flatten()) {
            *state = numbers[*state as usize];
        }
        let mut roles = old_roles.clone();
        numbers.iter().zip(old_roles).for_each(|(&number, role)| roles[number as usize] = role);
        edges.sort_unstable();
        edges.dedup();
        let leaving = Lists::grouped(roles.len(), edges.iter().map(|&(from, letter, _)| (from, letter)));
        let by_letter = edges.iter().map(|&(from, letter, to)| (letter, (from, to)));
        let edges = Lists::grouped(letters.symbols.len(), by_letter);
        let ways_before = edges.iter().all(|edges| edges.len() <= 1).then(|| {
            let mut sums = vec![0];
            for own in leaving.iter() {
                sums.push(
                    sums[sums.len() - 1] + own.iter().map(|&letter| letters.width(letter)).sum::<u64>(),
                );
            }
            sums
        });
        Ok(Self { letters, closures, edges, leaving, ways_before, roles, starts, parts, interleavings })
    }

    pub fn scanner(&self) -> Scanner<'_> {
        Scanner::new(self)
    }

    /// Leaves in `work.targets` the states that `letter` leads to from `states`.
    fn step(&self, states: &[State], letter: Letter, work: &mut Workspace) {
        let Workspace { search, sources, targets } = work;
        targets.clear();
        if self.parts.is_empty() {
            self.follow(states, letter, search, targets);
        } else {
            let role = |state: &State| self.roles[*state as usize];
            sources.clear();
            sources.extend(states.iter().filter(|state| role(state) == Role::Plain));
            self.follow(sources, letter, search, targets);
            sources.clear();
            sources.extend(states.iter().filter(|state| role(state) != Role::Plain));
            targets.retain(|state| {
                let Role::Launch(interleaving) = role(state) else { return true };
                sources.extend(&self.interleavings[interleaving as usize]);
                false
            });
            sources.sort_unstable();
            let interleaving = |state: &State| self.part_of(*state).interleaving;
            for states in sources.chunk_by(|a, b| interleaving(a) == interleaving(b)) {
                self.step_interleaving(states, letter, search, targets);
            }
        }
        targets.sort_unstable();
        targets.dedup();
    }

    fn part_of(&self, state: State) -> &Part {
        let Role::InPart(part) = self.roles[state as usize] else {
            unreachable!("a state outside the parts")
        };
        &self.parts[part as usize]
    }

    /// Every part that sees the letter must take it, and at least one must see it. The others wait.
    fn step_interleaving(&self, states: &[State], letter: Letter, search: &mut Search, out: &mut Vec<State>) {
        let first = out.len();
        let mut is_seen = false;
        for states in states.chunk_by(|&a, &b| self.roles[a as usize] == self.roles[b as usize]) {
            let before = out.len();
            if self.part_of(states[0]).sees(letter) {
                is_seen = true;
                self.follow(states, letter, search, out);
            } else {
                out.extend(states);
            }
            if out.len() == before {
                return out.truncate(first);
            }
        }
        if !is_seen {
            out.truncate(first);
        }
    }

    fn follow(&self, states: &[State], letter: Letter, search: &mut Search, targets: &mut Vec<State>) {
        self.closures.reach(states, search);
        let wildcards = if letter > END { &self.edges[ANY] } else { &[] };
        for mut edges in [&self.edges[letter], wildcards] {
            for range in &search.ranges {
                edges = &edges[edges.partition_point(|edge| edge.0 < range.start)..];
                targets.extend(edges.iter().take_while(|edge| edge.0 < range.end).map(|edge| edge.1));
            }
        }
    }

    /// The number of symbols that may follow `states`, counting the end and `.` as one each,
    /// and their letters. There may be only the first `enough` of those.
    fn ways_on(&self, states: &[State], enough: usize, work: &mut Workspace) -> (u64, Vec<Letter>) {
        self.closures.reach(states, &mut work.search);
        let ranges = work.search.ranges.iter();
        let offered = ranges.clone().flat_map(|range| self.leaving.span(range.clone())).copied();
        if let Some(before) = &self.ways_before {
            let ways = ranges.map(|range| before[range.end as usize] - before[range.start as usize]).sum();
            return (ways, offered.take(enough).collect());
        }
        let mut letters: Vec<Letter> = offered.collect();
        letters.sort_unstable();
        letters.dedup();
        if !self.parts.is_empty() {
            letters.retain(|&letter| {
                self.step(states, letter, work);
                !work.targets.is_empty()
            });
        }
        (letters.iter().map(|&letter| self.letters.width(letter)).sum(), letters)
    }
}
