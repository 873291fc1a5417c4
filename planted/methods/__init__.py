"""The mathematics that several problems share."""
