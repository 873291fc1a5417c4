"""What GML, GraphML and GEXF share.

A kernel cuts the file into a `Tree` of named items, held in arrays. Each reader picks out its
vertices, edges and their attributes, and `graph` makes edges of those.
"""
