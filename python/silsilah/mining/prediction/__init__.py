"""Next-item prediction from sequential rules."""
