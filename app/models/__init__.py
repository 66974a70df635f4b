"""Connectors to chat, embedding and ranking models."""
