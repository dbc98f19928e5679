//! Lists rare sequences one by one where the moves that they need would let too much else through.

use super::trial::{Trial, View, seen};
use crate::grammar::learn::automaton::NONE;
use crate::grammar::lists::Lists;

/// For each sequence that is set aside, about this many unseen ones would have needed its moves.
const SIBLINGS: f64 = 0.6;
/// The share of its symbols that an exception does not have in common with others.
const UNSHARED: f64 = 0.5;
/// The exceptions together are no longer than this.
const MOST_LISTED: usize = 2000;

/// Takes moves out of the views. Returns which sequences they no longer accept, and the loss saved.
pub fn set_aside(trial: &Trial, views: &mut [View]) -> (Vec<bool>, f64) {
    let sample = trial.sample;
    let leaking = trial.misses.iter().zip(trial.errors(&*views).leaks).filter(|&(_, leaks)| leaks);
    let (misses, leak_prices): (Vec<_>, Vec<_>) =
        leaking.map(|((miss, count), _)| (miss, count as f64 * trial.leak_price)).unzip();
    let leaks = Paths::new(views, misses.into_iter());
    let kept = Paths::new(views, sample.sequences.iter());
    let price = |index: u32| {
        SIBLINGS * trial.lonely_price + UNSHARED * trial.size_price * sample.sequences[index].len() as f64
    };
    let mut gains: Vec<f64> = (0..kept.users.len() as u32)
        .map(|cell| {
            let prices: f64 = kept.users[cell].iter().map(|&index| price(index)).sum();
            leaks.users[cell].iter().map(|&leak| leak_prices[leak as usize]).sum::<f64>() - prices
        })
        .collect();
    let mut is_exception = vec![false; sample.sequences.len()];
    let mut is_caught = vec![false; leaks.cells.len()];
    let mut left: Vec<usize> = kept.users.iter().map(<[u32]>::len).collect();
    let (mut saved, mut listed) = (0.0, 0);
    let mut candidates: Vec<usize> = (0..left.len()).filter(|&cell| left[cell] > 0).collect();
    while let Some(&cell) = candidates.iter().max_by(|&&a, &&b| gains[a].total_cmp(&gains[b])) {
        let fresh = kept.users[cell as u32].iter().filter(|&&index| !is_exception[index as usize]);
        listed += fresh.map(|&index| sample.sequences[index].len()).sum::<usize>();
        if gains[cell] <= 0.0 || listed > MOST_LISTED {
            break;
        }
        saved += gains[cell];
        for &index in &kept.users[cell as u32] {
            if !std::mem::replace(&mut is_exception[index as usize], true) {
                for &cell in &kept.cells[index] {
                    gains[cell as usize] += price(index);
                    left[cell as usize] -= 1;
                }
            }
        }
        for &leak in &leaks.users[cell as u32] {
            if !std::mem::replace(&mut is_caught[leak as usize], true) {
                leaks.cells[leak].iter().for_each(|&cell| gains[cell as usize] -= leak_prices[leak as usize]);
            }
        }
        candidates.retain(|&other| other != cell);
    }
    let moves = views.iter_mut().flat_map(|view| &mut view.automaton.moves);
    moves.zip(left).filter(|&(_, left)| left == 0).for_each(|(target, _)| *target = NONE);
    (is_exception, saved)
}

/// Which sequences pass which cells. The cells of all views are numbered in one run.
struct Paths {
    cells: Lists<u32>,
    users: Lists<u32>,
}

impl Paths {
    fn new<'a>(views: &[View], sequences: impl Iterator<Item = &'a [u32]>) -> Self {
        let count = views.iter().map(|view| view.automaton.moves.len()).sum();
        let mut last_user = vec![usize::MAX; count];
        let (mut cells, mut path) = (Lists::default(), Vec::new());
        for (index, sequence) in sequences.enumerate() {
            let mut offset = 0;
            for view in views {
                view.automaton.trace(seen(&view.scope, sequence), |cell| {
                    if std::mem::replace(&mut last_user[offset + cell], index) != index {
                        path.push((offset + cell) as u32);
                    }
                });
                offset += view.automaton.moves.len();
            }
            cells.push(path.drain(..));
        }
        let pairs =
            cells.iter().zip(0..).flat_map(|(path, index)| path.iter().map(move |&cell| (cell, index)));
        Self { users: Lists::grouped(count, pairs), cells }
    }
}
