"""Rulesets, and the pluggy plugins that provide and change them."""
