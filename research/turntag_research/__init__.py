"""The turntag models whose training data is GPL or non-commercial. Load them by name with `turntag.load`."""
