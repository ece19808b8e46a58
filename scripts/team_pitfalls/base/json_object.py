"""The type of a JSON object, for the price of no import: `typing` is too slow for the gate."""

TYPE_CHECKING = False

if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]
else:
    Json = dict
