//! The prefixes of some sequences, with their counts.

use crate::symbol::SymbolId;

pub const NO_NODE: u32 = u32::MAX;

/// A prefix. Its children are a linked list, and the end of a sequence is a child like any other.
#[derive(Clone, Copy)]
pub struct Node {
    pub symbol: SymbolId,
    pub first_child: u32,
    pub next_sibling: u32,
    pub count: f32,
}

/// Node 0 is the root.
#[derive(Clone)]
pub struct Tree {
    pub nodes: Vec<Node>,
    /// The number that stands for the end, which is that of the symbols.
    pub end: SymbolId,
}

impl Tree {
    pub fn of(
        symbols: usize,
        sequences: impl Iterator<Item = (impl Iterator<Item = SymbolId>, u64)>,
    ) -> Self {
        let leaf = |symbol| Node { symbol, first_child: NO_NODE, next_sibling: NO_NODE, count: 0.0 };
        let end = symbols as SymbolId;
        let mut tree = Self { nodes: vec![leaf(end)], end };
        for (sequence, count) in sequences {
            let mut node = 0;
            tree.nodes[0].count += count as f32;
            for symbol in sequence.chain([end]) {
                node = tree.child(node, symbol).unwrap_or_else(|| {
                    let child = tree.nodes.len() as u32;
                    tree.nodes.push(leaf(symbol));
                    tree.adopt(node, child);
                    child
                });
                tree.nodes[node as usize].count += count as f32;
            }
        }
        tree
    }

    pub fn children(&self, node: u32) -> impl Iterator<Item = u32> {
        let some = |node| (node != NO_NODE).then_some(node);
        let first = some(self.nodes[node as usize].first_child);
        std::iter::successors(first, move |&child| some(self.nodes[child as usize].next_sibling))
    }

    #[inline]
    pub fn child(&self, node: u32, symbol: SymbolId) -> Option<u32> {
        self.children(node).find(|&child| self.nodes[child as usize].symbol == symbol)
    }

    pub fn adopt(&mut self, parent: u32, child: u32) {
        let first = std::mem::replace(&mut self.nodes[parent as usize].first_child, child);
        self.nodes[child as usize].next_sibling = first;
    }
}
