//! Summing equal cells by sorting. They are first dealt into rows, which are short enough to be sorted within the cache.

use std::ops::Range;

use rayon::prelude::*;

use super::Cell;
use super::packed::{Excess, PackedCell};
use crate::lists::Lists;
use crate::symbol::SymbolId;

/// For fewer cells, threads cost more than they save.
const MIN_FOR_THREADS: usize = 1 << 16;

/// Leaves each distinct cell once, in order.
pub fn sum_in_place(cells: &mut Vec<PackedCell>, symbols: usize, excess: &mut Excess) {
    sum_rows(&[rows(cells, symbols)], 0..symbols as SymbolId, cells, excess);
}

/// The cells of a matrix. Each part comes with the matrix's number for each of its symbols.
pub fn sum_parts(
    mut parts: Vec<(Vec<PackedCell>, &[SymbolId])>,
    symbols: usize,
    mut excess: Excess,
) -> Vec<Cell> {
    let total: usize = parts.iter().map(|(cells, _)| cells.len()).sum();
    let at_once = if total < MIN_FOR_THREADS { usize::MAX } else { 1 };
    let deal = |(cells, numbers): &mut (Vec<PackedCell>, &[SymbolId])| {
        cells.iter_mut().for_each(|cell| *cell = cell.renumbered(numbers));
        rows(cells, symbols)
    };
    let dealt: Vec<_> = parts.par_iter_mut().with_min_len(at_once).map(deal).collect();

    // Each part's memory now takes the sums of an equal share of the cells.
    let (mut bounds, mut before) = (vec![0], 0);
    for symbol in 0..symbols as SymbolId {
        bounds.extend((before > total * bounds.len() / parts.len()).then_some(symbol));
        before += dealt.iter().map(|rows| rows[symbol].len()).sum::<usize>();
    }
    bounds.resize(parts.len() + 1, symbols as SymbolId);
    let sum = |(share, (cells, _)): (usize, &mut (Vec<PackedCell>, _))| {
        let mut excess = Excess::default();
        sum_rows(&dealt, bounds[share]..bounds[share + 1], cells, &mut excess);
        excess
    };
    let overflows: Vec<_> = parts.par_iter_mut().enumerate().with_min_len(at_once).map(sum).collect();
    drop(dealt);
    overflows.iter().flat_map(Excess::iter).for_each(|(cell, count)| excess.add(cell, count));

    let mut cells = Vec::with_capacity(parts.iter().map(|(sums, _)| sums.len()).sum());
    for (sums, _) in parts {
        cells.par_extend(sums.par_iter().with_min_len(MIN_FOR_THREADS).map(|&cell| excess.unpack(cell)));
    }
    cells
}

fn rows(cells: &[PackedCell], symbols: usize) -> Lists<PackedCell> {
    Lists::grouped(symbols, cells.iter().map(|&cell| (cell.ids()[0], cell)))
}

fn sum_rows(
    parts: &[Lists<PackedCell>],
    symbols: Range<SymbolId>,
    sums: &mut Vec<PackedCell>,
    excess: &mut Excess,
) {
    let mut row = Vec::new();
    sums.clear();
    for symbol in symbols {
        row.clear();
        parts.iter().for_each(|rows| row.extend_from_slice(&rows[symbol]));
        row.sort_unstable();
        for same in row.chunk_by(|a, b| a.without_count() == b.without_count()) {
            sums.push(excess.pack(same[0].ids(), same.iter().map(|cell| u64::from(cell.count())).sum()));
        }
    }
}
