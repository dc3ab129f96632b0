"""A build's folder in, a run's folder out. It needs torch and no Django."""
