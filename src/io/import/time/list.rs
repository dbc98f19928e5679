//! The times of all events, in half the memory while they differ only in their seconds.

use super::ParsedTime;
use crate::cache::warm;

#[derive(Default)]
pub struct TimeList {
    first: ParsedTime,
    seconds: Vec<i64>,
    /// The other fields of each time. Empty while they are those of the first.
    details: Vec<(u32, u16, u16)>,
}

impl TimeList {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.seconds.len()
    }

    #[inline(always)]
    pub fn push(&mut self, time: ParsedTime) {
        let details = |time: ParsedTime| (time.nanos, time.open_date, time.traits);
        if self.seconds.is_empty() {
            self.first = time;
        } else if !self.details.is_empty() || details(time) != details(self.first) {
            self.details.resize(self.seconds.len(), details(self.first));
            self.details.push(details(time));
        }
        self.seconds.push(time.seconds);
    }

    #[inline(always)]
    pub fn get(&self, place: usize) -> ParsedTime {
        let seconds = self.seconds[place];
        match self.details.get(place) {
            Some(&(nanos, open_date, traits)) => ParsedTime { seconds, nanos, open_date, traits },
            None => ParsedTime { seconds, ..self.first },
        }
    }

    /// Brings these times into the cache, all at once.
    #[inline(always)]
    pub fn warm(&self, places: impl Iterator<Item = usize>) {
        warm(places.map(|place| self.get(place)).map(|time| time.seconds as usize ^ time.nanos as usize));
    }
}
