"""PowerShell, read into the same syntax tree as bash. It is loaded only for such a line."""
