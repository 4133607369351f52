"""Asking a model: the requests, their log, the choice of problems, and the self-test."""
