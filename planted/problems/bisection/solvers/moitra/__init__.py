"""The algorithm of Moitra's lecture (2016), as published. docs/papers.md lists our readings."""
