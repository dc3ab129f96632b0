"""Every write: one function and one short transaction each.

Callers fetch the objects that they pass through `annotator.access`.
"""
