"""A short tour: one rule rolled, solved and simulated, then a duel in each ruleset."""

import time

import rollwright as rw

TRIALS = 100_000_000

strife = rw.ruleset("strife")
minotaur = strife.character(name="Minotaur", strength=15)
halfling = strife.character(name="Halfling", strength=10)
push = minotaur.stat_test(stat="strength", advantage=-5, helpers=[halfling])

print("A minotaur and a halfling push on a giants' door.\n")
print(rw.roll(push))
print(f"\nExact chance that it opens: {rw.odds(push)['success'][True]}")

rw.simulate(push, 1)  # Loads NumPy, which is no part of the rate.
started = time.perf_counter()
opened = rw.simulate(push, TRIALS)["success"]
seconds = time.perf_counter() - started
low, high = opened.interval
print(f"In {TRIALS:,} trials: {opened.mean:.5f} (95% interval {low:.5f} to {high:.5f})")
print(f"That took {seconds:.3f} s, or {TRIALS / seconds / 1e6:,.0f} million trials a second.")

print("\nA duel between two random characters, in each ruleset:\n")
print(f"{'':12}{'first wins':>12}{'simulated':>12}{'mean rounds':>14}")
for name in rw.rulesets():
    game = rw.ruleset(name)
    duel = rw.duel(game.generate(seed=1), game.generate(seed=2))
    exact, tallies = rw.odds(duel, exact=False)["winner"], rw.simulate(duel, 1_000_000, seed=1)
    print(
        f"{name:12}{exact['first']:>12.2%}{tallies['winner']['first']:>12.2%}{tallies['rounds'].mean:>14.1f}"
    )
