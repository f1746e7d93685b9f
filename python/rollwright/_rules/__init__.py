"""Turns a rule written in Python into a program, by running it once on stand-in values."""
