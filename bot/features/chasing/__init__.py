"""Asking the people whose vote is needed, reminding them, and telling a proposer the outcome."""
