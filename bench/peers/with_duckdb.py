"""Writes the records that the tools write, with DuckDB: with_duckdb.py JOB FILE"""

import sys

import duckdb

from defaults import MIN_OCCURRENCES

SOURCE = "read_json($path, format='newline_delimited', records=false, columns={s: 'VARCHAR[]'})"
CONTEXTS = f"""SELECT unnest(s) AS symbol, unnest(list_prepend(NULL, s[:-2])) AS "left",
    unnest(s[2:]) AS "right" FROM {SOURCE} WHERE len(s) > 0"""
MATRIX = f"""SELECT * FROM (SELECT *, count(*) AS count FROM ({CONTEXTS}) GROUP BY ALL)
    QUALIFY sum(count) OVER (PARTITION BY symbol) >= {MIN_OCCURRENCES}"""
# A fragment of up to five symbols is five columns, padded with NULL. Slicing a list once for each window would be
# quadratic in its length. The last query puts the columns back into a list.
COUNT = f"""WITH sequences AS (SELECT row_number() OVER () AS source, s FROM {SOURCE}),
    long AS (SELECT *, s[:5] AS head, s[-5:] AS tail FROM sequences WHERE len(s) > 5),
    fragments(source, a, b, c, d, e) AS (
        SELECT source, s[1], s[2], s[3], s[4], s[5] FROM sequences WHERE len(s) <= 5
        UNION ALL SELECT source, unnest(s[:-5]), unnest(s[2:-4]), unnest(s[3:-3]), unnest(s[4:-2]), unnest(s[5:])
            FROM long
        UNION ALL SELECT source, unnest(tail), unnest(tail[2:]), unnest(tail[3:]), unnest(tail[4:]), unnest(tail[5:])
            FROM long
        UNION ALL SELECT source, head[1], if(k > 1, head[2], NULL), if(k > 2, head[3], NULL),
            if(k > 3, head[4], NULL), if(k > 4, head[5], NULL) FROM long, range(1, 6) AS lengths(k)),
    counted AS (SELECT a, b, c, d, e, count(*) AS count, count(DISTINCT source) AS support FROM fragments GROUP BY ALL)
    SELECT row_number() OVER () AS id, [x FOR x IN [a, b, c, d, e] IF x IS NOT NULL] AS seq, count, support
    FROM (FROM counted ORDER BY count DESC, a NULLS FIRST, b NULLS FIRST, c NULLS FIRST, d NULLS FIRST, e NULLS FIRST)
"""
QUERIES = {
    "contexts": CONTEXTS,
    "count": COUNT,
    "matrix": f"{MATRIX} ORDER BY 1, 2 NULLS FIRST, 3 NULLS FIRST",
    "import": 'SELECT "case" AS id, list(activity ORDER BY timestamp) AS seq FROM read_csv($path) GROUP BY 1',
}


def main(job: str, path: str) -> None:
    duckdb.execute("SET enable_progress_bar = false")
    if job == "cluster":
        import linkage  # here, so that the other jobs do not pay for loading SciPy and Polars

        cells = duckdb.sql(MATRIX, params={"path": path})
        assert cells is not None
        linkage.members(cells.pl()).write_ndjson(sys.stdout.buffer)
    else:
        duckdb.execute(f"COPY ({QUERIES[job]}) TO '/dev/stdout' (FORMAT json)", {"path": path})


if __name__ == "__main__":
    main(*sys.argv[1:])
