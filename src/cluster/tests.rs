//! The fast methods against their definitions, on small matrices that are full of ties and twins.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::*;
use crate::matrix::{Counter, Matrix};

const THRESHOLDS: [&str; 8] = ["0", "0.1", "0.25", "0.4", "0.5", "0.6", "0.8", "1"];

fn random_matrix(rng: &mut Rng, rows: usize, most_count: u64) -> Matrix {
    let (columns, most_count, most_cells) = (rng.usize(1..14), rng.u64(1..most_count), rng.usize(1..7));
    let mut counter = Counter::default();
    let mut cells: Vec<(usize, u64)> = Vec::new();
    let mut own_count = 0;
    for row in 0..rng.usize(0..rows) {
        if cells.is_empty() || rng.bool() {
            let cell =
                |rng: &mut Rng| (rng.usize(0..columns).min(rng.usize(0..columns)), rng.u64(1..=most_count));
            cells = (0..rng.usize(1..=most_cells)).map(|_| cell(rng)).collect();
            own_count = rng.u64(0..3);
        }
        let symbol = format!("{}-{row}", rng.u8(..));
        for &(column, count) in &cells {
            let (left, right) = (format!("l{}", column % 4), format!("r{}", column / 4));
            counter.add_cell(&symbol, Some(&left), (column > 3).then_some(&right), count).unwrap();
        }
        if own_count > 0 {
            counter.add_cell(&symbol, Some(&symbol), Some(&symbol), own_count).unwrap();
        }
    }
    counter.finish()
}

fn similarities(matrix: &Matrix, measure: Measure) -> Vec<Vec<f64>> {
    let mut rows: Vec<BTreeMap<[Option<u32>; 2], f64>> = Vec::new();
    let mut columns = BTreeMap::<_, f64>::new();
    for cells in matrix.rows() {
        let mut row = BTreeMap::new();
        for cell in cells {
            let contexts = match measure.contexts {
                Contexts::Pairs => vec![[Some(cell.left), Some(cell.right)]],
                Contexts::Sides => vec![[Some(cell.left), None], [None, Some(cell.right)]],
            };
            for context in contexts {
                *row.entry(context).or_default() += cell.count as f64;
                *columns.entry(context).or_default() += cell.count as f64;
            }
        }
        rows.push(row);
    }
    let total: f64 = columns.values().sum();
    for row in &mut rows {
        let row_total: f64 = row.values().sum();
        for (context, value) in row {
            *value = match measure.weight {
                Weight::Count => *value,
                Weight::Sqrt => value.sqrt(),
                Weight::Ppmi => (*value * total / (row_total * columns[context])).ln().max(0.0),
            };
            if measure.method == Method::Jaccard {
                *value = f64::from(*value > 0.0);
            }
        }
    }
    let dot =
        |a: usize, b: usize| rows[a].iter().map(|(key, x)| x * rows[b].get(key).unwrap_or(&0.0)).sum::<f64>();
    let similarity = |a, b| match measure.method {
        _ if dot(a, b) == 0.0 => 0.0,
        Method::Cosine => dot(a, b) / (dot(a, a) * dot(b, b)).sqrt(),
        Method::Jaccard => dot(a, b) / (dot(a, a) + dot(b, b) - dot(a, b)),
    };
    (0..rows.len()).map(|a| (0..rows.len()).map(|b| similarity(a, b)).collect()).collect()
}

/// Calls `check` with random vectors, the table of their similarities and a threshold.
fn for_each_case(cases: u64, check: impl Fn(&Vectors, &[Vec<f64>], Fraction, u64)) {
    for seed in 0..cases {
        let mut rng = Rng::with_seed(seed);
        // Some cases are large and varied enough for trees with several levels.
        let matrix =
            if seed % 20 < 2 { random_matrix(&mut rng, 250, 100) } else { random_matrix(&mut rng, 60, 6) };
        let measure = Measure {
            method: rng.choice([Method::Cosine, Method::Cosine, Method::Jaccard]).unwrap(),
            contexts: rng.choice([Contexts::Pairs, Contexts::Pairs, Contexts::Sides]).unwrap(),
            weight: rng.choice([Weight::Count, Weight::Count, Weight::Sqrt, Weight::Ppmi]).unwrap(),
        };
        let threshold = rng.choice(THRESHOLDS).unwrap().parse().unwrap();
        check(&Vectors::new(&matrix, measure).unwrap(), &similarities(&matrix, measure), threshold, seed);
    }
}

/// Every other case takes the shortcuts from the start.
fn budget(vectors: &Vectors, seed: u64) -> Budget<'static> {
    if seed.is_multiple_of(2) { Budget::impatient() } else { Budget::new(vectors, &()) }
}

fn linked_pairs(table: &[Vec<f64>], threshold: Fraction) -> Vec<(usize, usize)> {
    let pairs = (0..table.len()).flat_map(|a| (a + 1..table.len()).map(move |b| (a, b)));
    pairs.filter(|&(a, b)| table[a][b] >= threshold.to_f64() - 1e-9).collect()
}

#[test]
fn single_linkage_gives_the_components_of_linked_pairs() {
    for_each_case(1000, |vectors, table, threshold, seed| {
        let mut labels: Vec<Row> = (0..table.len() as Row).collect();
        for (a, b) in linked_pairs(table, threshold) {
            let (first, last) = (labels[a].min(labels[b]), labels[a].max(labels[b]));
            labels.iter_mut().filter(|label| **label == last).for_each(|label| *label = first);
        }
        assert_eq!(
            link(vectors, Linkage::Single, threshold, &mut budget(vectors, seed)).unwrap(),
            labels,
            "seed {seed}"
        );
        let tree = Tree::new(vectors, Linkage::Single, threshold, &mut budget(vectors, seed)).unwrap();
        assert_eq!(tree.clusters(), labels, "seed {seed}");
    });
}

