"""Semantic Kernel at work: the group chat, the agents, their filters and the chat service."""
