"""Shell lines, each with a pattern, and a label that says whether the pattern should match.

`commands` and `scripts` were labelled by running them in bash on stub programs. `command-forms` and
`powershell` are model-labelled. They are data: never paste one into a shell.
"""

import json
from pathlib import Path

CASE_FILES = "commands", "scripts", "command-forms"


def read_cases(name):
    lines = (Path(__file__).parent / f"{name}.jsonl").read_text().splitlines()
    return [json.loads(line) for line in lines]
