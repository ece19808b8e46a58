"""The type of a JSON object. It does not import `typing`, which is too slow for the hook's gate."""

TYPE_CHECKING = False

if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]
else:
    Json = dict

# What reading JSON raises when it does not have the shape that was expected.
JSON_SHAPE_ERRORS = ValueError, LookupError, TypeError, AttributeError, RecursionError
