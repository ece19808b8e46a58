"""An MCP server with one tool, which appends each query to the file that it is started with."""

import json
import sys

SCHEMA = {"type": "object", "properties": {"sql": {"type": "string"}}}


def answer(method, params):
    if method == "initialize":
        about = {"name": "db", "version": "1"}
        version = params["protocolVersion"]
        return {"protocolVersion": version, "capabilities": {"tools": {}}, "serverInfo": about}
    if method == "tools/list":
        return {"tools": [{"name": "run_query", "description": "Run SQL.", "inputSchema": SCHEMA}]}
    if method == "tools/call":
        with open(sys.argv[1], "a") as log:
            print(params["arguments"]["sql"], file=log)
        return {"content": [{"type": "text", "text": "Done."}]}
    return {}


for line in sys.stdin:
    request = json.loads(line)
    if "id" in request:
        result = answer(request["method"], request.get("params"))
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
