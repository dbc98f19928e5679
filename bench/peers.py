"""What a user would write instead of the tools. Each job writes the records that the tools write.

Usage: peers.py polars|duckdb JOB FILE >OUT
"""

import sys
from typing import TYPE_CHECKING

# Each engine is imported where it is used, so that neither pays for loading the other.
if TYPE_CHECKING:
    import polars as pl

LENGTH, THRESHOLD, MIN_OCCURRENCES, MIN_SIZE = 5, 0.5, 2, 2
SLACK = 1e-9  # keeps a similarity that equals the threshold from rounding below it
NEIGHBOURS = 100  # for each row in sparse_dot_topn, which has no room for all of them


def members(cells: "pl.DataFrame") -> "pl.DataFrame":
    import numpy as np
    import polars as pl
    import scipy.sparse as sp
    from sparse_dot_topn import sp_matmul_topn

    rows = cells.group_by("symbol").agg(pl.col("count").sum()).with_row_index("row")
    columns = cells.select("left", "right").unique().with_row_index("column")
    cells = cells.join(rows.drop("count"), on="symbol").join(columns, on=["left", "right"], nulls_equal=True)
    x = sp.csr_matrix((cells["count"].to_numpy().astype(float), (cells["row"].to_numpy(), cells["column"].to_numpy())))
    x = sp.diags(1 / np.sqrt(x.multiply(x).sum(axis=1).A1)) @ x
    x = x[:, np.flatnonzero(x.getnnz(axis=0) > 1)].tocsr()
    links = sp_matmul_topn(x, x.T.tocsr(), top_n=NEIGHBOURS, threshold=THRESHOLD - SLACK, n_threads=-1)
    name = pl.col("symbol").sort_by("count", "symbol", descending=[True, False]).first()
    labelled = rows.with_columns(label=sp.csgraph.connected_components(links, directed=False)[1])
    return labelled.select("symbol", name.over("label").alias("cluster"), "count")


def with_duckdb(job: str, path: str) -> None:
    import duckdb

    source = "read_json($path, format='newline_delimited', records=false, columns={s: 'VARCHAR[]'})"
    contexts = f"""SELECT unnest(s) AS symbol, unnest(list_prepend(NULL, s[:-2])) AS "left",
        unnest(s[2:]) AS "right" FROM {source} WHERE len(s) > 0"""
    matrix = f"""SELECT * FROM (SELECT *, count(*) AS count FROM ({contexts}) GROUP BY ALL)
        QUALIFY sum(count) OVER (PARTITION BY symbol) >= {MIN_OCCURRENCES}"""
    queries = {
        "contexts": contexts,
        "matrix": f"{matrix} ORDER BY 1, 2 NULLS FIRST, 3 NULLS FIRST",
        "import": 'SELECT "case" AS id, list(activity ORDER BY timestamp) AS seq FROM read_csv($path) GROUP BY 1',
    }
    duckdb.execute("SET enable_progress_bar = false")
    if job == "cluster":
        cells = duckdb.sql(matrix, params={"path": path})
        assert cells is not None
        members(cells.pl()).write_ndjson(sys.stdout.buffer)
    else:
        duckdb.execute(f"COPY ({queries[job]}) TO '/dev/stdout' (FORMAT json)", {"path": path})


def fragments(source: "pl.LazyFrame") -> "pl.LazyFrame":
    """Gathers from one flat column: slicing each exploded list is quadratic in its length."""
    import polars as pl

    table, size, k, n = source.collect(), pl.col("seq").list.len().cast(pl.Int64), pl.col("k"), pl.col("n")
    flat = pl.lit(table.filter(size > 0)["seq"].explode())
    spans = table.select("id", n=size, at=size.cum_sum() - size).lazy()
    spans = spans.with_columns(k=pl.int_ranges(pl.when(n <= LENGTH).then(1).otherwise(n + LENGTH + 1))).explode("k")
    start = pl.when(k < LENGTH).then(0).when(k < 2 * LENGTH).then(n - (k - LENGTH + 1)).otherwise(k - 2 * LENGTH)
    length = pl.when(n <= LENGTH).then(n).when(k < 2 * LENGTH).then(k % LENGTH + 1).otherwise(LENGTH)
    columns = [flat.gather((pl.col("at") + step).clip(0, flat.len() - 1)) for step in range(LENGTH)]
    return spans.select("id", at=pl.col("at") + start, n=length).select("id", seq=pl.concat_list(columns).list.head(n))


def with_polars(job: str, path: str) -> None:
    import polars as pl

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
    {"polars": with_polars, "duckdb": with_duckdb}[sys.argv[1]](sys.argv[2], sys.argv[3])
