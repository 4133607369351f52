"""What the tests of the carry by intervention share: stored passes, and their rows."""
