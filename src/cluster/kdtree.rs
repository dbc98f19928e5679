//! A k-d tree over sparse vectors that have most of their weight in the same few columns.
//!
//! A vector becomes a point: its direction along those columns, the share of its length that lies in all
//! others, and its length. The box around some points bounds their dot products with any other vector.

use std::ops::Range;

const MAX_AXES: usize = 12;
const LEAF: usize = 16;

/// The direction along each axis, then the rest, then the length.
type Point = [f64; MAX_AXES + 2];

/// The columns that weigh most in some vectors.
pub(super) struct Axes {
    columns: Vec<u32>,
    /// Their share of the squared lengths.
    pub share: f64,
}

impl Axes {
    /// Judges by a sample of the `count` vectors.
    pub fn new<I: Iterator<Item = (u32, f64)>>(count: usize, vector: impl Fn(usize) -> I) -> Self {
        const SAMPLE: usize = 32;
        let mut entries: Vec<_> = (0..count).step_by(count.div_ceil(SAMPLE)).flat_map(vector).collect();
        entries.sort_by_key(|entry| entry.0);
        let mut squares: Vec<(u32, f64)> = (entries.chunk_by(|a, b| a.0 == b.0))
            .map(|same| (same[0].0, same.iter().map(|entry| entry.1.powi(2)).sum()))
            .collect();
        squares.sort_by(|a, b| b.1.total_cmp(&a.1));
        let sum = |squares: &[(u32, f64)]| squares.iter().map(|square| square.1).sum::<f64>();
        let heaviest = &squares[..squares.len().min(MAX_AXES)];
        Self {
            columns: heaviest.iter().map(|square| square.0).collect(),
            share: sum(heaviest) / sum(&squares),
        }
    }

    fn project(&self, vector: impl Iterator<Item = (u32, f64)>) -> Point {
        let (mut point, rest) = (Point::default(), self.columns.len());
        for (column, value) in vector {
            point[self.columns.iter().position(|&axis| axis == column).unwrap_or(rest)] += value * value;
        }
        let square = point.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        point[..=rest].iter_mut().for_each(|part| *part = (*part / square).sqrt());
        point[rest + 1] = square.sqrt();
        point
    }
}

/// Which dot products a walk is after.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extreme {
    Highest,
    Lowest,
}

/// A node as a walk meets it.
pub(super) struct Visit {
    /// Its vectors, by their places in the order of the tree.
    pub places: Range<usize>,
    pub is_leaf: bool,
    /// No dot product with one of them is more extreme.
    pub bound: f64,
}

struct Node {
    places: Range<u32>,
    /// The second child, or 0 in a leaf. The first is the next node.
    second: u32,
}

pub(super) struct KdTree {
    axes: Axes,
    nodes: Vec<Node>,
    /// For each node in turn, the lowest and the highest value of each coordinate.
    boxes: Vec<[f64; 2]>,
}

impl KdTree {
    /// Also returns the numbers of the vectors in the order of the tree. In a leaf they ascend.
    pub fn new<I: Iterator<Item = (u32, f64)>>(
        axes: Axes,
        count: usize,
        vector: impl Fn(usize) -> I,
    ) -> (Self, Vec<u32>) {
        let mut tree = Self { axes, nodes: Vec::new(), boxes: Vec::new() };
        let mut points = Vec::with_capacity(count * tree.width());
        (0..count).for_each(|at| points.extend(&tree.axes.project(vector(at))[..tree.width()]));
        let mut order: Vec<u32> = (0..count as u32).collect();
        tree.split(&points, &mut order, 0);
        (tree, order)
    }

    /// Goes into each node that `enter` accepts, the more promising child first. Returns the steps taken.
    pub fn walk(
        &self,
        query: impl Iterator<Item = (u32, f64)>,
        extreme: Extreme,
        mut enter: impl FnMut(Visit) -> bool,
    ) -> u64 {
        let query = self.axes.project(query);
        let bounded = |node: usize| (node, self.bound(&query, node, extreme));
        let (mut waiting, mut visits) = (Vec::with_capacity(32), 0);
        waiting.push(bounded(0));
        while let Some((node, bound)) = waiting.pop() {
            let Node { ref places, second } = self.nodes[node];
            let (places, is_leaf) = (places.start as usize..places.end as usize, second == 0);
            visits += 1;
            if enter(Visit { places, is_leaf, bound }) && !is_leaf {
                let (a, b) = (bounded(node + 1), bounded(second as usize));
                waiting.extend(if (a.1 >= b.1) == (extreme == Extreme::Highest) { [b, a] } else { [a, b] });
            }
        }
        visits * (16 + 2 * self.width() as u64)
    }

    fn width(&self) -> usize {
        self.axes.columns.len() + 2
    }

    /// A corner of the box bounds a small cosine well, and the distance to the box one near 1.
    #[inline]
    fn bound(&self, query: &Point, node: usize, extreme: Extreme) -> f64 {
        const ROUNDING: f64 = 1e-12;
        let width = self.width();
        let (directions, [shortest, longest]) =
            (&self.boxes[node * width..][..width - 1], self.boxes[node * width + width - 1]);
        let (mut corner, mut square) = (0.0, 0.0);
        let larger = |a: f64, b: f64| if a > b { a } else { b };
        if extreme == Extreme::Highest {
            for (&own, &[low, high]) in query.iter().zip(directions) {
                corner += own * high;
                square += (larger(low, own) - own + larger(own, high) - high).powi(2);
            }
            return query[width - 1] * longest * corner.min(1.0 - square / 2.0) + ROUNDING;
        }
        for (&own, &[low, high]) in query.iter().zip(directions) {
            corner += own * low;
            square += larger(own - low, high - own).powi(2);
        }
        // The rests need not have any column in common.
        let (rest, [low, high]) = (query[width - 2], directions[width - 2]);
        query[width - 1] * shortest * larger(corner - rest * low, 1.0 - square / 2.0 - rest * high) - ROUNDING
    }

    fn split(&mut self, points: &[f64], order: &mut [u32], start: u32) {
        let (width, node) = (self.width(), self.nodes.len());
        let point = |number: u32| &points[number as usize * width..][..width];
        self.nodes.push(Node { places: start..start + order.len() as u32, second: 0 });
        self.boxes.resize((node + 1) * width, [f64::MAX, 0.0]);
        let sides = &mut self.boxes[node * width..];
        for &number in order.iter() {
            for (side, &value) in sides.iter_mut().zip(point(number)) {
                *side = [side[0].min(value), side[1].max(value)];
            }
        }
        if order.len() <= LEAF {
            return order.sort_unstable();
        }
        let spread = |axis: usize| sides[axis][1] - sides[axis][0];
        let axis = (0..width).max_by(|&a, &b| spread(a).total_cmp(&spread(b))).unwrap_or(0);
        // A cut through the middle keeps boxes stout, and the clamp keeps the tree shallow.
        let middle = sides[axis][0].midpoint(sides[axis][1]);
        let below = order.iter().filter(|&&number| point(number)[axis] < middle).count();
        let cut = below.clamp(order.len() / 4, order.len() - order.len() / 4);
        order.select_nth_unstable_by_key(cut, |&number| (point(number)[axis].to_bits(), number));
        let (first, second) = order.split_at_mut(cut);
        self.split(points, first, start);
        self.nodes[node].second = self.nodes.len() as u32;
        self.split(points, second, start + cut as u32);
    }
}
