"""Polling, inspecting and drafting."""
