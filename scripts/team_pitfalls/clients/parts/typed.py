"""Telling what a person typed from what a client or an editor put around it."""

import re

from team_pitfalls.base.names import MARK

_INJECTED_TAGS = (
    r"hook_context|session_context|environment_context|system[-_]reminder|system_notification"
    r"|(?:local-)?command-[a-z]+|bash-[a-z]+|ide_[a-z_]+|task-notification|teammate-message"
    r"|user_shell_command|user_instructions|turn_aborted|subagent_notification|current_datetime"
    r"|user-prompt-submit-hook|qwen:[a-z-]+|attached_files|skill"
)
_INJECTED_BLOCK = rf"(?s)<({_INJECTED_TAGS})(?: [^>]*)?>.*?(?:</\1>|$)"
# An editor puts this before the user's request.
_IDE_PREAMBLE = (
    r"(?s)^# (?:Context from my IDE|Files mentioned by the user).*?^## My request[^\n]*\n"
)
# What follows this heading is the content of files, which the user did not type.
_ATTACHED_FILES_HEADING = "--- Content from referenced files ---"
_NOTICE_PREFIXES = (
    MARK,
    "[Request interrupted",
    "Caveat: The messages below",
    "This session is being continued from",
    "Stop hook feedback",
    "# AGENTS.md instructions",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor context",
    "I ran the following shell command",
    "System: ",
)


def extract_typed_text(prompt: str) -> str:
    """A prompt, less what a client or a hook put around it."""
    if "<" in prompt:
        prompt = re.sub(_INJECTED_BLOCK, "", prompt)
    prompt = prompt.partition(_ATTACHED_FILES_HEADING)[0].strip()
    if prompt.startswith("# "):
        prompt = re.sub(_IDE_PREAMBLE, "", prompt, flags=re.MULTILINE).strip()
    return "" if prompt.startswith(_NOTICE_PREFIXES) else prompt
