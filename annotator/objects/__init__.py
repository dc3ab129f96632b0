"""The two places that objects can be kept in. `annotator.storage` chooses one."""
