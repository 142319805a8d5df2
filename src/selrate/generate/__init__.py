"""Random streams, and the data sets or sufficient statistics drawn from them."""
