"""How results look: in a terminal, a notebook, Markdown, CSV and plots.

Results, sheets and rulesets are first laid out as `blocks`, and each medium then draws those.
Nothing here imports a result's class, so that the class can import this.
"""
