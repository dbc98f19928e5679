//! The sums that are kept for a fragment.

use crate::error::{Error, Result, add_counts};

#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub count: u64,
    pub support: u64,
    pub duration: Time,
}

/// A time or a duration. Whole numbers, so that a sum is the same in any order.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Time(i128);

impl Tally {
    #[inline]
    pub fn add(&mut self, other: Self) -> Result<()> {
        self.count = add_counts(self.count, other.count)?;
        self.support += other.support;
        self.duration = self.duration.plus(other.duration)?;
        Ok(())
    }
}

impl Time {
    /// Makes every sum unknown that it is part of.
    pub const UNKNOWN: Self = Self(i128::MIN);

    /// The times of a sequence, summed over its copies. They count from its first, which keeps the sums small.
    pub fn of_copies(times: &[Option<i128>], copies: u64) -> impl Iterator<Item = Result<Self>> {
        let first = times.iter().flatten().next().copied().unwrap_or(0);
        let summed =
            move |time: i128| Self::checked(time.checked_sub(first)?.checked_mul(copies.into())).ok();
        times.iter().map(move |time| time.map_or(Some(Self::UNKNOWN), summed).ok_or_else(too_much))
    }

    /// From the first of the times to the last.
    #[inline]
    pub fn across(times: Option<&[Self]>) -> Result<Self> {
        let ends = times.and_then(|times| times.first()?.known().zip(times.last()?.known()));
        ends.map_or(Ok(Self::UNKNOWN), |(first, last)| Self::checked(last.checked_sub(first)))
    }

    #[inline]
    pub fn plus(self, other: Self) -> Result<Self> {
        self.known().zip(other.known()).map_or(Ok(Self::UNKNOWN), |(a, b)| Self::checked(a.checked_add(b)))
    }

    #[inline]
    pub fn known(self) -> Option<i128> {
        (self != Self::UNKNOWN).then_some(self.0)
    }

    #[inline]
    fn checked(time: Option<i128>) -> Result<Self> {
        time.map(Self).filter(|&time| time != Self::UNKNOWN).ok_or_else(too_much)
    }
}

fn too_much() -> Error {
    Error::new("the times add up to too much; scale them down")
}
