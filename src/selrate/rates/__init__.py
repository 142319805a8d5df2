"""From picks to counts, rates and intervals."""
