"""The four algorithms of Watanabe (2011), as published. docs/papers.md lists our readings."""
