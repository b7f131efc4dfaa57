"""What is asked of the events data and of the H2O db-benchmark's tables, in SQL."""

EVENTS = {
    "id": "int",
    "region": "text",
    "device": "int",
    "page": "text",
    "account": "text",
    "search": "text",
    "clicks": "int",
    "price": "float",
}
ACCOUNTS = {"account": "text", "name": "text", "age": "int"}


def columns(*, ints: str, texts: str, floats: str) -> dict[str, str]:
    """An H2O table, whose columns are in the order of their names."""
    kinds = {"int": ints, "text": texts, "float": floats}
    return dict(sorted((name, kind) for kind, names in kinds.items() for name in names.split()))


H2O_TABLES = {
    "groups": columns(ints="id4 id5 id6 v1 v2", texts="id1 id2 id3", floats="v3"),
    "x": columns(ints="id1 id2 id3", texts="id4 id5 id6", floats="v1"),
    "small": columns(ints="id1", texts="id4", floats="v2"),
    "medium": columns(ints="id1 id2", texts="id4 id5", floats="v2"),
    "big": columns(ints="id1 id2 id3", texts="id4 id5 id6", floats="v2"),
}
# By the names of their files.
TABLES = {"events": EVENTS, "accounts": ACCOUNTS, **H2O_TABLES}


def total_by(keys: str) -> str:
    return f"SELECT {keys}, count(*) AS n, sum(clicks) AS total FROM {{events}} GROUP BY {keys}"


def group_by(keys: str, *values: str) -> str:
    named = ", ".join(f"{value} AS value{i}" for i, value in enumerate(values))
    return f"SELECT {keys}, {named} FROM {{groups}} GROUP BY {keys}"


def whole(number: str) -> str:
    return f"CAST(round({number}) AS BIGINT)"


def mean(column: str) -> str:
    """In thousandths. A mean can be exactly half-way between two, where the order of a float sum would decide.

    The nudge is far more than that error, and less than the gap to any other mean of up to 500 six-decimal values.
    """
    return whole(f"avg({column}) * 1000 + 1e-6")


def join(kind: str, right: str, key: str) -> str:
    kept = [f"l.{name}" for name in TABLES["x"]]
    kept += [f"r.{name} AS right_{name}" for name in TABLES[right] if name != key]
    return f"SELECT {', '.join(kept)} FROM {{x}} AS l {kind} JOIN {{{right}}} AS r ON l.{key} = r.{key}"


QUESTIONS = {
    "group-10": total_by("region"),
    "group-pair": total_by("region, device"),
    "group-search": total_by("search"),
    "group-uuid": total_by("account"),
    "group-rows": total_by("page, device, id"),
    "group-skew": f"SELECT page, max(clicks) AS most, {whole('sum(price) * 100')} AS cents"
    " FROM {events} GROUP BY page",
    "filter": "SELECT id, account, search FROM {events} WHERE clicks > 12 AND search LIKE '%ж%'",
    "top-per-group": "SELECT page, id FROM (SELECT page, id, row_number() OVER"
    " (PARTITION BY page ORDER BY id DESC) AS place FROM {events}) AS ranked WHERE place <= 2",
    "top": "SELECT id, account FROM {events} ORDER BY price DESC, id LIMIT 100",
    "order": "SELECT region, clicks, id, search FROM {events} ORDER BY region, clicks DESC, id",
    "join": "SELECT id, page, clicks, name, age FROM {events} AS e JOIN {accounts} AS a ON e.account = a.account",
    "typed": "SELECT id, substr(page, 7) AS item, device * 3 + clicks AS score FROM {events}",
    "sum-id1": group_by("id1", "sum(v1)"),
    "sum-id1-id2": group_by("id1, id2", "sum(v1)"),
    "mean-id3": group_by("id3", "sum(v1)", mean("v3")),
    "means-id4": group_by("id4", mean("v1"), mean("v2"), mean("v3")),
    "sums-id6": group_by("id6", "sum(v1)", "sum(v2)", whole("sum(v3) * 1000000")),
    "range-id3": group_by("id3", "max(v1) - min(v2)"),
    "top-id6": group_by("id6", "unnest(max(v3, 2))"),  # DuckDB's dialect
    "sum-all-keys": group_by("id1, id2, id3, id4, id5, id6", "sum(v3)", "count(*)"),
    "join-small": join("INNER", "small", "id1"),
    "join-medium-left": join("LEFT", "medium", "id2"),
    "join-medium-text": join("INNER", "medium", "id5"),
    "join-big": join("INNER", "big", "id3"),
}

# The table, key and value of the questions that Polars answers with its own top_k.
LARGEST_TWO = {"top-per-group": ("events", "page", "id"), "top-id6": ("groups", "id6", "v3")}
