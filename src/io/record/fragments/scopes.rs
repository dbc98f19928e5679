//! Fragments are counted, and kept, apart for each cluster and group.

use rayon::prelude::*;

use crate::io::record::Record;
use crate::symbol::{Alphabet, EDGE, Runs};

const SCOPE_FIELDS: [&str; 2] = ["cluster", "group"];

/// The distinct pairs of cluster and group.
#[derive(Default)]
pub struct Scopes {
    names: Alphabet,
    /// [`EDGE`] stands for null.
    pairs: Runs,
    /// Whether any record has the field.
    is_used: [bool; 2],
}

impl Scopes {
    pub fn intern(&mut self, fields: Record) -> u32 {
        let pair = [0, 1].map(|index| {
            let value = fields.get(SCOPE_FIELDS[index]);
            self.is_used[index] |= value.is_some();
            value.and_then(|value| value.text()).map_or(EDGE, |name| self.names.intern(&name))
        });
        self.pairs.intern(&pair)
    }

    fn names(&self, scope: u32) -> [Option<&str>; 2] {
        [0, 1].map(|index| {
            Some(self.pairs.get(scope)[index]).filter(|&id| id != EDGE).map(|id| self.names.get(id))
        })
    }

    /// The fields that any record has.
    pub fn fields(&self) -> impl Iterator<Item = &'static str> {
        self.used(SCOPE_FIELDS)
    }

    /// A scope's value for each of [`Scopes::fields`].
    pub fn values(&self, scope: u32) -> impl Iterator<Item = Option<&str>> {
        self.used(self.names(scope))
    }

    fn used<T>(&self, pair: [T; 2]) -> impl Iterator<Item = T> {
        pair.into_iter().zip(self.is_used).filter_map(|(item, is_used)| is_used.then_some(item))
    }

    /// The scopes of all parts, numbered by group and then by cluster, and for each part the new number of each.
    pub fn union(parts: &[Self]) -> (Self, Vec<Vec<u32>>) {
        let (mut all, mut order) = (Self::default(), Vec::new());
        for (index, part) in parts.iter().enumerate() {
            all.is_used = [0, 1].map(|field| all.is_used[field] || part.is_used[field]);
            order.extend((0..part.pairs.len() as u32).map(|scope| {
                let [cluster, group] = part.names(scope);
                (group, cluster, index, scope)
            }));
        }
        order.par_sort_unstable();
        let mut renumbered: Vec<_> = parts.iter().map(|part| vec![0; part.pairs.len()]).collect();
        for (group, cluster, part, scope) in order {
            let pair = [cluster, group].map(|name| name.map_or(EDGE, |name| all.names.intern(name)));
            renumbered[part][scope as usize] = all.pairs.intern(&pair);
        }
        (all, renumbered)
    }
}
