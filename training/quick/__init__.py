"""The quick model: frozen pretrained features, cached by content, under a linear head."""
