//! Saved members, as a look-up from symbol to cluster.

use std::path::PathBuf;

use super::{Kind, ReadOptions, Reader};
use crate::error::{Error, Result, excerpt};
use crate::symbol::{Alphabet, SymbolId};

pub struct Members {
    symbols: Alphabet,
    clusters: Alphabet,
    cluster_of: Vec<SymbolId>,
}

impl Members {
    pub fn read(paths: &[PathBuf]) -> Result<Self> {
        let (mut symbols, mut clusters, mut cluster_of) =
            (Alphabet::default(), Alphabet::default(), Vec::new());
        Reader::open(paths, ReadOptions::default())?.each_record(Kind::Member, |member| {
            let name = member.symbol("symbol")?;
            let cluster = clusters.intern(&member.symbol("cluster")?);
            match cluster_of.get(symbols.intern(&name) as usize) {
                None => cluster_of.push(cluster),
                Some(&earlier) if earlier == cluster => {}
                Some(_) => {
                    return Err(Error::new(format_args!("{} is in two clusters; keep one", excerpt(&name))));
                }
            }
            Ok(())
        })?;
        Ok(Self { symbols, clusters, cluster_of })
    }

    /// A symbol that is not listed is its own cluster.
    #[inline]
    pub fn cluster<'a>(&'a self, symbol: &'a str) -> &'a str {
        self.symbols.id(symbol).map_or(symbol, |id| self.clusters.get(self.cluster_of[id as usize]))
    }
}
