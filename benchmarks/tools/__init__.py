"""clipjury and Label Studio, each served on loopback and filled with the same scripted study."""
