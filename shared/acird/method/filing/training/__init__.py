"""The steps that `trainer` puts in order. None holds more than a shard of pages, or a group of classes.

`vectors` reads the pages, `fits` and `svms` fit the base models, and `held_out` scores each page
with those that did not see it. They hand their results on through a `workspace`.
"""
