"""The clipjury library: algorithms, file formats and media. It needs neither Django nor torch."""
