//! A class bigram model, and how its probability changes when a word joins a class.
//!
//! The class of a word depends on the class before it, and the word on its class. The parameters are not
//! fitted but integrated out under weak priors, so a rare word cannot vouch for its own class. Up to a
//! constant, the log probability of data and classes is then
//!
//! ```text
//! Σ ln Γ(bigrams of two classes + ½)
//!   + Σ [2 ln Γ(words) − ln Γ(words + bigrams into the class) − ln Γ(bigrams out of it + classes / 2)]
//! ```

use super::bigrams::{Bigrams, LEFT, RIGHT, Word};

pub(super) type Class = u16;

/// The neighbours of a word, or of a whole class, by their classes.
#[derive(Default)]
pub(super) struct Profile {
    /// For each class, the bigrams with it on the left and on the right, other than those in `inner`.
    near: Vec<[u64; 2]>,
    /// The classes that have any.
    classes: Vec<Class>,
    /// The bigrams that have both ends in here.
    inner: u64,
    size: Size,
}

impl Profile {
    fn clear(&mut self, width: usize) {
        self.classes.drain(..).for_each(|class| self.near[usize::from(class)] = [0; 2]);
        self.near.resize(width, [0; 2]);
        (self.inner, self.size) = Default::default();
    }

    fn add(&mut self, class: Class, side: usize, count: u64) {
        let near = &mut self.near[usize::from(class)];
        if *near == [0; 2] && count > 0 {
            self.classes.push(class);
        }
        near[side] += count;
    }
}

#[derive(Clone, Copy, Default)]
struct Size {
    words: u64,
    /// Those with a neighbour on the left, and on the right.
    bigrams: [u64; 2],
}

pub(super) struct Model<'a> {
    bigrams: &'a Bigrams,
    /// Words can be in `0..classes`. After those come a class for words without one, and one for the edge.
    pub classes: Class,
    pub class_of: Vec<Class>,
    /// `counts[side][neighbour * width + class]`, so that all classes lie in a row for one neighbour.
    counts: [Vec<u64>; 2],
    sizes: Vec<Size>,
    /// The [`Model::score`] of each size.
    scores: Vec<f64>,
    ln_gamma: LnGamma,
    /// The counts and neighbours that have been looked at: a measure of time that is the same on every run.
    pub work: usize,
}

impl<'a> Model<'a> {
    /// The first words are in the classes given, and the others in none.
    pub fn new(bigrams: &'a Bigrams, classes: Class, mut class_of: Vec<Class>) -> Self {
        class_of.resize(bigrams.rows.len() + 1, classes);
        class_of.push(classes + 1);
        let width = usize::from(classes) + 2;
        let mut counts = [vec![0; width * width], vec![0; width * width]];
        let mut sizes = vec![Size::default(); width];
        for (word, &class) in (0..).zip(&class_of) {
            let class = usize::from(class);
            sizes[class].words += 1;
            for side in [LEFT, RIGHT] {
                for &(neighbour, count) in bigrams.neighbours(word, side) {
                    counts[side][usize::from(class_of[neighbour as usize]) * width + class] +=
                        u64::from(count);
                    sizes[class].bigrams[side] += u64::from(count);
                }
            }
        }
        let ln_gamma = LnGamma::new(sizes.iter().map(|size| size.words + size.bigrams[LEFT]).sum());
        let mut model =
            Self { bigrams, classes, class_of, counts, sizes, scores: Vec::new(), ln_gamma, work: 0 };
        model.scores = model.sizes.iter().map(|&size| model.score(size)).collect();
        model
    }

    pub fn words_in(&self, class: Class) -> u64 {
        self.sizes[usize::from(class)].words
    }

    pub fn profile_word(&mut self, word: Word, profile: &mut Profile) {
        profile.clear(self.sizes.len());
        profile.size.words = 1;
        for side in [LEFT, RIGHT] {
            let neighbours = self.bigrams.neighbours(word, side);
            self.work += neighbours.len();
            for &(neighbour, count) in neighbours {
                profile.size.bigrams[side] += u64::from(count);
                if neighbour == word {
                    profile.inner = count.into();
                } else {
                    profile.add(self.class_of[neighbour as usize], side, count.into());
                }
            }
        }
    }

    pub fn profile_class(&self, class: Class, profile: &mut Profile) {
        profile.clear(self.sizes.len());
        profile.size = self.sizes[usize::from(class)];
        profile.inner = self.counts[LEFT][self.at(class, class)];
        for other in (0..self.classes + 2).filter(|&other| other != class) {
            for side in [LEFT, RIGHT] {
                profile.add(other, side, self.counts[side][self.at(other, class)]);
            }
        }
    }

    /// Changes the counts only. `class_of` is for the caller to keep in step.
    pub fn put(&mut self, profile: &Profile, class: Class) {
        self.change(profile, class, |count, by| *count += by);
    }

    pub fn take(&mut self, profile: &Profile, class: Class) {
        self.change(profile, class, |count, by| *count -= by);
    }

