"""What a backend's source says of its names, which the loaded module cannot."""

from __future__ import annotations

import ast
from collections.abc import Iterator

# Their `cast`, `add`, `copy` and `select` are no kernels.
STANDARD_MODULES = ("typing", "typing_extensions", "ctypes", "operator", "copy", "select")
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


class Source:
    def __init__(self, text: bytes) -> None:
        self.defined: set[str] = set()  # At the top level, by `def` or by assignment.
        self.imported: set[str] = set()  # By name, and not from a standard module.
        self.used: set[str] = set()  # By other code, not counting the file's own tests.
        for statement in _top_level(ast.parse(text)):
            if isinstance(statement, ast.ImportFrom):
                if statement.module not in STANDARD_MODULES:
                    self.imported.update(name.asname or name.name for name in statement.names)
            elif isinstance(statement, DEFINITIONS):
                self.defined.add(statement.name)
                if not statement.name.startswith("test"):
                    self.used |= _names(statement, ast.Load) - {statement.name}
            else:
                assigned = (
                    set() if isinstance(statement, ast.ClassDef) else _names(statement, ast.Store)
                )
                self.defined |= assigned
                self.used |= _names(statement, ast.Load) - assigned


def _top_level(node: ast.AST) -> Iterator[ast.AST]:
    """Looks inside `if`, `try` and `with`, but not at what runs only as a script."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.If) and "__name__" in _names(child.test, ast.Load):
            continue
        if isinstance(child, (ast.If, ast.Try, ast.ExceptHandler, ast.With)):
            yield from _top_level(child)
        else:
            yield child


def _names(node: ast.AST, context: type[ast.expr_context]) -> set[str]:
    return {n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, context)}
