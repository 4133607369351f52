"""Which faulty procedure yields each wrong answer, decided over all the answers together."""