#[test]
fn each_linked_pair_is_listed_once() {
    for_each_case(500, |vectors, table, threshold, seed| {
        let mut pairs = Vec::new();
        let visit = |a: Row, b: Row, similarity: f64| {
            assert!((similarity - table[a as usize][b as usize]).abs() < 1e-8, "seed {seed}");
            pairs.push((a as usize, b as usize));
            Ok(())
        };
        for_each_pair(vectors, threshold, &(), visit).unwrap();
        pairs.sort_unstable();
        assert_eq!(pairs, linked_pairs(table, threshold), "seed {seed}");
    });
}

/// With ties there are many right trees, so this replays the merges on a table of all pairs.
#[test]
fn each_merge_joins_a_closest_pair_until_none_reaches_the_threshold() {
    for_each_case(1000, |vectors, table, threshold, seed| {
        for linkage in [Linkage::Single, Linkage::Average, Linkage::Complete] {
            let mut table = table.to_vec();
            let mut labels: Vec<usize> = (0..table.len()).collect();
            let closest = |table: &[Vec<f64>], labels: &[usize]| {
                let open = || (0..labels.len()).filter(|&row| labels[row] == row);
                open()
                    .flat_map(|a| open().filter(move |&b| b > a).map(move |b| table[a][b]))
                    .fold(-1.0, f64::max)
            };
            for link in Tree::new(vectors, linkage, threshold, &mut budget(vectors, seed)).unwrap().links {
                let (a, b) = (labels[link.a as usize], labels[link.b as usize]);
                assert!(a != b && link.similarity >= threshold.to_f64() - 1e-8, "seed {seed}, {linkage:?}");
                assert!((link.similarity - table[a][b]).abs() < 1e-5, "seed {seed}, {linkage:?}");
                assert!(link.similarity > closest(&table, &labels) - 1e-5, "seed {seed}, {linkage:?}");
                let [a_size, b_size] =
                    [a, b].map(|root| labels.iter().filter(|&&l| l == root).count() as f64);
                for row in &mut table {
                    row[a] = match linkage {
                        Linkage::Single => row[a].max(row[b]),
                        Linkage::Average => (a_size * row[a] + b_size * row[b]) / (a_size + b_size),
                        Linkage::Complete => row[a].min(row[b]),
                    };
                }
                table[a] = table.iter().map(|row| row[a]).collect();
                labels.iter_mut().filter(|label| **label == b).for_each(|label| *label = a);
            }
            assert!(closest(&table, &labels) < threshold.to_f64() - 1e-10, "seed {seed}, {linkage:?}");
        }
    });
}

/// Rows that have the same few contexts, in random proportions.
fn crowded(rows: usize, columns: usize) -> Vectors {
    let (mut rng, mut counter) = (Rng::with_seed(1), Counter::default());
    for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
        counter.add_cell(&row.to_string(), Some(&format!("l{column}")), None, rng.u64(1..1000)).unwrap();
    }
    Vectors::new(&counter.finish(), Measure::default()).unwrap()
}

#[test]
fn the_steps_follow_the_rows_where_they_share_a_few_contexts() {
    for linkage in [Linkage::Single, Linkage::Average, Linkage::Complete] {
        let [few, many] = [1500, 15_000].map(|rows| {
            let vectors = crowded(rows, 3);
            let mut budget = Budget::new(&vectors, &());
            Tree::new(&vectors, linkage, "0.5".parse().unwrap(), &mut budget).unwrap();
            budget.spent_in_all()
        });
        assert!(many < 15 * few, "{linkage:?} took {few} and {many} steps");
    }
}

#[test]
fn the_steps_do_not_depend_on_the_threads() {
    let vectors = crowded(2000, 6);
    let [one, many] = [1, 4].map(|threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let (mut budget, threshold) = (Budget::new(&vectors, &()), "0.99".parse().unwrap());
            link(&vectors, Linkage::Single, threshold, &mut budget).unwrap();
            Tree::new(&vectors, Linkage::Single, threshold, &mut budget).unwrap();
            budget.spent_in_all()
        })
    });
    assert_eq!(one, many);
}

#[test]
fn work_is_refused_early_if_its_pace_would_pass_the_limit() {
    let rows_done = |steps_per_row| {
        let mut budget = Budget::impatient();
        budget.stage("", 1000);
        (0..1000).take_while(|_| budget.spend(steps_per_row, 1).is_ok()).count()
    };
    assert_eq!(rows_done(99_000_000), 1000);
    assert!(rows_done(1_000_000_000) < 5);
}

#[test]
fn the_threshold_is_exact_for_counts_beyond_floats() {
    const HUGE: u64 = 1 << 61;
    for (extra, labels) in [(0, [0, 0]), (1, [0, 1])] {
        let mut counter = Counter::default();
        for (symbol, left, count) in
            [("x", "a", HUGE), ("x", "b", HUGE), ("y", "a", HUGE), ("y", "c", HUGE + extra)]
        {
            counter.add_cell(symbol, Some(left), None, count).unwrap();
        }
        let vectors = Vectors::new(&counter.finish(), Measure::default()).unwrap();
        assert_eq!(
            link(&vectors, Linkage::Single, "0.5".parse().unwrap(), &mut Budget::impatient()).unwrap(),
            labels
        );
    }
}
