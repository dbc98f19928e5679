//! Lower bounds on the edits that several rules need together, from what each needs by itself.

use std::cmp::Reverse;

use super::distance::{Graph, NEVER};
use crate::grammar::automaton::dfa::{Dfa, State};
use crate::grammar::automaton::letters::{END, Letter};
use crate::grammar::automaton::nfa::Part;

/// How many distances the bounds for one search may hold, and how many more for each letter. Without those, a long
/// word would lose the bounds of even a small rule, and the search would go blind.
const MAX_DISTANCES: usize = 1 << 24;
const DISTANCES_PER_LETTER: usize = 64;
/// The cost of an edit, where rules share it.
const WHOLE: u32 = 60;

/// The distances of one rule.
struct Guide<'p> {
    rule: usize,
    graph: &'p Graph,
    /// The letters that it sees, and for each place in the word how many of them are left.
    word: Vec<Letter>,
    left: Vec<u32>,
    alone: Vec<u32>,
    /// With only its share of the cost of each letter. Empty if it has no share.
    shared: Vec<u32>,
    /// One bit for each guide that sees one of its letters.
    overlaps: u64,
}

pub struct Bounds<'p> {
    guides: Vec<Guide<'p>>,
    highest: Vec<(Reverse<u32>, usize)>,
}

impl<'p> Bounds<'p> {
    /// The rules that have a graph are used, as far as there is room.
    pub fn new(
        rules: &[&Part],
        graphs: Vec<Option<&'p Graph>>,
        word: &[Letter],
        is_prefix: bool,
        dfa: &mut Dfa,
    ) -> Self {
        let (mut guides, mut room) = (Vec::<Guide>::new(), MAX_DISTANCES + DISTANCES_PER_LETTER * word.len());
        let graphs = graphs.into_iter().enumerate().filter_map(|(rule, graph)| Some((rule, graph?)));
        for (rule, graph) in graphs.take(u64::BITS as usize) {
            let part = rules[rule];
            let own: Vec<Letter> = word.iter().copied().filter(|&letter| part.sees(letter)).collect();
            let Some(rest) = room.checked_sub(2 * ((own.len() + 1) * graph.len() + word.len())) else {
                continue;
            };
            room = rest;
            let mut left = vec![own.len() as u32];
            word.iter().for_each(|&letter| left.push(left[left.len() - 1] - u32::from(part.sees(letter))));
            let (bit, mut overlaps) = (1 << guides.len(), 0);
            for (index, other) in guides.iter_mut().enumerate() {
                let sees_one =
                    |a: &Part, b: &Part| a.letters.iter().any(|&letter| letter != END && b.sees(letter));
                if sees_one(part, rules[other.rule]) || sees_one(rules[other.rule], part) {
                    (overlaps, other.overlaps) = (overlaps | 1 << index, other.overlaps | bit);
                }
            }
            let alone = graph.distances(&own, is_prefix, |_| 1, dfa);
            guides.push(Guide { rule, graph, word: own, left, alone, shared: Vec::new(), overlaps });
        }

        // The rules that see a letter share its cost, by how many edits they need. Their distances then add up.
        let needs =
            |guide: &Guide| (rules[guide.rule], u64::from(guide.alone[guide.word.len() * guide.graph.len()]));
        let sharing: Vec<_> = guides
            .iter()
            .map(needs)
            .map(|(rule, edits)| (rule, if rule.sees_all() { 0 } else { edits }))
            .collect();
        let has_several = sharing.iter().filter(|(_, edits)| *edits > 0).count() > 1;
        for (guide, &(_, edits)) in
            guides.iter_mut().zip(&sharing).filter(|(_, (_, edits))| has_several && *edits > 0)
        {
            let all = |letter| {
                sharing.iter().filter(|(rule, _)| rule.sees(letter)).map(|(_, edits)| edits).sum::<u64>()
            };
            guide.shared = guide.graph.distances(
                &guide.word,
                is_prefix,
                |letter| (u64::from(WHOLE) * edits / all(letter)) as u32,
                dfa,
            );
        }
        Self { guides, highest: Vec::new() }
    }

    /// After `read` letters, with the rules in these states. `None` if a rule can no longer be satisfied.
    pub fn edits_left(&mut self, read: usize, states: &[u32]) -> Option<u32> {
        self.highest.clear();
        let mut shares = 0;
        for (index, guide) in self.guides.iter().enumerate() {
            let cell =
                guide.left[read] as usize * guide.graph.len() + guide.graph.number(State(states[guide.rule]));
            match guide.alone[cell] {
                0 => continue,
                NEVER => return None,
                distance => self.highest.push((Reverse(distance), index)),
            }
            shares += guide.shared.get(cell).unwrap_or(&0);
        }
        // Rules that see no letter in common need their edits one on top of the other.
        self.highest.sort_unstable();
        let (mut sum, mut overlapping) = (0, 0u64);
        for &(Reverse(distance), index) in &self.highest {
            if overlapping & 1 << index == 0 {
                (sum, overlapping) = (sum + distance, overlapping | self.guides[index].overlaps);
            }
        }
        Some(sum.max(shares.div_ceil(WHOLE)))
    }
}
