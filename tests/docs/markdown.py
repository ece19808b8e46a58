"""Takes the examples out of the project's pages."""

import re
import shlex

from tests.world import ROOT


def read_code_blocks(page, language):
    """Return the text of each fenced block that is marked with this language."""
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", (ROOT / page).read_text())


def read_console_steps(page):
    """Return each `$ command` of a page's console blocks, with the output shown below it."""
    transcript = "".join(read_code_blocks(page, "console"))
    command = r"(?:.*\\\n)*.*"  # A backslash continues it on the next line.
    output = r"(?:(?!\$ ).*\n)*"  # It ends at the next prompt.
    return re.findall(rf"(?m)^\$ ({command})\n({output})", transcript)


def read_cookbook_recipes():
    """Return the arguments that each recipe of the cookbook gives to `pitfalls`."""
    recipes = []
    for block in read_code_blocks("docs/cookbook.md", "sh"):
        words = shlex.split(block.replace("\\\n", ""))
        recipes.append(words[1:])
    return recipes
