//! Ordering the events of one case at a time, for a format that keeps them together.

use super::order::{EventOrder, OtherTimes};
use super::part::{Partition, SortBuffers, refuse_doubts};
use crate::error::Result;
use crate::io::import::Options;
use crate::io::import::origin::Origin;
use crate::io::import::time::{ParsedTime, TimeList};
use crate::io::record::seconds::Seconds;

pub struct SingleCase {
    order: EventOrder,
    others: OtherTimes,
    buffers: SortBuffers,
    times: TimeList,
    keeps_time: bool,
}

impl SingleCase {
    pub fn new(options: &Options) -> Self {
        let (others, buffers, times) = Default::default();
        Self {
            order: EventOrder::new(options),
            others,
            buffers,
            times,
            keeps_time: options.wanted.keeps_time(),
        }
    }

    pub fn add(
        &mut self,
        time: ParsedTime,
        tie_breakers: &[ParsedTime],
        origin: &Origin,
        line: u64,
    ) -> Result<()> {
        self.order.see(time, tie_breakers, origin, line)?;
        self.order.keep(tie_breakers, origin, line, self.times.len(), &mut self.others);
        self.times.push(time);
        Ok(())
    }

    /// The places of the events that were added since the last call, in order, and their times if those are kept.
    /// `name` is not empty.
    pub fn take_order(&mut self, name: &str) -> Result<(Vec<u32>, Vec<Seconds>)> {
        if self.times.len() == 0 {
            return Ok(Default::default());
        }
        let (mut events, others) = (Partition::default(), std::mem::take(&mut self.others));
        events.add(name, 0..self.times.len() as u32);
        let times = std::mem::take(&mut self.times);
        let grouped = [events.group(&times, &others, &self.order, self.keeps_time, &mut self.buffers)?];
        refuse_doubts(&grouped, &self.order)?;
        let places = grouped[0].places(0).to_vec();
        let timed = 0..if self.keeps_time { places.len() } else { 0 };
        Ok((places, timed.map(|event| grouped[0].time(0, event)).collect()))
    }
}
