//! Expressions. The constructors simplify as they build, and never change the language.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::symbol::SymbolId;

/// An immutable expression, whose clones share their parts.
///
/// A sequence, a choice or an interleaving has at least two parts, none of them of its own kind or empty.
/// A repeat has one part, which is neither empty nor a repeat.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Expr {
    kind: Kind,
    parts: Option<Arc<[Expr]>>,
    nodes: u32,
    size: u32,
    nesting: u16,
    is_nullable: bool,
    fingerprint: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    /// `()`
    Empty,
    /// `.`
    Any,
    Symbol(SymbolId),
    /// `<name>`, as the index of its definition.
    Reference(u32),
    /// `a b`
    Sequence,
    /// `a|b`
    Choice,
    /// `a & b`: the parts run side by side, each seeing only the symbols that it names.
    Interleave,
    /// `a?`, `a+`, `a*`
    Repeat(Repetition),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Repetition {
    Optional,
    OneOrMore,
    ZeroOrMore,
}

impl Repetition {
    /// `None` is exactly once.
    pub fn new(may_skip: bool, may_repeat: bool) -> Option<Self> {
        match (may_skip, may_repeat) {
            (false, false) => None,
            (true, false) => Some(Self::Optional),
            (false, true) => Some(Self::OneOrMore),
            (true, true) => Some(Self::ZeroOrMore),
        }
    }

    pub fn may_skip(self) -> bool {
        self != Self::OneOrMore
    }

    pub fn may_repeat(self) -> bool {
        self != Self::Optional
    }
}

impl Kind {
    /// Whether an expression of this kind is written in parentheses as a part of `outer`.
    pub fn needs_parentheses_in(self, outer: Self) -> bool {
        let binding = |kind| match kind {
            Self::Choice => 0,
            Self::Interleave => 1,
            Self::Sequence => 2,
            _ => 3,
        };
        // Few readers know that `&` binds more tightly than `|`.
        binding(self) < binding(outer) || (self, outer) == (Self::Interleave, Self::Choice)
    }

    /// That of an expression of this kind, from a hash of its parts.
    const fn fingerprint(self, parts: u32) -> u32 {
        let (tag, value) = match self {
            Self::Empty => (1, 0),
            Self::Any => (2, 0),
            Self::Symbol(symbol) => (3, symbol),
            Self::Reference(definition) => (4, definition),
            Self::Sequence => (5, parts),
            Self::Choice => (6, parts),
            Self::Interleave => (7, parts),
            Self::Repeat(how) => (8 + how as u64, parts),
        };
        let spread = (tag << 32 | value as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        ((spread ^ spread >> 32).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32) as u32
    }
}

impl Expr {
    pub const EMPTY: Self = Self::leaf(Kind::Empty);
    pub const ANY: Self = Self::leaf(Kind::Any);

    pub fn symbol(symbol: SymbolId) -> Self {
        Self::leaf(Kind::Symbol(symbol))
    }

    pub fn reference(definition: u32) -> Self {
        Self::leaf(Kind::Reference(definition))
    }

    pub fn sequence(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::join(Kind::Sequence, parts)
    }

    /// `a|()` is `a?`, and `a?|b` is `(a|b)?`. The alternatives keep their order.
    pub fn choice(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::join(Kind::Choice, parts)
    }

    pub fn interleave(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::join(Kind::Interleave, parts)
    }

    /// `.*`
    pub fn anything() -> Self {
        Self::ANY.repeat(Repetition::ZeroOrMore)
    }

    /// `(a|b|c)*`
    pub fn bag(symbols: impl IntoIterator<Item = SymbolId>) -> Self {
        Self::choice(symbols.into_iter().map(Self::symbol)).repeat(Repetition::ZeroOrMore)
    }

    /// `(a+)?` is `a*`, and `(a? b?)?` is `a? b?`. `None` is exactly once.
    pub fn repeat(self, how: impl Into<Option<Repetition>>) -> Self {
        let Some(how) = how.into() else { return self };
        match self.kind {
            Kind::Empty => self,
            _ if how == Repetition::Optional && self.is_nullable => self,
            Kind::Repeat(before) if before == how => self,
            Kind::Repeat(_) => self.parts()[0].clone().repeat(Repetition::ZeroOrMore),
            _ if self.is_nullable => Self::branch(Kind::Repeat(Repetition::ZeroOrMore), Arc::new([self])),
            _ => Self::branch(Kind::Repeat(how), Arc::new([self])),
        }
    }

    /// An expression of the same kind, with other parts. A repeat takes them as a sequence.
    pub fn with_parts(&self, parts: impl IntoIterator<Item = Self>) -> Self {
        match self.kind {
            Kind::Sequence | Kind::Choice | Kind::Interleave => Self::join(self.kind, parts),
            Kind::Repeat(how) => Self::sequence(parts).repeat(how),
            _ => self.clone(),
        }
    }

