"""The Python side of docs/protocol.md."""
