//! Remembers which candidates have lost. About half of all come up again beside the same other rules.

/// For a candidate in its setting, a loss that it failed to beat. Keys are hashes, and a new entry replaces the one in
/// its slot: at worst a candidate is tried twice or missed, which costs the search little.
pub struct Memo(Vec<(u64, f64)>);

impl Memo {
    /// Sized for a search with this budget.
    pub fn new(budget: u64) -> Self {
        Self(vec![(0, 0.0); (budget / 8192).clamp(64, 1 << 15).next_power_of_two() as usize])
    }

    /// Whether it has failed to beat a loss that was at least as high.
    pub fn has_lost(&self, key: u64, loss: f64) -> bool {
        let (own, unbeaten) = self.0[self.slot(key)];
        own == key && unbeaten >= loss
    }

    pub fn note(&mut self, key: u64, unbeaten: f64) {
        let slot = self.slot(key);
        self.0[slot] = (key, unbeaten);
    }

    fn slot(&self, key: u64) -> usize {
        key as usize & (self.0.len() - 1)
    }
}
