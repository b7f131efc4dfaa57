"""The benchmark's jobs in DuckDB, Polars, ClickHouse and Spark.

    peers.py ENGINE JOB OUTPUT INPUT...

writes tab-separated rows to OUTPUT and prints the seconds that it took, without Python's
start-up and imports. The engine spark runs the job twice and prints both times, and spark-cold
runs it once. DuckDB's jobs copy-users and copy-transactions write that table in the format of
OUTPUT's extension.
"""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import PurePath
from typing import Any, Literal

from questions import H2O_TABLES, LARGEST_TWO, QUESTIONS, TABLES

SIZES = [f"size{i}" for i in range(13)]


@dataclass
class Table:
    """A file and its declared columns, each "int", "float" or "text"."""

    path: str
    columns: dict[str, str]
    separator: str = "\t"
    quote: str = ""
    header: bool = False

    def __post_init__(self) -> None:
        if self.path.endswith(".csv"):
            self.separator, self.quote = ",", '"'

    def schema(self, integer: str, text: str) -> str:
        types = {"int": integer, "float": "DOUBLE", "text": text}
        return ", ".join(f"{name} {types[kind]}" for name, kind in self.columns.items())


def tables(job: str, paths: list[str]) -> dict[str, Table]:
    if job.startswith(("locations", "copy-")):
        key = "text" if job == "locations-text" else "int"
        users = {"id": key, "email": "text", "language": "text", "location": "text"}
        sales = {"id": "int", "product": key, "buyer": key, "amount": "int", "item": "text"}
        return {"users": Table(paths[0], users), "sales": Table(paths[1], sales)}
    if job in QUESTIONS:
        named = {PurePath(path).stem: path for path in paths}
        return {name: Table(path, TABLES[name], header=name in H2O_TABLES) for name, path in named.items()}
    if job == "sizes":
        texts = ["country" if i == 3 else f"field{i}" for i in range(11)]
        columns = dict.fromkeys(texts, "text") | dict.fromkeys(SIZES, "int")
        return {"orders": Table(paths[0], columns)}
    return {"lines": Table(paths[0], {"line": "text"}, separator="\x01")}


def query(job: str, sources: dict[str, str], words: str = "") -> str:
    """The job in SQL. `words` is the dialect's way to make a row of each word in a line."""
    sums = ", ".join(f"sum({size})" for size in SIZES)
    return {
        "locations": "SELECT s.product, count(DISTINCT u.location) FROM {sales} AS s"
        " LEFT JOIN {users} AS u ON s.buyer = u.id GROUP BY s.product",
        "sizes": "SELECT country, {sums} FROM {orders} GROUP BY country",
        "wordcount": "SELECT word, count(*) FROM (SELECT {words} AS word FROM {lines}) GROUP BY word",
        "sort": "SELECT line FROM {lines} ORDER BY line",
        **QUESTIONS,
    }["locations" if job == "locations-text" else job].format(sums=sums, words=words, **sources)


@contextmanager
def timed() -> Iterator[None]:
    start = time.perf_counter()
    yield
    print(time.perf_counter() - start)


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def run_duckdb(job: str, inputs: dict[str, Table], output: str, **settings: str) -> None:
    import duckdb

    def source(table: Table) -> str:
        types = {"int": "INTEGER", "float": "DOUBLE", "text": "VARCHAR"}
        columns = {name: types[kind] for name, kind in table.columns.items()}
        if table.path.endswith(".parquet"):
            return f"read_parquet({literal(table.path)})"
        if table.path.endswith(".jsonl"):
            return f"read_ndjson({literal(table.path)}, columns={columns})"
        return (
            f"read_csv({literal(table.path)}, delim='{table.separator}', quote='{table.quote}',"
            f" escape='{table.quote}', header={table.header}, auto_detect=false, columns={columns})"
        )

    sources = {name: source(table) for name, table in inputs.items()}
    if job.startswith("copy-"):
        rows = sources["users" if job == "copy-users" else "sales"]
        duckdb.execute(f"COPY (FROM {rows}) TO {literal(output)}")
        return
    sql = query(job, sources, words="unnest(string_split(line, ' '))")
    with timed():
        db = duckdb.connect(config={"preserve_insertion_order": False, **settings})
        db.execute("SET enable_progress_bar = false")
        db.execute(f"SET temp_directory = {literal(output + '.spill')}")
        db.execute(f"COPY ({sql}) TO {literal(output)} (FORMAT csv, HEADER false, SEP '\t', QUOTE '')")


