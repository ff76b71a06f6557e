"""From a file as people save it to the numbers that a fit needs."""
