"""All that touches Semantic Kernel: the group chat, the agents, their filters and the chat service."""
