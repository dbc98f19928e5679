//! The merges of single linkage: a spanning forest of the most similar pairs, by Borůvka's method.

use super::budget::Budget;
use super::components::Components;
use super::index::Index;
use super::link::Link;
use super::search::{Outside, Searcher};
use super::vectors::{Row, Vectors};
use super::waves::Waves;
use crate::error::Result;
use crate::fraction::Fraction;

/// The links with a positive similarity that reaches the threshold, the most similar first.
pub(super) fn links(vectors: &Vectors, threshold: Fraction, budget: &mut Budget) -> Result<Vec<Link>> {
    let twins = vectors.first_twins();
    let (firsts, others): (Vec<Row>, Vec<Row>) =
        (0..vectors.len() as Row).partition(|&row| twins[row as usize] == row);
    let mut links = forest(vectors, firsts, threshold, budget)?;

    // A twin joins its first as soon as they are linked to each other, or to anything else.
    let mut closest: Vec<Option<f64>> = vec![None; vectors.len()];
    for link in links.iter().rev() {
        closest[link.a as usize] = Some(link.similarity);
        closest[link.b as usize] = Some(link.similarity);
    }
    for row in others {
        let first = twins[row as usize];
        let direct = vectors.are_linked(row, first, threshold).then(|| vectors.similarity(row, first));
        let similarity = direct.into_iter().chain(closest[first as usize]).reduce(f64::max);
        links.extend(similarity.map(|similarity| Link { a: first, b: row, similarity }));
    }
    links.sort_by(Link::most_similar_first);
    Ok(links)
}

fn forest(vectors: &Vectors, rows: Vec<Row>, threshold: Fraction, budget: &mut Budget) -> Result<Vec<Link>> {
    let floor = vectors.floor(threshold.to_f64());
    let index = Index::new(vectors.sparse(), rows.chunks(1), floor);
    let components = Components::new(vectors.len());
    let waves = Waves::new(&index, &components);
    // Each row with a floor that nothing outside its component reaches.
    let mut open: Vec<(Row, f32)> = rows.into_iter().map(|row| (row, f32::INFINITY)).collect();
    let mut links = Vec::new();
    loop {
        // The largest component is left to be found by the others.
        let (roots, largest) = (components.roots(), components.largest());
        let root = |&(row, _): &(Row, f32)| roots[row as usize];
        let mut searching: Vec<(Row, f32)> = open.extract_if(.., |entry| root(entry) != largest).collect();
        if searching.is_empty() {
            links.sort_by(Link::most_similar_first);
            return Ok(links);
        }
        searching
            .sort_unstable_by(|a, b| root(a).cmp(&root(b)).then(b.1.total_cmp(&a.1)).then(a.0.cmp(&b.0)));
        budget.stage("linking", searching.len());
        let mut unbegun = (searching.chunk_by_mut(|a, b| root(a) == root(b))).map(|rows| Exit {
            rows,
            done: 0,
            best: None,
            floor,
        });
        let (mut wave, mut found) = (Vec::new(), Vec::new());
        let rows_done = |wave: &[Exit]| wave.iter().map(|exit| exit.done).sum::<usize>();
        loop {
            wave.extend(unbegun.by_ref().take(waves.size() - wave.len()));
            if wave.is_empty() {
                break;
            }
            let before = rows_done(&wave);
            let steps =
                waves.run(&mut wave, |searcher, exit| exit.search(searcher, vectors, &components, threshold));
            budget.spend(steps, rows_done(&wave) - before)?;
            index.adapt_to_merges(budget);
            for exit in wave.extract_if(.., |exit| exit.done == exit.rows.len()) {
                if let Some(link) = exit.best {
                    found.push(link);
                    open.extend(&*exit.rows);
                }
            }
        }
        found.sort_unstable_by(|a, b| a.most_similar_first(b).then((a.a, a.b).cmp(&(b.a, b.b))));
        links.extend(found.into_iter().filter(|link| components.join(link.a, link.b)));
    }
}

/// The search for the best link out of a component.
struct Exit<'a> {
    /// Each row with a floor that nothing outside reaches, the highest first.
    rows: &'a mut [(Row, f32)],
    done: usize,
    best: Option<Link>,
    floor: f32,
}

impl Exit<'_> {
    /// Goes on for a while. A large component takes several waves, so that the budget sees its pace.
    fn search(
        &mut self,
        searcher: &mut Searcher,
        vectors: &Vectors,
        components: &Components,
        threshold: Fraction,
    ) {
        const STEPS_PER_WAVE: u64 = 1_000_000;
        let Self { rows, done, best, floor } = self;
        let pause = searcher.steps + STEPS_PER_WAVE;
        while searcher.steps < pause {
            let Some((row, unreached)) = rows.get_mut(*done).filter(|(_, unreached)| *unreached > *floor)
            else {
                *done = rows.len();
                return;
            };
            let (row, start) = (*row, *floor);
            let (mut highest, mut steps) = (start, 0);
            let keep_best = |other, estimate: f32| {
                highest = highest.max(estimate.next_up());
                steps += vectors.steps_to_compare(row, other);
                let similarity = vectors.similarity(row, other);
                if best.is_none_or(|best| similarity > best.similarity)
                    && vectors.are_linked(row, other, threshold)
                {
                    *best = Some(Link { a: row, b: other, similarity });
                    *floor = vectors.floor_past(similarity);
                }
                *floor
            };
            searcher.search(&vectors.sparse().rows[row], start, &mut Outside(row, components, keep_best));
            searcher.steps += steps;
            *unreached = highest.max(*floor).next_up();
            *done += 1;
        }
    }
}
