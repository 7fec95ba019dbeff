"""Real databases that hold a Polars frame and run a query. check_sql.sh starts the two servers."""

import datetime as dt
import os
import sqlite3
from zoneinfo import ZoneInfo

SOCKETS = os.environ.get("FASTML_SQL_SOCKETS")
ENGINES = ["postgresql", "mysql"] if SOCKETS else ["sqlite", "duckdb"]
ZONE = "America/St_Johns"

_COMMON = {"Boolean": "BOOLEAN", "Int64": "BIGINT", "Float64": "DOUBLE PRECISION", "Date": "DATE"}
_STANDARD = {"Float32": "REAL", "Datetime": "TIMESTAMP", "zoned": "TIMESTAMPTZ", "Time": "TIME"}
_TYPES = {
    "sqlite": _COMMON | _STANDARD | {"String": "TEXT", "Duration": "REAL"},
    "duckdb": _COMMON | _STANDARD | {"String": "TEXT", "Duration": "INTERVAL"},
    "postgresql": _COMMON | _STANDARD | {"String": "TEXT", "Duration": "INTERVAL"},
    "mysql": _COMMON
    | {"Float32": "FLOAT", "Datetime": "DATETIME(6)", "zoned": "TIMESTAMP(6) NULL"}
    | {"Time": "TIME(6)", "String": "TEXT", "Duration": "DOUBLE"},
}
# Text that ignores case, as MySQL's does by default.
LOOSE_TEXT = {
    "sqlite": "TEXT COLLATE NOCASE",
    "duckdb": "TEXT COLLATE NOCASE",
    "postgresql": "TEXT COLLATE loose",
    "mysql": "TEXT",
}


class Database:
    """Its session is not in UTC."""

    def __init__(self, engine):
        self.engine = engine
        if engine == "sqlite":
            self.connection, self.Error = sqlite3.connect(":memory:"), sqlite3.Error
            self.run("ATTACH ':memory:' AS sales")
        elif engine == "duckdb":
            import duckdb

            self.connection, self.Error = duckdb.connect(config={"threads": 1}), duckdb.Error
            self.run(f"SET TimeZone = '{ZONE}'; CREATE SCHEMA sales")
        elif engine == "postgresql":
            import psycopg

            self.connection = psycopg.connect(host=SOCKETS, user="postgres", autocommit=True)
            self.Error = psycopg.Error
            self.run(f"SET TimeZone = '{ZONE}'; CREATE SCHEMA IF NOT EXISTS sales")
            self.run(
                "CREATE COLLATION IF NOT EXISTS loose "
                "(provider = icu, locale = 'und-u-ks-level1', deterministic = false)"
            )
        else:
            import pymysql

            self.connection = pymysql.connect(unix_socket=f"{SOCKETS}/mariadb", autocommit=True)
            self.Error = pymysql.Error
            for name in ("sales", "main"):
                self.run(f"CREATE DATABASE IF NOT EXISTS {name} CHARACTER SET utf8mb4")
            self.run("USE main")
            self.run("SET time_zone = '-03:30'")

    def run(self, sql):
        cursor = self._cursor()
        cursor.execute(sql)
        self.names = [column[0] for column in cursor.description or ()]
        return list(cursor.fetchall()) if self.names else []

    def store(self, frame, table="t", **types):
        """`types` overrides the SQL types of some columns."""
        columns = []
        for name, dtype in frame.schema.items():
            kind = "zoned" if getattr(dtype, "time_zone", None) else str(dtype.base_type())
            columns.append(f"{self.quoted(name)} {types.get(name) or _TYPES[self.engine][kind]}")
        self.run(f"DROP TABLE IF EXISTS {table}")
        self.run(f"CREATE TABLE {table} ({', '.join(columns)})")
        if self.engine == "duckdb":
            self.connection.register("frame", frame.to_arrow())
            self.run(f"INSERT INTO {table} SELECT * FROM frame")
            return
        marks = ", ".join(["?" if self.engine == "sqlite" else "%s"] * frame.width)
        rows = [[self._cell(cell, i) for cell in row] for i, row in enumerate(frame.rows())]
        self._cursor().executemany(f"INSERT INTO {table} VALUES ({marks})", rows)

    def quoted(self, name):
        quote = "`" if self.engine == "mysql" else '"'
        return quote + name.replace(quote, 2 * quote) + quote

    def _cursor(self):
        return self.connection if self.engine == "duckdb" else self.connection.cursor()

    def _cell(self, cell, row):
        if self.engine == "postgresql":
            return cell
        if isinstance(cell, dt.timedelta):
            return cell.total_seconds()
        is_zoned = getattr(cell, "tzinfo", None)
        if self.engine == "mysql":
            session = dt.timezone(-dt.timedelta(hours=3.5))
            return cell.astimezone(session) if is_zoned else cell if cell == cell else None
        # SQLite holds times as text, which programs spell in several ways.
        if isinstance(cell, dt.datetime):
            cell = cell.astimezone([dt.UTC, ZoneInfo(ZONE)][row % 5 > 1]) if is_zoned else cell
            text = cell.isoformat(" T"[row % 2], ["auto", "microseconds"][row % 3 == 0])
            return text.replace("+00:00", "Z")
        return cell.isoformat() if isinstance(cell, dt.date | dt.time) else cell
