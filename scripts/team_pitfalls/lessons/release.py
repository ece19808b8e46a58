"""The releases so far. Teammates on different ones share a knowledge base."""

from typing import Literal

Release = Literal["0.1", "0.2", "0.3"]  # These are compared as text.
