"""Single linkage on cosine similarity, with SciPy and sparse_dot_topn."""

import numpy as np
import polars as pl
import scipy.sparse as sp
from sparse_dot_topn import sp_matmul_topn

from defaults import THRESHOLD

SLACK = 1e-9  # keeps a similarity that equals the threshold from rounding below it
NEIGHBOURS = 100  # for each row in sparse_dot_topn, which has no room for all of them


def members(cells: pl.DataFrame) -> pl.DataFrame:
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
