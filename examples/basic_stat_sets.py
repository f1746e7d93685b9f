"""What does taking the best of three B.A.S.I.C. stat sets gain?

A set is a d6 and five d4s, less its lowest die.
"""

import rollwright as rw
from rollwright_basic import best_of_three

SET = "{1d6, 1d4, 1d4, 1d4, 1d4, 1d4}kh5"

one, best = rw.odds(SET), rw.odds(best_of_three())["total"]

print("total or more  one set  best of three")
for total in best:
    print(f"{total:13} {float(one.at_least(total)):8.2%} {float(best.at_least(total)):14.2%}")
print(f"{'mean':>13} {float(one.mean):8.2f} {float(best.mean):14.2f}")