    /// For each class, how much the log probability rises when what has been taken out is put there.
    pub fn gains(&mut self, profile: &Profile, gains: &mut Vec<f64>) {
        let (own, classes) = (profile.size, usize::from(self.classes));
        self.work += (profile.classes.len() * 2 + 3) * classes;
        gains.clear();
        gains.extend(self.sizes[..classes].iter().zip(&self.scores).map(|(size, before)| {
            let bigrams = [size.bigrams[LEFT] + own.bigrams[LEFT], size.bigrams[RIGHT] + own.bigrams[RIGHT]];
            self.score(Size { words: size.words + own.words, bigrams }) - before
        }));
        let rise = |count: u64, by: u64| {
            self.ln_gamma.of_half(2 * (count + by) + 1) - self.ln_gamma.of_half(2 * count + 1)
        };
        for &neighbour in &profile.classes {
            for (counts, by) in self.counts.iter().zip(profile.near[usize::from(neighbour)]) {
                if by > 0 {
                    let counts = &counts[self.at(neighbour, 0)..][..classes];
                    gains.iter_mut().zip(counts).for_each(|(gain, &count)| *gain += rise(count, by));
                }
            }
        }
        // The bigrams within the class that is joined all add to one count.
        let mut correct = |class: Class| {
            let (count, [left, right]) =
                (self.counts[LEFT][self.at(class, class)], profile.near[usize::from(class)]);
            gains[usize::from(class)] += rise(count + left, right + profile.inner) - rise(count, right);
        };
        if profile.inner > 0 {
            (0..self.classes).for_each(correct);
        } else {
            profile.classes.iter().filter(|&&class| class < self.classes).for_each(|&class| correct(class));
        }
    }

    /// What a class adds to the log probability, apart from its pairs with other classes.
    #[inline]
    fn score(&self, Size { words, bigrams }: Size) -> f64 {
        let of_half = |halves| self.ln_gamma.of_half(halves);
        let emissions =
            if words == 0 { 0.0 } else { 2.0 * of_half(2 * words) - of_half(2 * (words + bigrams[LEFT])) };
        emissions - of_half(2 * bigrams[RIGHT] + self.sizes.len() as u64)
    }

    fn at(&self, neighbour: Class, class: Class) -> usize {
        usize::from(neighbour) * self.sizes.len() + usize::from(class)
    }

    fn change(&mut self, profile: &Profile, class: Class, change: impl Fn(&mut u64, u64)) {
        for side in [LEFT, RIGHT] {
            for &other in &profile.classes {
                let (by, there, back) =
                    (profile.near[usize::from(other)][side], self.at(other, class), self.at(class, other));
                change(&mut self.counts[side][there], by);
                change(&mut self.counts[1 - side][back], by);
            }
            let within = self.at(class, class);
            change(&mut self.counts[side][within], profile.inner);
            change(&mut self.sizes[usize::from(class)].bigrams[side], profile.size.bigrams[side]);
        }
        change(&mut self.sizes[usize::from(class)].words, profile.size.words);
        self.scores[usize::from(class)] = self.score(self.sizes[usize::from(class)]);
    }
}

/// ln Γ at the multiples of a half, with a table for the small ones.
struct LnGamma(Vec<f64>);

impl LnGamma {
    fn new(largest_count: u64) -> Self {
        let mut table = vec![f64::INFINITY, std::f64::consts::PI.ln() / 2.0, 0.0];
        for halves in 1..(2 * largest_count).clamp(1 << 8, 1 << 19) as usize {
            table.push(table[halves] + (halves as f64 / 2.0).ln());
        }
        Self(table)
    }

    #[inline]
    fn of_half(&self, halves: u64) -> f64 {
        self.0.get(halves as usize).copied().unwrap_or_else(|| stirling(halves as f64 / 2.0))
    }
}

#[cold]
fn stirling(x: f64) -> f64 {
    (x - 0.5) * x.ln() - x + std::f64::consts::TAU.ln() / 2.0 + 1.0 / (12.0 * x)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::matrix::{Counter, row_total};

    fn log_probability(model: &Model) -> f64 {
        let pairs = model.counts[LEFT].iter().map(|count| model.ln_gamma.of_half(2 * count + 1));
        pairs.chain(model.sizes.iter().map(|&size| model.score(size))).sum()
    }

    #[test]
    fn gains_are_the_differences_between_models_counted_afresh() {
        const CLASSES: Class = 4;
        for seed in 0..50 {
            let (mut rng, mut counter) = (fastrand::Rng::with_seed(seed), Counter::default());
            for _ in 0..30 {
                let symbols: Vec<String> = (0..rng.u8(1..6)).map(|_| rng.u8(..20).to_string()).collect();
                counter
                    .add_sequence(symbols.iter().map(String::as_str), rng.u64(1..5).pow(seed as u32 % 18))
                    .unwrap();
            }
            let mut matrix = Counter::merge(vec![counter]).unwrap().0;
            matrix.retain_rows(|row| row_total(row) > 2);
            let bigrams = Bigrams::new(&matrix).unwrap();
            let classes: Vec<Class> = bigrams.rows.iter().map(|_| rng.u16(..CLASSES)).collect();
            let word = rng.usize(..classes.len());
            let (mut profile, mut gains, from) = (Profile::default(), Vec::new(), classes[word]);
            for whole_class in [false, true] {
                let mut model = Model::new(&bigrams, CLASSES, classes.clone());
                let before = log_probability(&model);
                match whole_class {
                    true => model.profile_class(from, &mut profile),
                    false => model.profile_word(word as Word, &mut profile),
                }
                model.take(&profile, from);
                model.gains(&profile, &mut gains);
                for to in 0..CLASSES {
                    let moves = |at: usize| at == word || whole_class && classes[at] == from;
                    let moved = (0..classes.len()).map(|at| if moves(at) { to } else { classes[at] });
                    let after = log_probability(&Model::new(&bigrams, CLASSES, moved.collect()));
                    let gain = gains[usize::from(to)] - gains[usize::from(from)];
                    assert!(
                        (gain - (after - before)).abs() < 1e-4,
                        "seed {seed}: {gain}, {}",
                        after - before
                    );
                }
            }
        }
    }

    #[test]
    fn ln_gamma_is_right_in_the_table_and_past_it() {
        let (short, long) = (LnGamma::new(0), LnGamma::new(1000));
        assert!((short.of_half(10) - 24f64.ln()).abs() < 1e-12);
        assert!((short.of_half(1001) - long.of_half(1001)).abs() < 1e-9);
    }
}
