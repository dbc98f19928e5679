//! Which method the flags ask for.

use seqgram::cli::Args;
use seqgram::cluster::{
    self, Contexts, Linkage, Measure, Member, Merge, Method, Shared, Tree, Vectors, Weight,
};
use seqgram::fraction::Fraction;
use seqgram::matrix::Matrix;
use seqgram::{Error, Result};

use crate::{CLUSTERS, CONTEXTS, LINKAGE, METHOD, PAIRS, SWEEP, THRESHOLD, TREE, WEIGHT};

const CONTEXTS_EXPLAINED: usize = 5;

pub struct Plan {
    measure: Measure,
    linkage: Linkage,
    pub threshold: Fraction,
    clusters: Option<usize>,
    /// Whether those are the classes of a bigram model, and not a cut through a tree.
    wants_classes: bool,
}

impl Plan {
    pub fn new(args: &Args) -> Result<Self> {
        for flag in [THRESHOLD, PAIRS, SWEEP] {
            args.at_most_one_of(&[CLUSTERS, flag])?;
        }
        let clusters = args.positive(&CLUSTERS)?;
        let wants_classes = clusters.is_some() && !args.has(&LINKAGE);
        if let Some(flag) =
            [METHOD, CONTEXTS, WEIGHT, TREE].iter().find(|flag| wants_classes && args.has(flag))
        {
            return Err(Error::new(format_args!(
                "{flag} needs similarities, which {CLUSTERS} alone does not use; leave it out, or add {LINKAGE} average"
            )));
        }

        let measure = Measure {
            method: args.get(&METHOD)?,
            contexts: args.get(&CONTEXTS)?,
            weight: args.get(&WEIGHT)?,
        };
        if measure.method == Method::Jaccard && measure.weight == Weight::Sqrt {
            return Err(Error::new(format_args!(
                "{METHOD} jaccard ignores counts, so {WEIGHT} sqrt would change nothing; leave one out"
            )));
        }
        let linkage = args.get(&LINKAGE)?;
        if args.has(&PAIRS) && linkage != Linkage::Single {
            return Err(Error::new(format_args!("{PAIRS} lists symbols, not clusters; leave out {LINKAGE}")));
        }
        let threshold = match clusters {
            Some(_) => "0".parse().map_err(Error::new)?,
            None if args.has(&SWEEP) && !args.has(&THRESHOLD) => "0.1".parse().map_err(Error::new)?,
            None => args.get(&THRESHOLD)?,
        };
        Ok(Self { measure, linkage, threshold, clusters, wants_classes })
    }

    pub fn vectors(&self, matrix: &Matrix) -> Result<Vectors> {
        Vectors::new(matrix, self.measure)
    }

    pub fn tree(&self, matrix: &Matrix) -> Result<Tree> {
        let mut tree = Tree::new(&self.vectors(matrix)?, self.linkage, self.threshold);
        tree.stop_at(self.clusters.unwrap_or(1));
        Ok(tree)
    }

    pub fn merges(&self, matrix: &Matrix) -> Result<Vec<Merge>> {
        Ok(self.tree(matrix)?.merges(matrix))
    }

    pub fn members(&self, matrix: &Matrix) -> Result<Vec<Member>> {
        let labels = match self.clusters {
            Some(classes) if self.wants_classes => cluster::classes(matrix, classes)?,
            Some(_) => self.tree(matrix)?.clusters(),
            None => cluster::link(&self.vectors(matrix)?, self.linkage, self.threshold),
        };
        Ok(cluster::members(matrix, &labels))
    }

    pub fn shared_contexts(&self, matrix: &Matrix) -> Result<Vec<Shared>> {
        let contexts = if self.wants_classes { Contexts::Sides } else { self.measure.contexts };
        Ok(cluster::shared_contexts(matrix, &self.members(matrix)?, contexts, CONTEXTS_EXPLAINED))
    }
}
