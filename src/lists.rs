//! Many short lists in one buffer.

use std::ops::{Index, Range};

#[derive(Clone, Debug)]
pub struct Lists<T> {
    items: Vec<T>,
    /// List `i` lies between `bounds[i]` and `bounds[i + 1]`.
    bounds: Vec<usize>,
}

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Self { items: Vec::new(), bounds: vec![0] }
    }
}

impl<T: Copy + Default> Lists<T> {
    /// Puts each item in the list that its key names, keeping their order.
    pub fn grouped(lists: usize, pairs: impl Iterator<Item = (u32, T)> + Clone) -> Self {
        let mut bounds = vec![0; lists + 2];
        pairs.clone().for_each(|(key, _)| bounds[key as usize + 2] += 1);
        for index in 2..bounds.len() {
            bounds[index] += bounds[index - 1];
        }
        let mut items = vec![T::default(); bounds.pop().unwrap_or(0)];
        pairs.for_each(|(key, item)| {
            let place = &mut bounds[key as usize + 1];
            items[*place] = item;
            *place += 1;
        });
        Self { items, bounds }
    }
}

impl<T> Lists<T> {
    pub fn with_capacity(items: usize) -> Self {
        Self { items: Vec::with_capacity(items), bounds: vec![0] }
    }

    /// Cuts `items` into lists whose lengths add up to theirs.
    pub fn from_lengths(items: Vec<T>, lengths: impl Iterator<Item = usize>) -> Self {
        let mut bounds = vec![0];
        lengths.for_each(|length| bounds.push(bounds[bounds.len() - 1] + length));
        assert_eq!(bounds.last(), Some(&items.len()));
        Self { items, bounds }
    }

    pub fn push(&mut self, list: impl IntoIterator<Item = T>) {
        self.items.extend(list);
        self.bounds.push(self.items.len());
    }

    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    /// Where a list lies among [`Lists::items`].
    #[inline]
    pub fn range(&self, list: u32) -> Range<usize> {
        self.bounds[list as usize]..self.bounds[list as usize + 1]
    }

    /// The items of all the lists, end to end.
    pub fn items(&self) -> &[T] {
        &self.items
    }

    pub fn items_mut(&mut self) -> &mut [T] {
        &mut self.items
    }

    /// The items of some consecutive lists, end to end.
    pub fn span(&self, lists: Range<u32>) -> &[T] {
        &self.items[self.bounds[lists.start as usize]..self.bounds[lists.end as usize]]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[T]> + Clone {
        self.bounds.windows(2).map(|bounds| &self.items[bounds[0]..bounds[1]])
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut [T]> {
        let mut rest = self.items.as_mut_slice();
        self.bounds.windows(2).filter_map(move |bounds| rest.split_off_mut(..bounds[1] - bounds[0]))
    }
}

impl<T> Index<u32> for Lists<T> {
    type Output = [T];

    #[inline]
    fn index(&self, list: u32) -> &[T] {
        &self.items[self.range(list)]
    }
}
