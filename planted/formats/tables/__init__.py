"""Making sense of a table that says little about itself.

It is parsed once. `separator` finds how its cells are split, `layout` which rows are data,
`columns` what each column holds, and `roles` which of them are the vertices and the weight.
`ambiguities` refuses what could still be read two ways.
"""
