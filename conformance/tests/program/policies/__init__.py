"""Expected results for each policy of docs/contracts.md, none of them taken from tilecheck."""
