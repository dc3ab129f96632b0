"""One file a format. Other conventions of time are converted here, once."""
