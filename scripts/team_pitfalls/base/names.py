"""The names that several parts must agree on."""

TOOL = "team-pitfalls"

# In a knowledge base.
REFERENCES = "references"
SETTINGS = "pitfalls.toml"
COOKBOOK = "docs/cookbook.md"  # SKILL.md points to it
REQUIREMENTS = "scripts/requirements.txt"  # pins the release that hooks and CI install
LAUNCHER = "scripts/pitfalls"  # installs and runs that release
STATE = ".pitfalls"

# In a project.
IN_PROJECT = ".lessons"  # its own knowledge base
PROJECT_LAUNCHER = f"{IN_PROJECT}/{LAUNCHER}"
HANDOFF = "SESSION-HANDOFF.md"
HANDOFF_KEY = "handoff.constraint"  # under which its constraints are enforced

# The languages of a shell line.
BASH = "bash"
POWERSHELL = "powershell"

# Opens all that we put in front of a model, so that we know our own words in a transcript.
MARK = "[team-pitfalls]"
# A variable that is set for a model's command, so that its hooks keep still.
REFLECTING = "PITFALLS_REFLECTING"
LAUNCHED_BY = "PITFALLS_LAUNCHER"  # its path, where `pitfalls` on the PATH would not do
TRIAL = "PITFALLS_TRIAL"  # set by `doctor`, which tries each hook alone

# An agent may run these unasked. None runs another program, changes a setting, or uses the network.
ALLOWED_VERBS = "precheck", "search", "show", "list", "add", "update", "review"
# Set for those verbs: an agent may run them outside its sandbox, in a repository of its making.
RUNS_ALONE = "PITFALLS_RUNS_ALONE"
