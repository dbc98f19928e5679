//! Constructors that write an expression as a person would. None of them changes the language.

use std::collections::BTreeSet;

use super::{Expr, Repetition};

impl Expr {
    /// Whether the empty sequence matches, as far as that shows without looking into rules.
    pub(crate) fn may_be_empty(&self) -> bool {
        match self {
            Self::Empty => true,
            Self::Any | Self::Symbol(_) | Self::Rule(_) => false,
            Self::Sequence(parts) | Self::Interleave(parts) => parts.iter().all(Self::may_be_empty),
            Self::Choice(parts) => parts.iter().any(Self::may_be_empty),
            Self::Repeat(inner, how) => how.may_skip() || inner.may_be_empty(),
        }
    }

    /// The number of symbols and references.
    fn words(&self) -> usize {
        self.parts().iter().map(Self::words).sum::<usize>().max(1)
    }

    /// The parts of a sequence, or else the expression itself.
    fn factors(&self) -> &[Expr] {
        match self {
            Self::Empty => &[],
            Self::Sequence(parts) => parts,
            _ => std::slice::from_ref(self),
        }
    }

    fn into_factors(self) -> Vec<Expr> {
        match self {
            Self::Empty => Vec::new(),
            Self::Sequence(parts) => parts,
            other => vec![other],
        }
    }

    pub(crate) fn optional(self) -> Self {
        if self.may_be_empty() { self } else { self.repeated(Repetition::Optional) }
    }

    /// `(a+|b)*` is `(a|b)*`.
    pub(crate) fn starred(self) -> Self {
        fn unrepeated(expr: Expr) -> Expr {
            match expr {
                Expr::Repeat(inner, _) => unrepeated(*inner),
                Expr::Choice(parts) => Expr::choice(parts.into_iter().map(unrepeated)),
                Expr::Sequence(parts) if parts.iter().all(Expr::may_be_empty) => {
                    unrepeated(Expr::Choice(parts))
                }
                other => other,
            }
        }
        unrepeated(self).repeated(Repetition::ZeroOrMore)
    }

    /// `a a*` and `a* a` are `a+`.
    pub(crate) fn sequence(parts: impl IntoIterator<Item = Expr>) -> Self {
        let mut factors: Vec<Expr> = Vec::new();
        let mut last_star = None;
        for factor in parts.into_iter().flat_map(Self::into_factors) {
            if let Self::Repeat(_, Repetition::ZeroOrMore) = factor {
                last_star = Some(factors.len());
            }
            factors.push(factor);
            let Some(star) = last_star else { continue };
            let round = factors[star].parts()[0].factors();
            let (before, after) = (&factors[..star], &factors[star + 1..]);
            if after == round || (after.is_empty() && before.ends_with(round)) {
                let start = if after.is_empty() { star - round.len() } else { star };
                let plus = factors[star].parts()[0].clone().repeated(Repetition::OneOrMore);
                factors.truncate(start);
                factors.push(plus);
                last_star = None;
            }
        }
        Self::joined(factors, Self::Sequence)
    }

    /// `a b | a c` is `a (b|c)`, `a c | b c` is `(a|b) c`, and `a | ()` is `a?`.
    pub(crate) fn choice(parts: impl IntoIterator<Item = Expr>) -> Self {
        let mut pending: Vec<Expr> = parts.into_iter().collect();
        let (mut alternatives, mut may_skip) = (Vec::new(), false);
        while let Some(part) = pending.pop() {
            match part {
                Self::Empty => may_skip = true,
                Self::Choice(parts) => pending.extend(parts),
                Self::Repeat(inner, Repetition::Optional) => pending.extend([*inner, Self::Empty]),
                other => alternatives.push(other),
            }
        }
        if alternatives.iter().any(|alternative| matches!(alternative, Self::Sequence(_))) {
            let shared = |alternatives| share(share(alternatives, Side::Start), Side::End);
            let regrouped = with_distinct_starts(&alternatives).map(shared);
            let words = |all: &Vec<Expr>| all.iter().map(Self::words).sum::<usize>();
            let both = regrouped.into_iter().chain([shared(alternatives)]);
            alternatives = both.min_by_key(words).unwrap_or_default();
        }
        alternatives.sort_unstable();
        alternatives.dedup();
        let choice = Self::joined(alternatives, Self::Choice);
        if may_skip { choice.optional() } else { choice }
    }
}

/// Multiplies out the choices that alternatives start with, if that shows some to start alike.
/// So `a | (a|b) c | b` can become `(a|b) c?`.
fn with_distinct_starts(alternatives: &[Expr]) -> Option<Vec<Expr>> {
    let opened = |alternative: &Expr| {
        let (first, rest) = alternative.factors().split_first().expect("an alternative that is not empty");
        let (first, skipped) = match first {
            Expr::Repeat(inner, Repetition::Optional) if !rest.is_empty() => (&**inner, Some(rest.to_vec())),
            _ => (first, None),
        };
        let taken = first.alternatives().iter().map(|start| [start.factors(), rest].concat());
        taken.chain(skipped).collect::<Vec<_>>()
    };
    let lists: Vec<Vec<Expr>> = alternatives.iter().flat_map(opened).collect();
    let starts: BTreeSet<&Expr> = lists.iter().map(|list| &list[0]).collect();
    let is_telling = alternatives.len() < lists.len() && starts.len() < lists.len();
    is_telling.then(|| lists.into_iter().map(|list| Expr::joined(list, Expr::Sequence)).collect())
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Start,
    End,
}

/// Joins the alternatives that have the same factors on one side.
fn share(alternatives: Vec<Expr>, side: Side) -> Vec<Expr> {
    let turned = |mut factors: Vec<Expr>| {
        if side == Side::End {
            factors.reverse();
        }
        factors
    };
    let mut lists: Vec<Vec<Expr>> = alternatives.into_iter().map(|e| turned(e.into_factors())).collect();
    lists.sort_unstable();
    let join = |alike: &mut [Vec<Expr>]| {
        let common = alike[0].iter().zip(&alike[alike.len() - 1]).take_while(|(a, b)| a == b).count();
        let rests = alike.iter_mut().map(|list| Expr::joined(turned(list.split_off(common)), Expr::Sequence));
        let rest = Expr::choice(rests);
        let mut factors = std::mem::take(&mut alike[0]);
        factors.push(rest);
        Expr::sequence(turned(factors))
    };
    lists.chunk_by_mut(|a, b| a[0] == b[0]).map(join).collect()
}
