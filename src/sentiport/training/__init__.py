"""Everything that needs torch. Importing this package does not load it."""