    /// Replaces each symbol. One that becomes [`Expr::EMPTY`] is erased, as a projection erases it.
    pub fn map_symbols(&self, replace: &impl Fn(SymbolId) -> Self) -> Self {
        match self.kind {
            Kind::Symbol(symbol) => replace(symbol),
            _ => self.with_parts(self.parts().iter().map(|part| part.map_symbols(replace))),
        }
    }

    #[inline]
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// The expressions directly inside this one.
    #[inline]
    pub fn parts(&self) -> &[Self] {
        self.parts.as_deref().unwrap_or_default()
    }

    /// The parts of an expression of this kind, or else the expression as the only one.
    #[inline]
    pub fn parts_as(&self, kind: Kind) -> &[Self] {
        if self.kind == kind { self.parts() } else { std::slice::from_ref(self) }
    }

    /// What is repeated and how, or else the expression itself.
    #[inline]
    pub fn unrepeated(&self) -> (&Self, Option<Repetition>) {
        match self.kind {
            Kind::Repeat(how) => (&self.parts()[0], Some(how)),
            _ => (self, None),
        }
    }

    /// The number of expressions in this one, itself included.
    pub fn nodes(&self) -> u32 {
        self.nodes
    }

    /// The number of symbols and references.
    pub fn size(&self) -> usize {
        self.size as usize
    }

    /// How deep parentheses nest in its text.
    pub fn nesting(&self) -> usize {
        self.nesting.into()
    }

    /// Whether the empty sequence matches, as far as that shows without looking into definitions.
    #[inline]
    pub fn is_nullable(&self) -> bool {
        self.is_nullable
    }

    /// A hash that is the same on every run, and for any order of the parts of a `|` or an `&`.
    pub fn fingerprint(&self) -> u32 {
        self.fingerprint
    }

    /// Whether it is `.*`.
    pub fn is_anything(&self) -> bool {
        self.kind == Kind::Repeat(Repetition::ZeroOrMore) && self.parts()[0].kind == Kind::Any
    }

    /// Calls `each` on this expression and on everything inside it, from left to right.
    pub fn visit<'a>(&'a self, each: &mut impl FnMut(&'a Self)) {
        each(self);
        for part in self.parts() {
            part.visit(each);
        }
    }

    /// Its symbols from left to right, with repeats.
    pub fn symbols(&self) -> Vec<SymbolId> {
        let mut symbols = Vec::with_capacity(self.size());
        self.visit(&mut |expr| {
            if let Kind::Symbol(symbol) = expr.kind {
                symbols.push(symbol);
            }
        });
        symbols
    }

    const fn leaf(kind: Kind) -> Self {
        let size = matches!(kind, Kind::Symbol(_) | Kind::Reference(_)) as u32;
        let (is_nullable, fingerprint) = (matches!(kind, Kind::Empty), kind.fingerprint(0));
        Self { kind, parts: None, nodes: 1, size, nesting: 0, is_nullable, fingerprint }
    }

    fn branch(kind: Kind, parts: Arc<[Self]>) -> Self {
        let (mut nodes, mut size, mut nesting, mut nullable) = (1u32, 0u32, 0, 0);
        let (mut sum, factor) = (0u32, if kind == Kind::Sequence { 0x9e37_79b1 } else { 1 });
        for part in parts.iter() {
            sum = sum.wrapping_mul(factor).wrapping_add(part.fingerprint);
            nodes = nodes.saturating_add(part.nodes);
            size = size.saturating_add(part.size);
            nesting = part.nesting.saturating_add(part.kind.needs_parentheses_in(kind).into()).max(nesting);
            nullable += usize::from(part.is_nullable);
        }
        let is_nullable = match kind {
            Kind::Choice => nullable > 0,
            Kind::Repeat(how) => how.may_skip(),
            _ => nullable == parts.len(),
        };
        Self {
            kind,
            parts: Some(parts),
            nodes,
            size,
            nesting,
            is_nullable,
            fingerprint: kind.fingerprint(sum),
        }
    }

    /// `kind` is a sequence, a choice or an interleaving.
    pub(in crate::grammar) fn join(kind: Kind, parts: impl IntoIterator<Item = Self>) -> Self {
        let (mut flat, mut may_skip) = (SmallVec::<[Self; 16]>::new(), false);
        for part in parts {
            match part.kind {
                Kind::Empty => may_skip |= kind == Kind::Choice,
                Kind::Repeat(Repetition::Optional) if kind == Kind::Choice => {
                    may_skip = true;
                    flat.extend(part.parts()[0].parts_as(kind).iter().cloned());
                }
                own if own == kind => flat.extend(part.parts().iter().cloned()),
                _ => flat.push(part),
            }
        }
        let joined = match flat.len() {
            0 | 1 => flat.pop().unwrap_or(Self::EMPTY),
            // A range has a trusted length, so this allocates once.
            length => Self::branch(
                kind,
                (0..length).map(|index| std::mem::replace(&mut flat[index], Self::EMPTY)).collect(),
            ),
        };
        joined.repeat(Repetition::new(may_skip, false))
    }
}
