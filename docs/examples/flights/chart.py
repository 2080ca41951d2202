"""Adds the lake, a dataset and a chart to a running Superset, and prints the chart's address and figures."""

import json
import os
from datetime import datetime, timezone
from typing import Any

import requests

SUPERSET = f"http://127.0.0.1:{os.environ['SUPERSET_PORT']}"
LATE = {"expressionType": "SQL", "sqlExpression": "round(100.0 * sum(late) / sum(flights), 1)", "label": "late"}
MONTH = {"columnType": "BASE_AXIS", "expressionType": "SQL", "sqlExpression": "day", "label": "day", "timeGrain": "P1M"}

session = requests.Session()


def api(path: str, body: dict[str, Any] | None = None) -> Any:
    response = session.request("POST" if body else "GET", f"{SUPERSET}/api/v1/{path}", json=body)
    if not response.ok:
        raise SystemExit(f"{path}: {response.text}")
    return response.json()


login = {"username": "admin", "password": os.environ["SUPERSET_PASSWORD"], "provider": "db"}
session.headers["Authorization"] = "Bearer " + api("security/login", login)["access_token"]
session.headers["X-CSRFToken"] = api("security/csrf_token/")["result"]

lake = {
    "host": os.environ["PGHOST"],
    "port": int(os.environ["PGPORT"]),
    "database": os.environ["PGDATABASE"],
    "username": os.environ["PGUSER"],
    "password": os.environ["PGPASSWORD"],
}
connection = {"engine": "postgresql", "configuration_method": "dynamic_form", "parameters": lake}
database = api("database/", {"database_name": "Lakegate", **connection})["id"]
dataset = api("dataset/", {"database": database, "schema": "analytics", "table_name": "daily_delays"})["id"]

form = {
    "viz_type": "echarts_timeseries_line",
    "x_axis": "day",
    "time_grain_sqla": "P1M",
    "metrics": [LATE],
    "groupby": ["origin"],
}
query = {"columns": [MONTH, "origin"], "metrics": [LATE], "orderby": [[LATE, False]]}
chart = api(
    "chart/",
    {
        "slice_name": "Late departures, per cent",
        "viz_type": form["viz_type"],
        "datasource_type": "table",
        "datasource_id": dataset,
        "params": json.dumps(form),
        "query_context": json.dumps({"datasource": {"type": "table", "id": dataset}, "queries": [query]}),
    },
)["id"]

print(f"{SUPERSET}/explore/?slice_id={chart}")
for row in api(f"chart/{chart}/data/")["result"][0]["data"][:3]:
    print(f"{datetime.fromtimestamp(row['day'] / 1000, timezone.utc):%Y-%m} {row['origin']} {row['late']}% late")
