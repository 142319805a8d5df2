"""The smallest sample size at which a method selects reliably enough. `solver` is the way in."""
