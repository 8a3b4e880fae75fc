"""Tables of predictions -> counts -> pages."""
