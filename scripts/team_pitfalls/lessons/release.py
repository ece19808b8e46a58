"""The releases. Teammates on different ones share a knowledge base.

A new field, kind or condition has as its `since` the first release that tests/release/ has not
recorded. Add that release here, and add the commit of the one before it to team/pin.py.
"""

from typing import Literal

Release = Literal["0.1", "0.2", "0.3"]  # These are compared as text.
