//! Random inputs against a counter that follows the definitions.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

use super::{Census, Counter, Selection};
use crate::decompose::{Decomposer, Strategy};
use crate::fraction::Fraction;

struct Input {
    scope: u32,
    symbols: Vec<String>,
    times: Option<Vec<Option<i128>>>,
    copies: u64,
}

#[derive(Clone, Debug, PartialEq)]
struct Row {
    symbols: Vec<String>,
    scope: u32,
    count: u64,
    support: u64,
    duration: Option<i128>,
}

fn random_inputs(random: &mut Rng, scopes: u32) -> Vec<Input> {
    let (alphabet, longest) = (random.choice([1, 2, 4, 300]).unwrap(), random.choice([3, 10, 70]).unwrap());
    let timed_in_100 = random.choice([0, 95, 100]).unwrap();
    let mut inputs: Vec<Input> = Vec::new();
    for _ in 0..random.usize(..30) {
        // Many begin as an earlier one does, so that they tie for more than a key.
        let mut symbols = random.choice(&inputs).map_or(Vec::new(), |earlier| earlier.symbols.clone());
        symbols.truncate(random.usize(..2 * longest));
        let length = random.usize(..longest);
        symbols.extend((symbols.len()..length).map(|_| random.u32(..alphabet).to_string()));
        let is_timed = random.u32(..100) < timed_in_100;
        let mut time = |_| (random.u32(..50) > 0).then(|| random.i128(-9..99));
        let times = is_timed.then(|| (0..symbols.len()).map(&mut time).collect());
        inputs.push(Input { scope: random.u32(..scopes), symbols, times, copies: random.u64(1..4) });
    }
    inputs
}

fn naive(inputs: &[Input], decomposer: &Decomposer, selection: Selection) -> Vec<Row> {
    let mut rows = BTreeMap::new();
    for Input { scope, symbols, times, copies } in inputs {
        let mut seen = BTreeSet::new();
        let same = |a: usize, b: usize| symbols[a] == symbols[b];
        let cut = decomposer.cut(symbols.len(), same, |fragment| {
            let places: Vec<usize> = fragment.runs.iter().cloned().flatten().collect();
            let symbols: Vec<String> = places.iter().map(|&place| symbols[place].clone()).collect();
            let new =
                Row { symbols: symbols.clone(), scope: *scope, count: 0, support: 0, duration: Some(0) };
            let row = rows.entry((symbols.clone(), *scope)).or_insert(new);
            row.count += copies;
            row.support += copies * u64::from(seen.insert(symbols));
            let time = |place: Option<&usize>| times.as_ref()?[*place?];
            let add = |sum| Some(sum + (time(places.last())? - time(places.first())?) * i128::from(*copies));
            row.duration = row.duration.and_then(add);
            Ok(())
        });
        cut.unwrap();
    }
    let sequences =
        |scope| inputs.iter().filter(|input| input.scope == scope).map(|input| input.copies).sum();
    let is_covering = |row: &Row| selection.min_coverage.is_reached_by(row.support, sequences(row.scope));
    let mut rows: Vec<Row> = rows.into_values().filter(is_covering).collect();
    rows.sort_by_key(|row| Reverse(row.count));
    selection.top.map_or(rows.clone(), |most| naive_top(inputs, rows, decomposer.max_length, most))
}

