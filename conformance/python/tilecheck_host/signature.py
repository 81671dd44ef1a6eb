"""What tilecheck's `signatures` message says of each op."""

from __future__ import annotations

from dataclasses import dataclass, field

PARAMETER_KINDS = ("read", "written", "updated", "scalar", "constant", "flag", "choice")


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: str
    is_optional: bool
    default: str | None
    holds_counts: bool  # Integers of any type may be returned for this result.
    like: str | None  # The input whose type this result has, unless a function is told another.
    read_if: str | None  # The flag without which this result's old contents are not read.

    @property
    def is_option(self) -> bool:
        """Whether a kernel is tested on it only if it declares it by name."""
        return self.is_optional or self.kind in ("flag", "choice")


@dataclass
class Signature:
    op: str
    parameters: dict[str, Parameter] = field(default_factory=dict)
    results: list[str] = field(default_factory=list)
    required: list[str] = field(default_factory=list)  # What a function must name.


def parse_signatures(text: str) -> dict[str, Signature]:
    """Skips the lines and the words that it does not know, which a later tilecheck may add."""
    signatures: dict[str, Signature] = {}
    for kind, *words in filter(None, map(str.split, text.splitlines())):
        if kind == "op":
            signature = signatures[words[0]] = Signature(words[0])
        elif kind == "results":
            signature.results = words
        elif kind == "required":
            signature.required = words
        elif kind in PARAMETER_KINDS:
            signature.parameters[words[0]] = _parameter(kind, *words)
    return signatures


def _parameter(kind: str, name: str, *words: str) -> Parameter:
    facts = {key: value for key, _, value in (word.partition("=") for word in words)}
    return Parameter(
        name,
        kind,
        is_optional="optional" in facts,
        default=facts.get("default"),
        holds_counts="counts" in facts,
        like=facts.get("like"),
        read_if=facts.get("read_if"),
    )
