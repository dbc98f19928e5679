"""Writes the records that the tools write, with Polars: with_polars.py JOB FILE"""

import sys

import polars as pl

from defaults import LENGTH, MIN_OCCURRENCES, MIN_SIZE


def fragments(source: pl.LazyFrame) -> pl.LazyFrame:
    """Gathers from one flat column: slicing each exploded list is quadratic in its length."""
    table, size, k, n = source.collect(), pl.col("seq").list.len().cast(pl.Int64), pl.col("k"), pl.col("n")
    flat = pl.lit(table.filter(size > 0)["seq"].explode())
    spans = table.select("id", n=size, at=size.cum_sum() - size).lazy()
    spans = spans.with_columns(k=pl.int_ranges(pl.when(n <= LENGTH).then(1).otherwise(n + LENGTH + 1))).explode("k")
    start = pl.when(k < LENGTH).then(0).when(k < 2 * LENGTH).then(n - (k - LENGTH + 1)).otherwise(k - 2 * LENGTH)
    length = pl.when(n <= LENGTH).then(n).when(k < 2 * LENGTH).then(k % LENGTH + 1).otherwise(LENGTH)
    columns = [flat.gather((pl.col("at") + step).clip(0, flat.len() - 1)) for step in range(LENGTH)]
    return spans.select("id", at=pl.col("at") + start, n=length).select("id", seq=pl.concat_list(columns).list.head(n))


def members(cells: pl.DataFrame) -> pl.DataFrame:
    import linkage  # here, so that the other jobs do not pay for loading SciPy

    return linkage.members(cells)


def main(job: str, path: str) -> None:
    seq, first = pl.col("seq"), pl.col("seq").list.first()
    lines = pl.scan_csv(path, has_header=False, separator="\x01", quote_char=None, schema={"seq": pl.String})
    source = lines.select(seq.str.json_decode(pl.List(pl.String))).with_row_index("id", 1)

    def contexts(frame: pl.LazyFrame) -> pl.LazyFrame:
        flat = frame.filter(seq.list.len() > 0).select(symbol=seq).with_row_index("i").explode("symbol")
        left, right = (pl.when(pl.col("i").shift(by) == pl.col("i")).then(pl.col("symbol").shift(by)) for by in (1, -1))
        return flat.select("symbol", left=left, right=right)

    def cells(frame: pl.LazyFrame) -> pl.LazyFrame:
        return contexts(frame).group_by("symbol", "left", "right").len("count")

    def matrix() -> pl.LazyFrame:
        return cells(source).filter(pl.col("count").sum().over("symbol") >= MIN_OCCURRENCES)

    def split(frame: pl.LazyFrame, key: pl.Expr) -> pl.LazyFrame:
        size = pl.col("size")
        group = pl.when(key.is_null()).then(pl.lit("__empty__")).when(size < MIN_SIZE).then(pl.lit("__rest__"))
        grouped = frame.with_columns(size=pl.len().over(key)).with_columns(group=group.otherwise(key))
        return grouped.sort(key.is_null(), size, "group", descending=[False, True, False], maintain_order=True).drop(
            "size"
        )

    def pipeline() -> pl.LazyFrame:
        cut = fragments(source).with_columns(symbol=first).collect().lazy()
        names = members(cells(cut).join(cut.select("symbol").unique(), on="symbol").collect()).drop("count")
        return split(
            cut.join(names.lazy(), on="symbol", how="left", maintain_order="left").drop("symbol"), pl.col("cluster")
        )

    def cases() -> pl.LazyFrame:
        events = pl.scan_csv(path, schema={"case": pl.String, "activity": pl.String, "timestamp": pl.Datetime})
        return events.group_by(id="case").agg(seq=pl.col("activity").sort_by("timestamp"))

    jobs = {
        "decompose": lambda: fragments(source),
        "contexts": lambda: contexts(source),
        "matrix": lambda: matrix().sort("symbol", "left", "right"),
        "cluster": lambda: members(matrix().collect()).lazy(),
        "split": lambda: split(source, first),
        "pipeline": pipeline,
        "import": cases,
    }
    jobs[job]().sink_ndjson(sys.stdout.buffer)


if __name__ == "__main__":
    main(*sys.argv[1:])
