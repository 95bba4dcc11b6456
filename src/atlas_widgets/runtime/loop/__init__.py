"""Runs turns: the queue, model rounds and their streams."""
