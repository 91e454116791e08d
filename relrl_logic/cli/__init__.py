"""The `relrl` command."""