fn naive_top(inputs: &[Input], rows: Vec<Row>, max_length: usize, most: usize) -> Vec<Row> {
    let mut occurrences: BTreeMap<(u32, &[String]), u64> = BTreeMap::new();
    for Input { scope, symbols, copies, .. } in inputs {
        for start in 0..symbols.len() {
            for end in start..=symbols.len().min(start + max_length) {
                *occurrences.entry((*scope, &symbols[start..end])).or_default() += copies;
            }
        }
    }
    let score = |Row { symbols, scope, count, support, .. }: &Row| {
        if symbols.len() < 2 {
            return 0.0;
        }
        let log_share = |count: u64| (count as f64).ln() - (occurrences[&(*scope, &[][..])] as f64).ln();
        let rate = |run: &[String]| occurrences.get(&(*scope, run)).copied().map(log_share);
        let part = |run: &[String]| rate(run).unwrap_or_else(|| run.chunks(1).filter_map(rate).sum());
        let by_chance = if symbols.len() > max_length {
            symbols.chunks(max_length).map(part).sum()
        } else {
            (1..symbols.len())
                .map(|cut| part(&symbols[..cut]) + part(&symbols[cut..]))
                .fold(f64::MIN, f64::max)
        };
        *support as f64 * (rate(symbols).unwrap_or(log_share(*count)) - by_chance)
    };
    let mut scored: Vec<_> = rows.into_iter().map(|row| (score(&row), row)).collect();
    scored.sort_by(|a, b| a.1.scope.cmp(&b.1.scope).then(b.0.total_cmp(&a.0)));
    let scopes = scored.chunk_by(|a, b| a.1.scope == b.1.scope);
    scopes.flat_map(|scope| scope.iter().take(most)).map(|(_, row)| row.clone()).collect()
}

#[test]
fn counts_agree_with_a_naive_counter_however_the_work_is_shared() {
    use Strategy::{Collapse, Ngram, Pattern, Prefix, Suffix, Whole, Window};
    for seed in 0..400 {
        let random = &mut Rng::with_seed(seed);
        let scopes = random.choice([1, 3]).unwrap();
        let inputs = random_inputs(random, scopes);
        let all = [Prefix, Suffix, Window, Ngram, Ngram, Pattern, Collapse, Whole];
        let strategies: Vec<_> = (0..random.usize(1..4)).map(|_| random.choice(all).unwrap()).collect();
        let decomposer = Decomposer::new(&strategies, random.choice([1, 2, 3, 5, 12]).unwrap());
        let min_coverage = Fraction::new(random.choice([0, 0, 1, 4]).unwrap(), 10).unwrap();
        let selection = Selection { min_coverage, top: random.bool().then(|| random.usize(1..20)) };
        let table_size = random.choice([0, 100, 1 << 20]).unwrap();
        let counter = Counter { table_size, ..Counter::new(&decomposer, selection) };

        let mut censuses: Vec<_> = (0..random.usize(1..4)).map(|_| Census::new(&counter)).collect();
        for Input { scope, symbols, times, copies } in &inputs {
            let census = random.choice(&mut censuses).unwrap();
            census.add(*scope, symbols.iter().map(String::as_str), times.as_deref(), *copies);
        }
        let counts = counter
            .finish(censuses.into_iter().map(|census| (census, (0..scopes).collect())).collect())
            .unwrap();
        let rows = counts.fragments().iter().map(|fragment| Row {
            symbols: counts
                .symbols(fragment)
                .map(|symbol| counts.alphabet().get(symbol).to_owned())
                .collect(),
            scope: counts.scope(fragment),
            count: fragment.count,
            support: fragment.support,
            duration: counts.duration(fragment),
        });
        assert_eq!(rows.collect::<Vec<_>>(), naive(&inputs, &decomposer, selection), "seed {seed}");
    }
}

#[test]
fn sequences_are_held_only_until_the_table_has_all_fragments() {
    let decomposer = Decomposer::new(&[Strategy::Window], 3);
    let selection = Selection { min_coverage: Fraction::ZERO, top: None };
    let counter = Counter { table_size: 0, ..Counter::new(&decomposer, selection) };
    let (mut census, mut random) = (Census::new(&counter), Rng::with_seed(1));
    let mut held_after = |sequences| {
        for _ in 0..sequences {
            let symbols = [(); 30].map(|()| random.choice(["a", "b", "c", "d"]).unwrap());
            census.add(0, symbols.into_iter(), None, 1);
        }
        census.held.size()
    };
    let held = held_after(200);
    assert!(held > 0);
    assert_eq!(held_after(2000), held);
}
