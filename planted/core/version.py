"""The version that results record. The package takes its own from here."""

VERSION = "0.2.0"