def run_clickhouse(job: str, inputs: dict[str, Table], output: str) -> None:
    import chdb

    def source(table: Table) -> str:
        layout = "TabSeparatedRaw" if table.separator == "\t" else "LineAsString"
        return f"file({literal(table.path)}, {layout}, '{table.schema('Int32', 'String')}')"

    sources = {name: source(table) for name, table in inputs.items()}
    sql = query(job, sources, words="arrayJoin(splitByChar(' ', line))")
    with timed():
        chdb.query(f"INSERT INTO FUNCTION file({literal(output)}, TabSeparatedRaw) {sql} SETTINGS join_use_nulls = 1")


def run_polars(engine: Literal["streaming", "in-memory"], job: str, inputs: dict[str, Table], output: str) -> None:
    import polars as pl

    def scan(name: str) -> Any:
        table, types = inputs[name], {"int": pl.Int32, "float": pl.Float64, "text": pl.String}
        schema = {name: types[kind] for name, kind in table.columns.items()}
        if table.path.endswith(".parquet"):
            return pl.scan_parquet(table.path)
        if table.path.endswith(".jsonl"):
            return pl.scan_ndjson(table.path, schema=schema)
        return pl.scan_csv(
            table.path,
            separator=table.separator,
            quote_char=table.quote or None,
            has_header=table.header,
            schema=schema,
        )

    with timed():
        if job in LARGEST_TWO:
            name, key, value = LARGEST_TWO[job]
            rows = scan(name).group_by(key).agg(pl.col(value).top_k(2)).explode(value)
        elif job in QUESTIONS:
            frames = pl.SQLContext({name: scan(name) for name in inputs})
            rows = frames.execute(query(job, {name: name for name in inputs}))
        elif job == "sizes":
            rows = scan("orders").group_by("country").agg(pl.col(SIZES).sum())
        elif job == "wordcount":
            words = scan("lines").select(pl.col("line").str.split(" ")).explode("line")
            rows = words.group_by("line").len()
        elif job == "sort":
            rows = scan("lines").sort("line")
        else:
            joined = scan("sales").join(scan("users"), left_on="buyer", right_on="id", how="left")
            rows = joined.group_by("product").agg(pl.col("location").drop_nulls().n_unique())
        rows.sink_csv(output, separator="\t", include_header=False, quote_style="never", engine=engine)


def run_spark(runs: int, job: str, inputs: dict[str, Table], output: str) -> None:
    from pyspark.sql import SparkSession

    def run() -> Any:
        spark = (
            SparkSession.builder.master("local[*]")
            .config("spark.driver.memory", "4g")
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.driver.bindAddress", "127.0.0.1")
            .config("spark.ui.enabled", "false")
            .config("spark.sql.shuffle.partitions", 2 * (os.cpu_count() or 1))
            .config("spark.sql.autoBroadcastJoinThreshold", "64m")
            .getOrCreate()
        )
        for name, table in inputs.items():
            rows = spark.read.csv(table.path, table.schema("INT", "STRING"), sep=table.separator)
            rows.createOrReplaceTempView(name)
        result = spark.sql(query(job, {name: name for name in inputs}))
        result.write.csv(output, sep="\t", mode="overwrite")
        return spark

    for _ in range(runs):
        with timed():
            spark = run()

    # The JVM's memory counts as this process's only once it has been waited for.
    jvm = spark.sparkContext._gateway.proc
    spark.stop()
    jvm.communicate()


ENGINES: dict[str, Callable[[str, dict[str, Table], str], None]] = {
    "duckdb": run_duckdb,
    "duckdb-in-1gib": partial(run_duckdb, memory_limit="1GiB"),
    "clickhouse": run_clickhouse,
    "polars-streaming": partial(run_polars, "streaming"),
    "polars-in-memory": partial(run_polars, "in-memory"),
    "spark": partial(run_spark, 2),
    "spark-cold": partial(run_spark, 1),
}


def main() -> None:
    engine, job, output, *paths = sys.argv[1:]
    ENGINES[engine](job, tables(job, paths), output)


if __name__ == "__main__":
    main()
