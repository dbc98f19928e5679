//! The edits that one rule needs by itself, from each of its states and each place in a word. No set of rules needs fewer.

use std::cell::RefCell;

use hashbrown::HashMap;

use crate::grammar::automaton::dfa::{DEAD, Dfa, State};
use crate::grammar::automaton::letters::Letter;
use crate::grammar::automaton::nfa::Part;
use crate::lists::Lists;

/// The distance from a state that leads nowhere. A cost can still be added to it.
pub const NEVER: u32 = 1 << 31;

const MAX_STATES: usize = 1 << 14;
const MAX_EDGES: usize = 1 << 18;

/// All deterministic states of a rule, numbered from 0.
pub struct Graph {
    states: Vec<State>,
    numbers: HashMap<State, u32>,
    /// For each state, those that lead to it, with the index of the letter among `letters`.
    sources: Lists<(u32, u32)>,
    letters: Vec<Letter>,
    accepting: Vec<u32>,
    /// The edges of each letter, as (from, to). Any letter can take a `.`, so in a rule with one they are worked out
    /// as they are needed.
    edges: RefCell<HashMap<Letter, Vec<(u32, u32)>>>,
    has_wildcard: bool,
}

impl Graph {
    /// `None` if there are too many states.
    pub fn new(rule: &Part, dfa: &mut Dfa) -> Option<Self> {
        let mut states = vec![dfa.state(&[rule.start])];
        let (mut numbers, mut reversed) = (HashMap::from([(states[0], 0)]), Vec::new());
        for from in 0.. {
            let Some(&state) = states.get(from as usize) else { break };
            for letter in dfa.letters_after(state) {
                let next = dfa.next(state, letter);
                let to = *numbers.entry(next).or_insert_with(|| {
                    states.push(next);
                    states.len() as u32 - 1
                });
                reversed.push((to, from, letter));
            }
            if states.len() > MAX_STATES || reversed.len() > MAX_EDGES {
                return None;
            }
        }
        let mut letters: Vec<Letter> = reversed.iter().map(|edge| edge.2).collect();
        letters.sort_unstable();
        letters.dedup();
        let index = |letter| letters.partition_point(|&other| other < letter) as u32;
        let sources = Lists::grouped(
            states.len(),
            reversed.iter().map(|&(to, from, letter)| (to, (from, index(letter)))),
        );
        let accepting =
            (0..states.len() as u32).filter(|&state| dfa.is_accepting(states[state as usize])).collect();
        let (mut edges, has_wildcard) = (HashMap::<_, Vec<_>>::new(), rule.sees_all());
        if !has_wildcard {
            reversed.iter().for_each(|&(to, from, letter)| edges.entry(letter).or_default().push((from, to)));
        }
        Some(Self { states, numbers, sources, letters, accepting, edges: edges.into(), has_wildcard })
    }

    pub fn len(&self) -> usize {
        self.states.len()
    }

    pub fn number(&self, state: State) -> usize {
        self.numbers[&state] as usize
    }

    /// A row of distances, one for each state, for each number of letters that are left: 0 first. `cost` is that of
    /// adding or dropping a letter.
    pub fn distances(
        &self,
        word: &[Letter],
        is_prefix: bool,
        cost: impl Fn(Letter) -> u32,
        dfa: &mut Dfa,
    ) -> Vec<u32> {
        let costs: Vec<u32> = self.letters.iter().map(|&letter| cost(letter)).collect();
        let (mut rows, mut improved) =
            (Vec::with_capacity((word.len() + 1) * self.len()), self.accepting.clone());
        rows.resize(self.len(), NEVER);
        improved.iter().for_each(|&state| rows[state as usize] = 0);
        self.spread(&mut rows, &mut improved, &if is_prefix { vec![0; costs.len()] } else { costs.clone() });
        let mut known = self.edges.borrow_mut();
        for &letter in word.iter().rev() {
            let edges = known.entry(letter).or_insert_with(|| {
                let sources = if self.has_wildcard { &self.states[..] } else { &[] };
                let targets = sources.iter().map(|&state| dfa.next(state, letter)).zip(0..);
                targets
                    .filter(|&(next, _)| next != DEAD)
                    .map(|(next, from)| (from, self.numbers[&next]))
                    .collect()
            });
            let start = rows.len() - self.len();
            rows.extend_from_within(start..);
            let (after, row) = rows[start..].split_at_mut(self.len());
            // The letter is dropped, or it is taken, or others are added first.
            let dropping = cost(letter);
            row.iter_mut().for_each(|distance| *distance = NEVER.min(*distance + dropping));
            for &(from, to) in &*edges {
                if after[to as usize] < row[from as usize] {
                    row[from as usize] = after[to as usize];
                    improved.push(from);
                }
            }
            self.spread(row, &mut improved, &costs);
        }
        rows
    }

    /// Passes improved distances on against the edges, and leaves `improved` empty.
    fn spread(&self, distances: &mut [u32], improved: &mut Vec<u32>, costs: &[u32]) {
        for next in 0.. {
            let Some(&state) = improved.get(next) else { break };
            for &(source, letter) in &self.sources[state] {
                let distance = distances[state as usize] + costs[letter as usize];
                if distance < distances[source as usize] {
                    distances[source as usize] = distance;
                    improved.push(source);
                }
            }
        }
        improved.clear();
    }
}
