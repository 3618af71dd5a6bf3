"""Stands for a module that only attaches docstrings."""
