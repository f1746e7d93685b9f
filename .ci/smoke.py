"""Run against an installed Rollwright: the five rulesets are there, and each can fight."""

import rollwright as rw

assert rw.rulesets() == ["basic", "echelon", "percentile", "strife", "surge"], rw.rulesets()
for name in rw.rulesets():
    game = rw.ruleset(name)
    winner = rw.simulate(rw.duel(game.generate(seed=1), game.generate(seed=2)), 10_000, seed=1)["winner"]
    assert sum(winner.counts.values()) == 10_000
    print(name, dict(winner.counts))
