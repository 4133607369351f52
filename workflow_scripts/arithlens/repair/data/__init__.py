"""The repair study's prompts: integer sequences, users' task files, and ways to corrupt them."""
