//! The records that `seq-cluster` writes, other than sequences.

use seqgram::Result;
use seqgram::cluster::{Level, Member, Merge, Shared, Vectors, for_each_pair};
use seqgram::fraction::Fraction;
use seqgram::matrix::Matrix;
use seqgram::record::Value::{self, Count, Decimal, Text};
use seqgram::record::{Format, Layout, write_records};
use seqgram::stream::parallel::write_each;

const DECIMALS: usize = 6;

pub fn members(matrix: &Matrix, members: &[Member], format: Format, threads: usize) -> Result<()> {
    let name = |symbol| Text(matrix.alphabet().get(symbol));
    let layout = Layout::new(format, &["symbol", "cluster", "count"])?;
    layout.to_stdout(|output| {
        write_each(members, threads, output, |member, out| {
            layout.write(&[name(member.symbol), name(member.cluster), Count(member.count)], out)
        })
    })
}

pub fn merges(matrix: &Matrix, merges: &[Merge], format: Format) -> Result<()> {
    let name = |symbol| Text(matrix.alphabet().get(symbol));
    write_records(format, &["cluster", "absorbed", "similarity", "size"], |out| {
        merges.iter().try_for_each(|&Merge { cluster, absorbed, similarity, size }| {
            out.write(&[name(cluster), name(absorbed), Decimal(similarity, DECIMALS), Count(size.into())])
        })
    })
}

pub fn pairs(matrix: &Matrix, vectors: &Vectors, threshold: Fraction, format: Format) -> Result<()> {
    let names: Vec<&str> = matrix.rows().map(|row| matrix.alphabet().get(row[0].symbol)).collect();
    write_records(format, &["symbol", "other", "similarity"], |out| {
        for_each_pair(vectors, threshold, |a, b, similarity| {
            out.write(&[Text(names[a as usize]), Text(names[b as usize]), Decimal(similarity, DECIMALS)])
        })
    })
}

pub fn shared_contexts(matrix: &Matrix, contexts: &[Shared], format: Format) -> Result<()> {
    write_records(format, &["cluster", "size", "side", "left", "right", "members", "count"], |out| {
        contexts.iter().try_for_each(|shared| {
            let side = match shared.context {
                [_, None] => "left",
                [None, _] => "right",
                _ => "both",
            };
            let [left, right] =
                shared.context.map(|side| Value::from(side.and_then(|id| matrix.neighbour(id))));
            let (cluster, size) = (Text(matrix.alphabet().get(shared.cluster)), Count(shared.size as u64));
            out.write(&[
                cluster,
                size,
                Text(side),
                left,
                right,
                Count(shared.members as u64),
                Count(shared.count),
            ])
        })
    })
}

pub fn levels(levels: &[Level], format: Format) -> Result<()> {
    const THRESHOLD_DECIMALS: usize = 12;
    write_records(format, &["threshold", "clusters", "largest", "singletons"], |out| {
        levels.iter().try_for_each(|&Level { threshold, clusters, largest, singletons }| {
            let threshold = Decimal(threshold, THRESHOLD_DECIMALS);
            out.write(&[threshold, Count(clusters as u64), Count(largest.into()), Count(singletons as u64)])
        })
    })
}
