"""Small games that prove the rule-writing API. Each passes strict mypy with no `Any`, cast or ignore."""
