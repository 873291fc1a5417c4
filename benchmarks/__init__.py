"""Speed and quality, beside the peers and on their own. Run `make bench`."""
